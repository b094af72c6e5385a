/* Optimizers: fused on `cpu`, and composed on `reference`. optim_trajectories.cpp has their
 * numbers. */
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "optim_recording/parts.hpp"
#include "support.hpp"

namespace {

struct Optimizers : Context {
  tn_tensor *with_gradient(tn_tensor *param) const {
    tn_set_grad(cx, param, tn_add(cx, tn_mul(cx, param, real(0)), real(1), nullptr));
    return param;
  }

  tn_tensor *converted(tn_tensor *input, const char *device, tn_dtype dtype) const {
    return tn_to(cx, input, device, dtype, false, false, TN_PRESERVE_FORMAT);
  }

  tn_dict *parsed(const char *text) const {
    json_t *json = json_loads(text, 0, nullptr);
    REQUIRE(json);
    auto *state = static_cast<tn_dict *>(Json{json}.handle(cx));
    json_decref(json);
    return state;
  }

  tn_dict *dict_in(tn_dict *dict, const char *key) const {
    return static_cast<tn_dict *>(tn_dict_get(cx, dict, key));
  }

  tn_tensor *state(tn_optimizer *optimizer, tn_tensor *param, const char *key) const {
    return static_cast<tn_tensor *>(tn_dict_get(cx, tn_optimizer_state(cx, optimizer, param), key));
  }

  std::string device_of(tn_tensor *input) const {
    char name[32];
    tn_device_of(cx, input, name, sizeof name);
    return name;
  }
};

} // namespace

TEST_CASE_METHOD(Optimizers, "a step on cpu is one launch", "[optim]") {
  tn_tensor *a = leaf({1, 2}), *b = leaf({3});
  tn_optimizer *optimizer = tn_optim_adamw(cx, TN_TENSORS(a, b), nullptr);
  tn_backward(cx, total(tn_mul(cx, a, b)));
  tn_optimizer_step(cx, optimizer);
  int64_t before = tn_kernel_launches(cx);
  tn_optimizer_step(cx, optimizer);
  CHECK(tn_kernel_launches(cx) - before == 1);
}

TEST_CASE_METHOD(Optimizers, "parameters of mixed layouts, dtypes and devices step", "[optim]") {
  tn_tensor *plain = tensor({1, 2, 3, 4}, {2, 2});
  tn_tensor *params[] = {tn_t(cx, tensor({1, 3, 2, 4}, {2, 2})),
                         tn_narrow(cx, tensor({1, 2, 0, 3, 4, 0}, {2, 3}), 1, 0, 2),
                         converted(plain, "cpu", TN_BFLOAT16),
                         converted(plain, "reference", TN_FLOAT16), plain};
  for (tn_tensor *param : params) {
    tn_set_grad(cx, param, tn_clone(cx, param, TN_CONTIGUOUS_FORMAT));
    tn_requires_grad_(cx, param, true);
  }
  auto options = initialized(tn_optim_sgd_options_init);
  options.lr = options.momentum = 0.5;
  tn_optimizer *optimizer = tn_optim_sgd(cx, params, 5, &options);
  tn_optimizer_step(cx, optimizer);
  tn_optimizer_step(cx, optimizer); /* p - 0.5 * p - 0.5 * 1.5 * p */
  for (tn_tensor *param : params) CHECK(values(param) == Values{-0.25, -0.5, -0.75, -1});
}

TEST_CASE_METHOD(Optimizers, "optimizers refuse mistakes and carry on", "[optim]") {
  tn_tensor *w = leaf({1});
  tn_optim_sgd(cx, TN_EMPTY, nullptr);
  expect_error(TN_ERROR_ARGUMENT, {"optim_sgd", "empty"});
  tn_optim_sgd(cx, TN_TENSORS(w, w), nullptr);
  expect_error(TN_ERROR_ARGUMENT, {"item 1", "already"});
  tn_optim_sgd(cx, TN_TENSORS(w, nullptr), nullptr);
  expect_error(TN_ERROR_ARGUMENT, {"item 1", "NULL"});
  tn_optim_adam(cx, TN_TENSORS(tn_exp(cx, w)), nullptr);
  expect_error(TN_ERROR_AUTOGRAD, {"item 0", "leaf"});
  auto sgd = initialized(tn_optim_sgd_options_init);
  sgd.nesterov = true;
  tn_optim_sgd(cx, &w, 1, &sgd);
  expect_error(TN_ERROR_ARGUMENT, {"nesterov", "momentum"});
  auto adamw = initialized(tn_optim_adamw_options_init);
  adamw.beta2 = 1;
  tn_optim_adamw(cx, &w, 1, &adamw);
  expect_error(TN_ERROR_ARGUMENT, {"beta2", "below 1"});

  tn_optimizer *optimizer = tn_optim_sgd(cx, &w, 1, nullptr);
  tn_optimizer_add_param_group(cx, optimizer, &w, 1);
  expect_error(TN_ERROR_ARGUMENT, {"already"});
  tn_optimizer_set_lr(cx, optimizer, 0, NAN);
  expect_error(TN_ERROR_ARGUMENT, {"lr", "nan"});
  tn_optimizer_set_option(cx, optimizer, 0, "beta1", 0.5);
  expect_error(TN_ERROR_ARGUMENT, {"SGD", "beta1"});
  CHECK(std::isnan(tn_optimizer_get_lr(cx, optimizer, 1)));
  expect_error(TN_ERROR_INDEX, {"group 1"});
  CHECK(tn_optimizer_get_lr(cx, optimizer, 0) == 1e-3);
  CHECK(tn_optimizer_group_count(cx, optimizer) == 1);
  CHECK(tn_list_get(cx, tn_optimizer_params(cx, optimizer, 0), 0) == w);

  tn_tensor *loss = total(tn_mul(cx, w, w));
  tn_set_grad(cx, w, tensor({1}));
  tn_optimizer_step(cx, optimizer);
  tn_backward(cx, loss);
  expect_error(TN_ERROR_AUTOGRAD, {"modified"});
}

TEST_CASE_METHOD(Optimizers, "parameters that share memory are updated in turn", "[optim]") {
  tn_tensor *memory = ones({6});
  tn_tensor *params[] = {
      with_gradient(tn_narrow(cx, memory, 0, 0, 3)), with_gradient(tn_narrow(cx, memory, 0, 2, 2)),
      with_gradient(tn_narrow(cx, memory, 0, 4, 1)), with_gradient(tn_narrow(cx, memory, 0, 5, 1))};
  auto options = initialized(tn_optim_sgd_options_init);
  options.lr = 0.25;
  options.weight_decay = 2;
  tn_optimizer_step(cx, tn_optim_sgd(cx, params, 4, &options)); /* p = p / 2 - 1 / 4 */
  CHECK(values(memory) == Values{0.25, 0.25, -0.125, 0.25, 0.25, 0.25});

  /* A race is a matter of luck, so check what rules it out: they are never in one launch. */
  auto launches = [&](tn_tensor *const *pair) {
    int64_t before = tn_kernel_launches(cx);
    tn_optimizer_step(cx, tn_optim_sgd(cx, pair, 2, nullptr));
    return tn_kernel_launches(cx) - before;
  };
  CHECK(launches(params) > 1);
  CHECK(launches(params + 2) == 1);
  tn_set_grad(cx, params[2], params[3]);
  CHECK(launches(params + 2) > 1);
}

TEST_CASE_METHOD(Optimizers, "a step that runs out of memory changes nothing", "[optim]") {
  tn_set_default_device(cx, "reference");
  tn_dtype dtype = GENERATE(as<tn_dtype>{}, TN_FLOAT32, TN_BFLOAT16);
  tn_tensor *small = with_gradient(converted(ones({2}), nullptr, dtype));
  tn_tensor *large = with_gradient(converted(ones({256}), nullptr, dtype));
  auto options = initialized(tn_optim_adam_options_init);
  options.lr = 0.25;
  tn_optimizer *optimizer = tn_optim_adam(cx, TN_TENSORS(small, large), &options);
  for (double step : {1, 2}) {
    int refusals = 0;
    for (;; refusals++) {
      tn_empty_cache(cx, nullptr);
      tn_set_memory_limit(cx, nullptr, tn_memory_allocated(cx, nullptr) + (INT64_C(64) * refusals));
      tn_optimizer_step(cx, optimizer);
      bool refused = tn_failed(cx);
      if (refused) expect_error(TN_ERROR_MEMORY);
      tn_set_memory_limit(cx, nullptr, -1);
      if (!refused) break;
      REQUIRE(values(small) == Values(2, 1.25 - (0.25 * step)));
      REQUIRE(tn_dict_size(cx, dict_in(tn_state_dict(cx, optimizer), "state")) ==
              (step == 1 ? 0 : 2));
    }
    CHECK(refusals > 8);
    CHECK(values(state(optimizer, small, "step")) == Values{step});
    /* Under a constant gradient Adam moves by its rate, up to bfloat16's rounding. */
    CHECK(std::abs(values(large)[0] - (1 - (0.25 * step))) < (dtype == TN_FLOAT32 ? 1e-6 : 4e-3));
    tn_fill_(cx, small, real(1 - (0.25 * step)));
  }
}

TEST_CASE_METHOD(Optimizers, "a composed step needs room for its largest parameter only",
                 "[optim]") {
  std::vector<tn_tensor *> params(50);
  for (tn_tensor *&param : params) param = with_gradient(ones({1024}));
  tn_optimizer *optimizer = tn_optim_rmsprop(cx, params.data(), 50, nullptr);
  tn_optimizer_step(cx, optimizer);
  tn_reset_peak_memory_stats(cx, nullptr);
  tn_optimizer_step(cx, optimizer);
  CHECK(tn_max_memory_allocated(cx, nullptr) - tn_memory_allocated(cx, nullptr) == 2L * 4096);
}

TEST_CASE_METHOD(Optimizers, "state follows a module that moves", "[optim]") {
  tn_module *model = tn_module_new(cx, "Holder", nullptr, nullptr, nullptr);
  tn_tensor *w = with_gradient(tensor({1, 2}));
  tn_module_register_parameter(cx, model, "w", w, true);
  bool is_built_in = GENERATE(true, false);
  tn_optimizer *optimizer = is_built_in ? tn_optim_adam(cx, &w, 1, nullptr) : make_lion(cx, &w, 1);
  double rate = is_built_in ? 0.1 : 0.25;
  CHECK(tn_dict_size(cx, tn_optimizer_state(cx, optimizer, w)) == 0);
  tn_optimizer_step(cx, optimizer);
  tn_module_to(cx, model, "reference", TN_FLOAT64, TN_PRESERVE_FORMAT);
  tn_tensor *mean = state(optimizer, w, "exp_avg");
  CHECK(device_of(mean) == "reference:0");
  CHECK(tn_dtype_of(cx, mean) == TN_FLOAT64);
  tn_optimizer_step(cx, optimizer);
  CHECK(close(values(mean), Values(2, rate * (2 - rate))));

  tn_tensor *copy = tensor({1, 2});
  tn_optimizer *other =
      is_built_in ? tn_optim_adam(cx, &copy, 1, nullptr) : make_lion(cx, &copy, 1);
  tn_load_state_dict(cx, other, tn_state_dict(cx, optimizer));
  tn_tensor *loaded = state(other, copy, "exp_avg");
  CHECK(device_of(loaded) == "cpu");
  CHECK(tn_dtype_of(cx, loaded) == (is_built_in ? TN_FLOAT32 : TN_FLOAT64));
  CHECK(close(values(loaded), values(mean)));
  tn_optimizer_state(cx, other, w);
  expect_error(TN_ERROR_ARGUMENT, {"not given"});
}

TEST_CASE_METHOD(Optimizers, "the layouts of older versions of PyTorch load", "[optim]") {
  tn_tensor *w = with_gradient(tensor({1}));
  tn_optimizer *adamw = tn_optim_adamw(cx, &w, 1, nullptr);
  tn_load_state_dict(cx, adamw, parsed(R"({
    "state": {"139872": {"step": 1, "exp_avg": {"shape": [1], "data": [0.5]},
                         "exp_avg_sq": {"shape": [1], "data": [0.5]}}},
    "param_groups": [{"lr": {"shape": [], "data": [0.25]}, "betas": [0.5, 0.5], "eps": 0,
                      "weight_decay": 1, "amsgrad": false, "name": "all", "params": [139872]}]})"));
  tn_optimizer_step(cx, adamw); /* both corrected averages are 1, and the decay is decoupled */
  CHECK(close(values(w), {0.5}));
  CHECK(values(state(adamw, w, "step")) == Values{2});

  tn_optimizer *sgd = tn_optim_sgd(cx, &w, 1, nullptr);
  tn_load_state_dict(cx, sgd, parsed(R"({
    "state": {"0": {"momentum_buffer": null}},
    "param_groups": [{"lr": 1, "momentum": 0.5, "dampening": 0.5, "weight_decay": 0,
                      "nesterov": false, "params": [0]}]})"));
  tn_optimizer_step(cx, sgd); /* a first step, which is not dampened */
  CHECK(close(values(w), {-0.5}));
}

TEST_CASE_METHOD(Optimizers, "a state that does not fit changes nothing", "[optim]") {
  tn_tensor *a = with_gradient(tensor({1})), *b = with_gradient(tensor({2, 3}));
  tn_tensor *c = with_gradient(tensor({4, 5, 6}));
  auto stepped = [&](tn_optimizer *made) {
    tn_optimizer_set_lr(cx, made, TN_ALL_GROUPS, 0.5);
    for (int i = 0; i < 2; i++) tn_optimizer_step(cx, made);
    return tn_state_dict(cx, made);
  };
  tn_optimizer *optimizer = tn_optim_adam(cx, TN_TENSORS(a, b), nullptr);
  tn_optimizer_step(cx, optimizer);
  auto refuses = [&](tn_dict *saved, tn_status code, const std::vector<std::string> &words) {
    require_no_error();
    tn_load_state_dict(cx, optimizer, saved);
    expect_error(code, words);
    CHECK(tn_optimizer_get_lr(cx, optimizer, 0) == 1e-3);
    CHECK(values(state(optimizer, a, "step")) == Values{1});
  };
  refuses(stepped(tn_optim_adam(cx, TN_TENSORS(a, c), nullptr)), TN_ERROR_SHAPE,
          {"parameter 1", "exp_avg", "[2]", "[3]"});
  refuses(stepped(tn_optim_adam(cx, &a, 1, nullptr)), TN_ERROR_ARGUMENT, {"2 parameters, but 1"});
  refuses(stepped(tn_optim_sgd(cx, TN_TENSORS(a, b), nullptr)), TN_ERROR_ARGUMENT,
          {"betas", "Adam"});
  refuses(tn_dict_new(cx), TN_ERROR_ARGUMENT, {"param_groups"});
  tn_optimizer *alike = tn_optim_adam(cx, TN_TENSORS(a, b), nullptr);

  tn_dict *saved = stepped(alike);
  tn_dict_remove(cx, static_cast<tn_dict *>(tn_dict_get_int(cx, dict_in(saved, "state"), 1)),
                 "exp_avg_sq");
  refuses(saved, TN_ERROR_ARGUMENT, {"parameter 1", "exp_avg_sq"});
  saved = stepped(alike);
  tn_dict_set(cx, dict_in(saved, "state"), "1", tn_dict_new(cx));
  refuses(saved, TN_ERROR_ARGUMENT, {"string key 1"});
  saved = stepped(alike);
  tn_list *groups = static_cast<tn_list *>(tn_dict_get(cx, saved, "param_groups"));
  tn_dict_set(cx, static_cast<tn_dict *>(tn_list_get(cx, groups, 0)), "eps", real(NAN));
  refuses(saved, TN_ERROR_ARGUMENT, {"eps", "nan"});
  tn_optimizer_add_param_group(cx, alike, &c, 1);
  refuses(stepped(alike), TN_ERROR_ARGUMENT, {"1 parameter groups", "has 2"});
}

TEST_CASE_METHOD(Optimizers, "a run with no room for its optimizer is not half restored",
                 "[optim]") {
  tn_set_default_device(cx, "reference");
  tn_tensor *w = with_gradient(ones({1024}));
  tn_optimizer *optimizer = tn_optim_adam(cx, &w, 1, nullptr);
  tn_scheduler *scheduler = tn_optim_exponential_lr(cx, optimizer, 0.5, nullptr);
  tn_optimizer_step(cx, optimizer);
  tn_dict *run = tn_dict_new(cx);
  tn_dict_set(cx, run, "scheduler", scheduler);
  tn_dict_set(cx, run, "optimizer", optimizer);
  tn_dict *saved = tn_dict_new(cx);
  tn_dict_set(cx, saved, "scheduler", tn_state_dict(cx, scheduler));
  tn_dict_set(cx, saved, "optimizer", tn_state_dict(cx, optimizer));
  tn_scheduler_step(cx, scheduler);
  tn_set_memory_limit(cx, nullptr, tn_memory_allocated(cx, nullptr) + 6000);
  tn_restore_from_tree(cx, run, saved);
  expect_error(TN_ERROR_MEMORY);
  tn_set_memory_limit(cx, nullptr, -1);
  CHECK(tn_scheduler_last_epoch(cx, scheduler) == 1);
  tn_restore_from_tree(cx, run, saved);
  CHECK(tn_scheduler_last_epoch(cx, scheduler) == 0);
  CHECK(tn_optimizer_get_lr(cx, optimizer, 0) == 1e-3);
}

TEST_CASE_METHOD(Optimizers, "an optimizer of the user's is checked", "[optim]") {
  tn_tensor *w = leaf({1});
  int destroyed = 0;
  auto make = [&](const char *options) {
    auto again = [](tn_context *context, tn_optimizer *self, void *) {
      tn_optimizer_step(context, self);
    };
    auto destroy = [](void *count) { ++*static_cast<int *>(count); };
    return tn_optimizer_new(cx, "Mine", &w, 1, parsed(options), again, &destroyed, destroy);
  };
  make(R"({"betas": [0.5, 0.5]})");
  expect_error(TN_ERROR_ARGUMENT, {"beta1"});
  make(R"({"params": 1})");
  expect_error(TN_ERROR_ARGUMENT, {"'params' cannot name"});
  make(R"({"mode": "fast"})");
  expect_error(TN_ERROR_ARGUMENT, {"mode", "scalar"});
  CHECK(destroyed == 3);

  tn_scope_open(cx);
  tn_optimizer *optimizer = make(R"({"every": 2})");
  tn_optimizer_set_option(cx, optimizer, 0, "every", 2.5);
  expect_error(TN_ERROR_ARGUMENT, {"every", "whole"});
  tn_optim_exponential_lr(cx, optimizer, 0.5, nullptr);
  expect_error(TN_ERROR_ARGUMENT, {"Mine", "'lr'"});
  tn_optimizer_step(cx, optimizer);
  expect_error(TN_ERROR_STATE, {"Mine", "its own step"});
  CHECK(tn_is_grad_enabled(cx));
  tn_dict_set(cx, tn_optimizer_state(cx, optimizer, w), "nested", tn_dict_new(cx));
  tn_state_dict(cx, optimizer);
  expect_error(TN_ERROR_ARGUMENT, {"'nested'", "a dict"});
  tn_scope_close(cx);
  CHECK(destroyed == 4);
}

TEST_CASE_METHOD(Optimizers, "clipping takes mixed gradients, and refuses mistakes", "[optim]") {
  tn_tensor *params[] = {converted(tensor({3, 0}), "reference", TN_FLOAT64), tensor({4}),
                         converted(tensor({12}), "cpu", TN_BFLOAT16), ones({0}), leaf({1})};
  for (int i = 0; i < 4; i++)
    tn_set_grad(cx, params[i], tn_clone(cx, params[i], TN_PRESERVE_FORMAT));
  CHECK(values(tn_get_total_norm(cx, params, 4, INFINITY, true)) == Values{12});
  tn_tensor *norm = tn_clip_grad_norm_(cx, params, 5, 6.5, 2, true);
  CHECK(values(norm) == Values{13});
  CHECK(device_of(norm) == "reference:0");
  CHECK(close(gradient(params[0]), {1.5, 0}));
  CHECK(gradient(params[2]) == Values{6});
  tn_clip_grads_with_norm_(cx, params, 5, 6.5, norm);
  CHECK(close(gradient(params[1]), {1}));
  CHECK(values(tn_clip_grad_norm_(cx, params + 4, 1, 1, 2, true)) == Values{0});

  tn_set_grad(cx, params[1], tensor({NAN}));
  tn_clip_grad_norm_(cx, params, 5, 0.1, 2, true);
  expect_error(TN_ERROR_ARGUMENT, {"non-finite", "nan"});
  tn_clip_grad_norm_(cx, params, 5, -1, 2, false);
  expect_error(TN_ERROR_ARGUMENT, {"max_norm"});
  tn_clip_grad_value_(cx, TN_TENSORS(params[2], nullptr), 1);
  expect_error(TN_ERROR_ARGUMENT, {"NULL"});
  CHECK(gradient(params[2]) == Values{3});
  tn_clip_grad_value_(cx, params, 5, 1);
  CHECK(gradient(params[2]) == Values{1});
  CHECK(std::isnan(gradient(params[1])[0]));
}

TEST_CASE_METHOD(Optimizers, "the scaler refuses calls out of order", "[optim]") {
  tn_tensor *w = leaf({1});
  tn_optimizer *optimizer = tn_optim_sgd(cx, &w, 1, nullptr);
  tn_grad_scaler *scaler = tn_grad_scaler_new(cx, nullptr);
  tn_grad_scaler_step(cx, scaler, optimizer);
  expect_error(TN_ERROR_STATE, {"nothing has been scaled"});
  tn_tensor *loss = tn_grad_scaler_scale(cx, scaler, w);
  tn_grad_scaler_step(cx, scaler, optimizer);
  expect_error(TN_ERROR_STATE, {"no parameter", "gradient"});
  tn_backward(cx, loss);
  tn_grad_scaler_update(cx, scaler, nullptr);
  expect_error(TN_ERROR_STATE, {"no gradient has been checked"});
  tn_grad_scaler_unscale_(cx, scaler, optimizer);
  tn_grad_scaler_unscale_(cx, scaler, optimizer);
  expect_error(TN_ERROR_STATE, {"already been unscaled"});
  tn_grad_scaler_step(cx, scaler, optimizer);
  for (auto *call : {tn_grad_scaler_step, tn_grad_scaler_unscale_}) {
    call(cx, scaler, optimizer);
    expect_error(TN_ERROR_STATE, {"already been stepped"});
  }
  CHECK(close(values(w), {0.999}));
  tn_optimizer *idle = tn_optim_sgd(cx, TN_TENSORS(leaf({1})), nullptr);
  tn_grad_scaler_unscale_(cx, scaler, idle);
  tn_grad_scaler_step(cx, scaler, idle);
  expect_error(TN_ERROR_STATE, {"no parameter", "gradient"});
  tn_grad_scaler_update(cx, scaler, ones({2}));
  expect_error(TN_ERROR_SHAPE, {"new_scale"});
  for (tn_tensor *scale : {real(8), tensor({4})}) {
    tn_grad_scaler_update(cx, scaler, scale);
    CHECK(tn_grad_scaler_get_scale(cx, scaler) == tn_item_f64(cx, scale));
  }
  tn_load_state_dict(cx, scaler, tn_dict_new(cx));
  expect_error(TN_ERROR_ARGUMENT, {"empty", "not enabled"});
  tn_load_state_dict(cx, scaler, tn_state_dict(cx, tn_grad_scaler_new(cx, nullptr)));
  CHECK(tn_grad_scaler_get_scale(cx, scaler) == 65536);

  tn_tensor *half = with_gradient(converted(ones({1}), nullptr, TN_FLOAT16));
  tn_grad_scaler_unscale_(cx, scaler, tn_optim_sgd(cx, TN_TENSORS(w, half), nullptr));
  expect_error(TN_ERROR_DTYPE, {"float16"});
  CHECK(gradient(w) == Values{1});
  auto options = initialized(tn_grad_scaler_options_init);
  options.growth_factor = 1;
  tn_grad_scaler_new(cx, &options);
  expect_error(TN_ERROR_ARGUMENT, {"growth_factor"});
}

TEST_CASE_METHOD(Optimizers, "each optimizer has its own overflow, which can be set", "[optim]") {
  tn_tensor *a = leaf({1}), *b = leaf({1});
  tn_optimizer *first = tn_optim_sgd(cx, &a, 1, nullptr),
               *second = tn_optim_sgd(cx, &b, 1, nullptr);
  tn_grad_scaler *scaler = tn_grad_scaler_new(cx, nullptr);
  tn_backward(cx, tn_grad_scaler_scale(cx, scaler, tn_mul(cx, a, b)));
  CHECK(tn_grad_scaler_found_inf(cx, scaler, second) == nullptr);
  tn_grad_scaler_unscale_(cx, scaler, second);
  tn_add_(cx, tn_grad_scaler_found_inf(cx, scaler, second), real(3),
          nullptr); /* other processes' */
  tn_grad_scaler_step(cx, scaler, first);
  tn_grad_scaler_step(cx, scaler, second);
  tn_grad_scaler_update(cx, scaler, nullptr);
  CHECK(close(values(a), {0.999}));
  CHECK(values(b) == Values{1});
  CHECK(tn_grad_scaler_get_scale(cx, scaler) == 32768);
}

/* A kernel's fault is raised by the next call that waits for the device, which gives it away. */
TEST_CASE_METHOD(Optimizers, "a scaled and clipped step never waits for a GPU", "[optim]") {
  tn_set_default_device(cx, "gpusim");
  tn_tensor *w = leaf({1, 1}), *out_of_range = integers({7});
  tn_tensor *good = tensor({3, 4}), *overflowing = tensor({3, INFINITY});
  tn_optimizer *optimizer = tn_optim_adam(cx, &w, 1, nullptr);
  tn_scheduler *scheduler = tn_optim_exponential_lr(cx, optimizer, 1, nullptr);
  tn_grad_scaler *scaler = tn_grad_scaler_new(cx, nullptr);
  auto iteration = [&](tn_tensor *x) {
    tn_optimizer_zero_grad(cx, optimizer, true);
    tn_backward(cx, tn_grad_scaler_scale(cx, scaler, total(tn_mul(cx, w, x))));
    tn_grad_scaler_unscale_(cx, scaler, optimizer);
    tn_clip_grad_norm_(cx, &w, 1, 1, 2, false);
    tn_grad_scaler_step(cx, scaler, optimizer);
    tn_grad_scaler_update(cx, scaler, nullptr);
    tn_scheduler_step(cx, scheduler);
  };
  iteration(good);
  tn_index_select(cx, good, 0, out_of_range);
  iteration(overflowing);
  iteration(good);
  require_no_error();
  tn_grad_scaler_get_scale(cx, scaler);
  expect_error(TN_ERROR_INDEX, {"index 7"});
  CHECK(tn_grad_scaler_get_scale(cx, scaler) == 32768);
  CHECK(values(state(optimizer, w, "step")) == Values{2});
  CHECK(close(values(w), {0.998, 0.998}));
}
