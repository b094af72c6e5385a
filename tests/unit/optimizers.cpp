/* Optimizers: fused on `cpu`, and composed from ops on `reference`. */
#include <catch2/generators/catch_generators.hpp>

#include "recording.hpp"

namespace {

struct Optimizers : Training {
  /* Repeats record_optimizer in record.py. */
  template <typename Make, typename Options>
  void check_trajectory(const char *name, Make make, const Options &options) const {
    INFO(name);
    tn_tensor *params[] = {seeded(0, {3}), seeded(1, {3}), seeded(2, {3})};
    for (tn_tensor *param : params) tn_requires_grad_(cx, param, true);
    tn_optimizer *optimizer = make(cx, params, 2, options);
    int64_t group = tn_optimizer_add_param_group(cx, optimizer, params + 2, 1);
    tn_optimizer_set_lr(cx, optimizer, group, 0.05);
    tn_optimizer_set_option(cx, optimizer, group, "weight_decay", 0.5);
    for (int step = 0; step < 20; step++) {
      tn_optimizer_zero_grad(cx, optimizer, true);
      for (int i = 0; i < 3; i++) {
        if (i != 1 || step % 3 != 0) tn_set_grad(cx, params[i], seeded(100 + 3 * step + i, {3}));
      }
      if (step == 10) tn_optimizer_set_lr(cx, optimizer, TN_ALL_GROUPS, 0.02);
      tn_optimizer_step(cx, optimizer);
    }
    check_close(values(tn_cat(cx, params, 3, 0)), recorded(name), 1e-5, 1e-6);
  }
};

template <typename Options>
Options unusual_adam(Options options) {
  options.lr = options.eps = 0.1;
  options.beta1 = 0.7;
  options.beta2 = 0.5;
  options.weight_decay = 0.2;
  options.amsgrad = options.maximize = true;
  return options;
}

} // namespace

TEST_CASE_METHOD(Optimizers, "optimizers follow PyTorch under each option", "[optim]") {
  tn_set_default_device(cx, GENERATE("cpu", "reference"));
  check_trajectory("sgd", tn_optim_sgd, nullptr);
  auto dampened = defaults(tn_optim_sgd_options_init);
  dampened.lr = 0.1;
  dampened.momentum = 0.8;
  auto nesterov = dampened;
  dampened.dampening = 0.3;
  dampened.weight_decay = 0.2;
  nesterov.nesterov = nesterov.maximize = true;
  check_trajectory("sgd-dampened", tn_optim_sgd, &dampened);
  check_trajectory("sgd-nesterov", tn_optim_sgd, &nesterov);

  check_trajectory("adam", tn_optim_adam, nullptr);
  auto decoupled = defaults(tn_optim_adam_options_init), adam = unusual_adam(decoupled);
  decoupled.lr = 0.1;
  decoupled.weight_decay = 0.2;
  decoupled.decoupled_weight_decay = true;
  check_trajectory("adam-options", tn_optim_adam, &adam);
  check_trajectory("adam-decoupled", tn_optim_adam, &decoupled);

  check_trajectory("adamw", tn_optim_adamw, nullptr);
  auto adamw = unusual_adam(defaults(tn_optim_adamw_options_init));
  check_trajectory("adamw-options", tn_optim_adamw, &adamw);
}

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
  auto converted = [&](const char *device, tn_dtype dtype) {
    return tn_to(cx, tensor({1, 2, 3, 4}, {2, 2}), device, dtype, false, false, TN_PRESERVE_FORMAT);
  };
  tn_tensor *params[] = {tn_t(cx, tensor({1, 3, 2, 4}, {2, 2})),
                         tn_narrow(cx, tensor({1, 2, 0, 3, 4, 0}, {2, 3}), 1, 0, 2),
                         converted("cpu", TN_BFLOAT16), converted("reference", TN_FLOAT16),
                         converted("cpu", TN_FLOAT32)};
  for (tn_tensor *param : params) {
    tn_set_grad(cx, param, tn_clone(cx, param, TN_CONTIGUOUS_FORMAT));
    tn_requires_grad_(cx, param, true);
  }
  auto options = defaults(tn_optim_sgd_options_init);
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
  auto sgd = defaults(tn_optim_sgd_options_init);
  sgd.nesterov = true;
  tn_optim_sgd(cx, &w, 1, &sgd);
  expect_error(TN_ERROR_ARGUMENT, {"nesterov", "momentum"});
  auto adamw = defaults(tn_optim_adamw_options_init);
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
