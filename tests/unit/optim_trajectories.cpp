/* Repeats the runs that optim_recording/record.py made in PyTorch: straight through, and from a
 * state halfway, which is ours or PyTorch's and is loaded in each order. */
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <fstream>
#include <memory>

#include "optim_recording/parts.hpp"
#include "support.hpp"

namespace {

enum { STEPS = 20, HALFWAY = STEPS / 2 };
enum class Order { OPTIMIZER_FIRST, SCHEDULER_FIRST, SCHEDULER_MADE_LAST };

struct Run {
  Json made_of;
  tn_tensor *params[3];
  tn_optimizer *optimizer;
  tn_scheduler *scheduler;
  tn_grad_scaler *scaler;
};

struct States {
  tn_dict *optimizer, *scheduler, *scaler;
};

/* What a step leaves: float32 values, and the rates and scale, which are doubles. */
struct Row {
  Values values, rates;
};

bool agree(const Values &actual, const Values &expected, double rtol, double atol) {
  return std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(),
                    [&](double a, double b) {
                      return a == b || (std::isnan(a) && std::isnan(b)) ||
                             (std::isfinite(b) && std::abs(a - b) <= atol + (rtol * std::abs(b)));
                    });
}

struct Trajectories : Context {
  const Shape shapes[3] = {{2}, {1, 2}, {}};
  bool cycles = false;

  tn_tensor *shaped(const double *data, int i) const {
    std::vector<float> rounded(data, data + (i < 2 ? 2 : 1));
    return tn_from_data(cx, rounded.data(), TN_FLOAT32, shapes[i].data(),
                        static_cast<int64_t>(shapes[i].size()), nullptr);
  }

  tn_tensor *wave(double phase, int i) const {
    double data[] = {std::sin(phase), std::sin(phase + 2)};
    return shaped(data, i);
  }

  /* With no scheduler yet. `weights` are those of a row, or empty for the first ones. */
  Run begin(Json made_of, const Values &weights) const {
    Run run{made_of, {}, nullptr, nullptr, make_scaler(cx, made_of["scaler"])};
    for (int i = 0; i < 3; i++) {
      run.params[i] = weights.empty() ? wave(i, i) : shaped(&weights[2 * size_t(i)], i);
      tn_requires_grad_(cx, run.params[i], true);
    }
    run.optimizer = make_optimizer(cx, made_of["optimizer"], run.params, 2);
    int64_t group = tn_optimizer_add_param_group(cx, run.optimizer, run.params + 2, 1);
    tn_optimizer_set_lr(cx, run.optimizer, group, 0.05);
    tn_optimizer_set_option(cx, run.optimizer, group, "weight_decay", 0.5);
    return run;
  }

  void add_scheduler(Run &run) const {
    if (Json part = run.made_of["scheduler"])
      run.scheduler = make_scheduler(cx, part, run.optimizer);
  }

  Run resume(Json made_of, const Values &weights, States states, Order order) const {
    Run run = begin(made_of, weights);
    if (order != Order::SCHEDULER_MADE_LAST) add_scheduler(run);
    if (order != Order::SCHEDULER_FIRST) tn_load_state_dict(cx, run.optimizer, states.optimizer);
    if (order == Order::SCHEDULER_MADE_LAST) add_scheduler(run);
    if (run.scheduler) tn_load_state_dict(cx, run.scheduler, states.scheduler);
    if (order == Order::SCHEDULER_FIRST) tn_load_state_dict(cx, run.optimizer, states.optimizer);
    tn_load_state_dict(cx, run.scaler, states.scaler);
    return run;
  }

  void step_scheduler(const Run &run, int step) const {
    Json part = run.made_of["scheduler"];
    if (part["kind"].text() == "ReduceLROnPlateau") {
      double metric = step == 13 ? NAN : 2 + (std::cos(0.6 * step) / (1 + (0.2 * step)));
      tn_scheduler_step_metrics(cx, run.scheduler, metric);
    } else if (Json pace = part["epochs_per_step"]) {
      tn_scheduler_step_epoch(cx, run.scheduler, (step + 1) * pace.number());
    } else {
      tn_scheduler_step(cx, run.scheduler);
    }
  }

  void find_gradients(const Run &run, int step) const {
    tn_optimizer_zero_grad(cx, run.optimizer, true);
    for (int i = 0; i < 3; i++) {
      tn_tensor *weights = wave((3 * step) + i + 0.5, i);
      if (run.made_of["scaler"] && i == 2 && (step == 0 || step == 7 || step == 8 || step == 14)) {
        weights = tn_mul(cx, weights, real(step == 8 ? NAN : INFINITY));
      }
      if (i == 1 && step % 3 == 0) continue;
      tn_backward(cx,
                  tn_grad_scaler_scale(cx, run.scaler, total(tn_mul(cx, run.params[i], weights))));
    }
  }

  Row advance(const Run &run, int step) const {
    find_gradients(run, step);
    std::vector<tn_tensor *> shown(run.params, run.params + 3);
    if (Json order = run.made_of["norm_type"]) {
      tn_grad_scaler_unscale_(cx, run.scaler, run.optimizer);
      shown.push_back(tn_clip_grad_norm_(cx, run.params, 3, 0.5, order.number(), false));
    }
    if (Json limit = run.made_of["clip_value"])
      tn_clip_grad_value_(cx, run.params, 3, limit.number());
    tn_grad_scaler_step(cx, run.scaler, run.optimizer);
    tn_grad_scaler_update(cx, run.scaler, nullptr);
    Row row;
    for (tn_tensor *tensor : shown) {
      for (double value : values(tensor)) row.values.push_back(value);
    }
    if (run.made_of["scaler"]) row.rates.push_back(tn_grad_scaler_get_scale(cx, run.scaler));
    if (!run.scheduler) return row;
    step_scheduler(run, step);
    double rates[2] = {};
    tn_scheduler_get_last_lr(cx, run.scheduler, rates, 2);
    row.rates.insert(row.rates.end(), rates, rates + 2);
    std::string kind = run.made_of["optimizer"]["kind"].text();
    const char *momentum = kind == "SGD" || kind == "RMSprop" ? "momentum" : "beta1";
    for (int group = 0; cycles && group < 2; group++) {
      row.rates.push_back(tn_optimizer_get_option(cx, run.optimizer, group, momentum));
    }
    require_no_error();
    return row;
  }

  static void check_row(const Row &row, Json recording, int step) {
    Values expected = recording["values"].at(step).numbers(),
           rates = recording["rates"].at(step).numbers();
    CAPTURE(step, row.values, expected, row.rates, rates);
    REQUIRE(agree(row.values, expected, 1e-5, 1e-6));
    REQUIRE(agree(row.rates, rates, 1e-12, 1e-16));
  }

  /* The same keys and kinds throughout, and the same values but for rounding. */
  void check_same_state(tn_handle *ours, tn_handle *theirs) const {
    REQUIRE(tn_kind_of(ours) == tn_kind_of(theirs));
    if (tn_kind_of(ours) == TN_KIND_DICT) {
      auto *a = static_cast<tn_dict *>(ours), *b = static_cast<tn_dict *>(theirs);
      CHECK(tn_dict_size(cx, a) == tn_dict_size(cx, b));
      for (int64_t i = 0, number = 0; i < tn_dict_size(cx, b); i++) {
        char key[64];
        tn_dict_key_at(cx, b, i, key, sizeof key);
        INFO("in " << key);
        tn_handle *own = tn_dict_int_key_at(cx, b, i, &number) ? tn_dict_get_int(cx, a, number)
                                                               : tn_dict_get(cx, a, key);
        require_no_error();
        check_same_state(own, tn_dict_value_at(cx, b, i));
      }
    } else if (tn_kind_of(ours) == TN_KIND_LIST) {
      auto *a = static_cast<tn_list *>(ours), *b = static_cast<tn_list *>(theirs);
      REQUIRE(tn_list_size(cx, a) == tn_list_size(cx, b));
      for (int64_t i = 0; i < tn_list_size(cx, b); i++) check_same_state(item(a, i), item(b, i));
    } else if (tn_kind_of(ours) == TN_KIND_STRING) {
      char a[32], b[32];
      tn_string_text(cx, static_cast<tn_string *>(ours), a, sizeof a);
      tn_string_text(cx, static_cast<tn_string *>(theirs), b, sizeof b);
      CHECK(std::string(a) == b);
    } else if (ours) {
      check_same_numbers(static_cast<tn_tensor *>(ours), static_cast<tn_tensor *>(theirs));
    }
  }

  void check_same_numbers(tn_tensor *ours, tn_tensor *theirs) const {
    if (tn_kind_of(ours) == TN_KIND_SCALAR) {
      CHECK(agree({tn_item_f64(cx, ours)}, {tn_item_f64(cx, theirs)}, 1e-12, 1e-16));
      return;
    }
    CHECK(tn_dtype_of(cx, ours) == TN_FLOAT32);
    CHECK(shape(ours) == shape(theirs));
    CHECK(agree(values(ours), values(theirs), 1e-5, 1e-6));
  }

  void check_recording(Json recording) const {
    Json made_of = recording["run"];
    auto recorded = [&](const char *name) {
      Json state = recording["halfway"][name];
      return state ? static_cast<tn_dict *>(state.handle(cx)) : nullptr;
    };
    Run run = begin(made_of, {});
    add_scheduler(run);
    Row row;
    for (int step = 0; step < HALFWAY; step++) check_row(row = advance(run, step), recording, step);

    States theirs{recorded("optimizer"), recorded("scheduler"), recorded("scaler")};
    States ours{tn_state_dict(cx, run.optimizer),
                run.scheduler ? tn_state_dict(cx, run.scheduler) : nullptr,
                tn_state_dict(cx, run.scaler)};
    check_same_state(ours.optimizer, theirs.optimizer);
    check_same_state(ours.scheduler, theirs.scheduler);
    check_same_state(ours.scaler, theirs.scaler);

    std::vector<Run> from_ours, from_theirs;
    for (Order order :
         {Order::OPTIMIZER_FIRST, Order::SCHEDULER_FIRST, Order::SCHEDULER_MADE_LAST}) {
      from_ours.push_back(resume(made_of, row.values, ours, order));
      from_theirs.push_back(
          resume(made_of, recording["values"].at(HALFWAY - 1).numbers(), theirs, order));
      if (!run.scheduler) break;
    }
    for (int step = HALFWAY; step < STEPS; step++) {
      check_row(row = advance(run, step), recording, step);
      for (size_t order = 0; order < from_ours.size(); order++) {
        CAPTURE(order);
        check_row(advance(from_theirs[order], step), recording, step);
        Row resumed = advance(from_ours[order], step);
        REQUIRE(agree(resumed.values, row.values, 0, 0));
        REQUIRE(resumed.rates == row.rates);
      }
    }
  }
};

} // namespace

TEST_CASE_METHOD(Trajectories, "optimizers, schedulers, clipping and the scaler follow PyTorch",
                 "[optim]") {
  const char *device = GENERATE("cpu", "reference");
  tn_set_default_device(cx, device);
  std::ifstream file(TENON_OPTIM_RECORDING);
  int runs = 0;
  for (std::string line; std::getline(file, line); runs++) {
    std::string made_of = line.substr(0, line.find("\"values\""));
    INFO(device << ": " << made_of);
    std::unique_ptr<json_t, void (*)(json_t *)> parsed(json_loads(line.c_str(), 0, nullptr),
                                                       json_decref);
    REQUIRE(parsed);
    cycles = made_of.find("OneCycleLR") != std::string::npos;
    tn_scope_open(cx);
    check_recording({parsed.get()});
    tn_scope_close(cx);
  }
  CHECK(runs > 0);
  CHECK(warnings.empty());
}
