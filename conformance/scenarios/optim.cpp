#include <cmath>
#include <functional>

#include "scenarios/scenario.hpp"

namespace {

struct Optim : Scenario {
  tn_optimizer *sgd(tn_tensor *param, double lr, double momentum = 0) const {
    tn_optim_sgd_options options;
    tn_optim_sgd_options_init(&options, sizeof options);
    options.lr = lr;
    options.momentum = momentum;
    return tn_optim_sgd(cx, &param, 1, &options);
  }

  double last_lr(tn_scheduler *scheduler) const {
    double lr = NAN;
    CHECK(tn_scheduler_get_last_lr(cx, scheduler, &lr, 1) == 1);
    return lr;
  }

  /* The rate of each step, from a base rate of 1, as the weight shows it too. */
  Values rates(const std::function<tn_scheduler *(tn_optimizer *)> &make, int steps) const {
    tn_tensor *w = leaf({0});
    tn_set_grad(cx, w, tensor({-1}));
    tn_optimizer *optimizer = sgd(w, 1);
    tn_scheduler *scheduler = make(optimizer);
    Values seen;
    for (double moved = 0; static_cast<int>(seen.size()) < steps;
         tn_scheduler_step(cx, scheduler)) {
      seen.push_back(last_lr(scheduler));
      tn_optimizer_step(cx, optimizer);
      moved += seen.back();
      CHECK(close(values(w), {moved}));
    }
    return seen;
  }
};

} // namespace

TEST_CASE_METHOD(Optim, "optim/zero-grad") {
  tn_tensor *w = leaf({1});
  tn_optimizer *optimizer = tn_optim_adamw(cx, &w, 1, nullptr);
  tn_optimizer_set_option(cx, optimizer, 0, "weight_decay", 0.5);
  tn_backward(cx, total(w));
  tn_optimizer_zero_grad(cx, optimizer, false);
  CHECK(gradient(w) == Values{0});
  tn_optimizer_zero_grad(cx, optimizer, true);
  tn_optimizer_step(cx, optimizer);
  CHECK(tn_grad(cx, w) == nullptr);
  CHECK(values(w) == Values{1});
}

TEST_CASE_METHOD(Optim, "optim/sgd-momentum") {
  tn_tensor *w = leaf({0});
  tn_optimizer *optimizer = sgd(w, 0.5, 0.5);
  tn_set_grad(cx, w, tensor({1}));
  tn_optimizer_step(cx, optimizer);
  CHECK(values(w) == Values{-0.5});
  tn_optimizer_step(cx, optimizer);
  CHECK(values(w) == Values{-1.25});
}

TEST_CASE_METHOD(Optim, "optim/adam-and-adamw") {
  for (bool decoupled : {false, true}) {
    tn_tensor *w = leaf({2});
    tn_optimizer *optimizer =
        decoupled ? tn_optim_adamw(cx, &w, 1, nullptr) : tn_optim_adam(cx, &w, 1, nullptr);
    tn_optimizer_set_lr(cx, optimizer, 0, 0.1);
    tn_optimizer_set_option(cx, optimizer, 0, "weight_decay", 0.5);
    double expected = 2, mean = 0, square = 0, step = 0;
    for (double grad : {-0.5, 3.0, 0.25}) {
      tn_set_grad(cx, w, tensor({static_cast<float>(grad)}));
      tn_optimizer_step(cx, optimizer);
      if (decoupled) {
        expected *= 1 - (0.1 * 0.5);
      } else {
        grad += 0.5 * expected;
      }
      step++;
      mean = (0.9 * mean) + (0.1 * grad);
      square = (0.999 * square) + (0.001 * grad * grad);
      expected -=
          0.1 * mean / (1 - std::pow(0.9, step)) / std::sqrt(square / (1 - std::pow(0.999, step)));
      CHECK(std::abs(values(w)[0] - expected) <= 1e-5);
    }
  }
}

TEST_CASE_METHOD(Optim, "optim/clip-global-norm") {
  tn_tensor *a = leaf({0}), *b = leaf({0});
  tn_set_grad(cx, a, tensor({6}));
  tn_set_grad(cx, b, tensor({8}));
  CHECK(values(tn_clip_grad_norm_(cx, TN_TENSORS(a, b), 20, 2, false)) == Values{10});
  CHECK(gradient(a) == Values{6});
  CHECK(values(tn_clip_grad_norm_(cx, TN_TENSORS(a, b), 1, 2, false)) == Values{10});
  CHECK(close(gradient(a), {0.6}));
  CHECK(close(gradient(b), {0.8}));
}

TEST_CASE_METHOD(Optim, "optim/schedules") {
  auto doubling = [&](tn_optimizer *optimizer) {
    auto factor = [](tn_context *, tn_scheduler *, int64_t, int64_t step, void *) {
      return std::pow(2.0, std::min<int64_t>(step - 2, 0));
    };
    return tn_optim_lambda_lr(cx, optimizer, factor, nullptr, nullptr, nullptr);
  };
  CHECK(rates(doubling, 4) == Values{0.25, 0.5, 1, 1});

  auto halving = [&](tn_optimizer *optimizer) {
    tn_optim_step_lr_options options;
    tn_optim_step_lr_options_init(&options, sizeof options);
    options.gamma = 0.5;
    return tn_optim_step_lr(cx, optimizer, 2, &options);
  };
  CHECK(rates(halving, 5) == Values{1, 1, 0.5, 0.5, 0.25});

  auto warm_up_into_cosine = [&](tn_optimizer *optimizer) {
    tn_optim_linear_lr_options options;
    tn_optim_linear_lr_options_init(&options, sizeof options);
    options.start_factor = 0.5;
    options.total_iters = 2;
    tn_scheduler *parts[] = {tn_optim_linear_lr(cx, optimizer, &options),
                             tn_optim_cosine_annealing_lr(cx, optimizer, 2, nullptr)};
    return tn_optim_sequential_lr(cx, optimizer, parts, 2, TN_INTS(2), nullptr);
  };
  CHECK(close(rates(warm_up_into_cosine, 5), {0.5, 0.75, 1, 0.5, 0}));
  CHECK(warnings.empty());
}

TEST_CASE_METHOD(Optim, "optim/scheduler-order") {
  tn_scheduler *scheduler = tn_optim_exponential_lr(cx, sgd(leaf({0}), 1), 0.5, nullptr);
  CHECK(warnings.empty());
  tn_scheduler_step(cx, scheduler);
  CHECK(warnings.find("before `optimizer.step()`") != std::string::npos);
  CHECK(last_lr(scheduler) == 0.5);
}

TEST_CASE_METHOD(Optim, "loop/overfit-one-batch") {
  auto tanh = [](tn_context *context, tn_module *, tn_tensor *input, void *) {
    return tn_tanh(context, input);
  };
  tn_module *model =
      tn_nn_sequential(cx, TN_MODULES(tn_nn_linear(cx, 6, 40, nullptr),
                                      tn_module_new1(cx, "Tanh", tanh, nullptr, nullptr),
                                      tn_nn_linear(cx, 40, 4, nullptr)));
  tn_list *params = tn_module_parameters(cx, model, true);
  tn_optimizer *optimizer =
      tn_optim_adam(cx, tn_list_tensors(cx, params), tn_list_size(cx, params), nullptr);
  tn_optimizer_set_lr(cx, optimizer, 0, 0.02);
  tn_tensor *x = normal({20, 6});
  tn_tensor *y = tn_randint(cx, 0, 4, TN_INTS(20), nullptr, TN_INT64, nullptr);
  Values losses;
  for (int step = 0; step < 300; step++) {
    tn_scope_open(cx);
    tn_optimizer_zero_grad(cx, optimizer, true);
    tn_tensor *loss =
        tn_cross_entropy(cx, tn_module_call1(cx, model, x), y, nullptr, -100, TN_REDUCTION_MEAN, 0);
    tn_backward(cx, loss);
    tn_optimizer_step(cx, optimizer);
    losses.push_back(tn_item_f64(cx, loss));
    tn_scope_close(cx);
  }
  require_no_error();
  CHECK(losses.front() > 0.9);
  CHECK(losses.back() < 0.01);
}

TEST_CASE_METHOD(Optim, "amp/grad-scaler") {
  tn_tensor *w = leaf({1});
  tn_optimizer *optimizer = sgd(w, 0.25);
  tn_grad_scaler *scaler = tn_grad_scaler_new(cx, nullptr);
  tn_backward(cx, tn_grad_scaler_scale(cx, scaler, tn_mul(cx, w, whole(2))));
  CHECK(gradient(w) == Values{2 * 65536});
  tn_grad_scaler_unscale_(cx, scaler, optimizer);
  CHECK(gradient(w) == Values{2});
  tn_grad_scaler_step(cx, scaler, optimizer);
  tn_grad_scaler_update(cx, scaler, nullptr);
  CHECK(values(w) == Values{0.5});
  CHECK(tn_grad_scaler_get_scale(cx, scaler) == 65536);

  tn_backward(cx, tn_grad_scaler_scale(cx, scaler, tn_mul(cx, w, real(INFINITY))));
  tn_grad_scaler_step(cx, scaler, optimizer);
  tn_grad_scaler_update(cx, scaler, nullptr);
  CHECK(values(w) == Values{0.5});
  CHECK(tn_grad_scaler_get_scale(cx, scaler) == 32768);

  tn_grad_scaler_options options;
  tn_grad_scaler_options_init(&options, sizeof options);
  options.enabled = false;
  tn_grad_scaler *disabled = tn_grad_scaler_new(cx, &options);
  CHECK_FALSE(tn_grad_scaler_is_enabled(cx, disabled));
  CHECK(tn_grad_scaler_scale(cx, disabled, w) == w);
  tn_set_grad(cx, w, tensor({1}));
  tn_grad_scaler_unscale_(cx, disabled, optimizer);
  tn_grad_scaler_step(cx, disabled, optimizer);
  tn_grad_scaler_update(cx, disabled, nullptr);
  CHECK(values(w) == Values{0.25});
  CHECK(tn_grad_scaler_get_scale(cx, disabled) == 1);
}
