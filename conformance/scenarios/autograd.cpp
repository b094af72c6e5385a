#include "scenarios/scenario.hpp"

TEST_CASE_METHOD(Scenario, "autograd/leaves") {
  tn_tensor *x = leaf({1, 5}), *kept = tn_mul(cx, x, x);
  tn_retain_grad(cx, kept);
  tn_tensor *dropped = tn_mul(cx, kept, whole(3));
  tn_backward(cx, total(dropped));

  char name[8];
  CHECK(tn_is_leaf(cx, x));
  CHECK(tn_grad_fn_name(cx, x, name, sizeof name) == 0);
  CHECK_FALSE(tn_is_leaf(cx, kept));
  tn_grad_fn_name(cx, kept, name, sizeof name);
  CHECK(std::string(name) == "mul");
  CHECK(gradient(x) == Values{6, 30});
  CHECK(gradient(kept) == Values{3, 3});
  CHECK(warnings.empty());
  CHECK(tn_grad(cx, dropped) == nullptr);
  CHECK(warnings.find("leaf") != std::string::npos);
}

TEST_CASE_METHOD(Scenario, "autograd/floats-only") {
  tn_requires_grad_(cx, integers({1, 2}), true);
  expect_error(TN_ERROR_DTYPE, {"floating point"});
}

TEST_CASE_METHOD(Scenario, "autograd/accumulation") {
  tn_tensor *x = leaf({2});
  for (int pass = 0; pass < 3; pass++) tn_backward(cx, tn_mul(cx, x, whole(5)));
  CHECK(gradient(x) == Values{15});
  CHECK_FALSE(tn_requires_grad(cx, tn_grad(cx, x)));
  tn_zero_(cx, tn_grad(cx, x));
  CHECK(gradient(x) == Values{0});
}

TEST_CASE_METHOD(Scenario, "autograd/micro-batches") {
  tn_tensor *w = leaf({0.5, -1}), *x = normal({12, 2});
  auto loss_of = [&](tn_tensor *batch) {
    return tn_mean(cx, tn_square(cx, tn_matmul(cx, batch, w)), TN_NONE, false, TN_DTYPE_DEFAULT);
  };
  tn_list *full = tn_autograd_grad(cx, TN_TENSORS(loss_of(x)), &w, 1, TN_NONE, false, false, false);
  tn_list *parts = tn_split(cx, x, 4, 0);
  for (int part = 0; part < 3; part++) {
    tn_backward(cx, tn_div(cx, loss_of(item(parts, part)), whole(3), TN_ROUNDING_NONE));
  }
  CHECK(close(gradient(w), values(item(full, 0))));
}

TEST_CASE_METHOD(Scenario, "autograd/graph-lifetime") {
  tn_tensor *x = leaf({0, 0}), *y = tn_exp(cx, x);
  tn_backward(cx, y);
  expect_error(TN_ERROR_AUTOGRAD, {"scalar"});
  tn_autograd_backward(cx, TN_TENSORS(total(y)), TN_NONE, true, false, TN_NONE);
  tn_autograd_backward(cx, &y, 1, TN_TENSORS(tensor({2, 3})), false, false, TN_NONE);
  CHECK(gradient(x) == Values{3, 4});
  tn_backward(cx, total(y));
  expect_error(TN_ERROR_AUTOGRAD, {"second time"});

  int64_t nodes = tn_live_objects(TN_KIND_NODE), bytes = tn_memory_allocated(cx, nullptr);
  tn_scope_open(cx);
  tn_tensor *loss = total(tn_exp(cx, x));
  CHECK(tn_item_f64(cx, loss) == 2);
  tn_retain(loss);
  tn_scope_close(cx);
  CHECK(tn_live_objects(TN_KIND_NODE) == nodes + 2);
  tn_release(loss);
  CHECK(tn_live_objects(TN_KIND_NODE) == nodes);
  CHECK(tn_memory_allocated(cx, nullptr) == bytes);
}

TEST_CASE_METHOD(Scenario, "autograd/detach") {
  tn_tensor *x = leaf({3}), *middle = tn_mul(cx, x, whole(2)), *logged = tn_detach(cx, middle);
  tn_backward(cx, tn_mul(cx, middle, logged));
  CHECK(gradient(x) == Values{12});
  CHECK_FALSE(tn_requires_grad(cx, logged));
  CHECK(same_memory(logged, middle));
  tn_sub_(cx, tn_detach(cx, x), whole(1), nullptr);
  CHECK(values(x) == Values{2});
}

TEST_CASE_METHOD(Scenario, "autograd/host-access") {
  tn_tensor *x = leaf({1}),
            *home = tn_to(cx, x, "cpu", TN_DTYPE_DEFAULT, false, false, TN_PRESERVE_FORMAT);
  for (tn_tensor *tracked : {home, tn_clone(cx, home, TN_PRESERVE_FORMAT)}) {
    CHECK(tn_host_data(cx, tracked) == nullptr);
    expect_error(TN_ERROR_AUTOGRAD, {"detach"});
  }
  auto *memory = static_cast<float *>(tn_host_data(cx, tn_detach(cx, home)));
  REQUIRE(memory != nullptr);
  memory[0] = 5;
  CHECK(values(home) == Values{5});
}

TEST_CASE_METHOD(Scenario, "autograd/no-grad") {
  tn_tensor *x = leaf({2});
  bool outer = tn_set_grad_enabled(cx, false);
  bool inner = tn_set_grad_enabled(cx, true);
  CHECK(tn_requires_grad(cx, tn_mul(cx, x, whole(4))));
  tn_set_grad_enabled(cx, inner);
  tn_tensor *plain = tn_mul(cx, x, whole(4));
  tn_set_grad_enabled(cx, outer);
  tn_backward(cx, tn_mul(cx, plain, x));
  CHECK_FALSE(tn_requires_grad(cx, plain));
  CHECK(gradient(x) == Values{8});

  constexpr int64_t layer_bytes = 4096;
  tn_tensor *wide = leaf(std::vector<float>(layer_bytes / sizeof(float)));
  for (bool recorded : {true, false}) {
    tn_set_grad_enabled(cx, recorded);
    int64_t before = tn_memory_allocated(cx, nullptr);
    tn_scope_open(cx);
    tn_scope_close_keep(cx, tn_tanh(cx, tn_tanh(cx, tn_tanh(cx, wide))));
    CHECK(tn_memory_allocated(cx, nullptr) - before == (recorded ? 3 : 1) * layer_bytes);
  }
}

TEST_CASE_METHOD(Scenario, "autograd/inference-mode") {
  tn_tensor *x = leaf({2});
  tn_set_inference_mode(cx, true);
  tn_tensor *frozen = tn_mul(cx, x, whole(4));
  tn_add_(cx, frozen, whole(1), nullptr);
  tn_set_inference_mode(cx, false);
  CHECK(tn_is_inference(cx, frozen));
  CHECK_FALSE(tn_requires_grad(cx, frozen));
  CHECK(tn_requires_grad(cx, tn_add(cx, frozen, x, nullptr)));
  tn_mul(cx, frozen, x);
  expect_error(TN_ERROR_AUTOGRAD, {"Inference tensors"});
  tn_add_(cx, frozen, whole(1), nullptr);
  expect_error(TN_ERROR_AUTOGRAD, {"inference"});
  CHECK(values(frozen) == Values{9});
}

TEST_CASE_METHOD(Scenario, "autograd/in-place-on-leaf") {
  tn_tensor *x = leaf({1});
  tn_cos_(cx, x);
  expect_error(TN_ERROR_AUTOGRAD, {"leaf", "in-place"});
  tn_add_(cx, x, whole(1), nullptr);
  expect_error(TN_ERROR_AUTOGRAD, {"leaf", "in-place"});
  tn_set_grad_enabled(cx, false);
  tn_sub_(cx, x, real(0.25), nullptr);
  tn_set_grad_enabled(cx, true);
  CHECK(values(x) == Values{0.75});
  CHECK(tn_is_leaf(cx, x));
  CHECK(tn_requires_grad(cx, x));
}

TEST_CASE_METHOD(Scenario, "autograd/overwritten-value") {
  tn_tensor *x = leaf({0}), *needed = tn_exp(cx, x);
  tn_add_(cx, needed, whole(1), nullptr);
  CHECK_FALSE(tn_failed(cx));
  tn_backward(cx, needed);
  expect_error(TN_ERROR_AUTOGRAD, {"modified by an inplace operation"});

  tn_tensor *spare = tn_add(cx, tn_exp(cx, x), whole(1), nullptr);
  tn_add_(cx, spare, whole(1), nullptr);
  tn_backward(cx, spare);
  CHECK(gradient(x) == Values{1});
}

static tn_list *only(tn_context *cx, tn_tensor *result) {
  return static_cast<tn_list *>(tn_scope_close_keep(cx, tn_list_of_tensors(cx, &result, 1)));
}

static tn_list *cube_forward(tn_context *cx, tn_function *self, tn_tensor *const *x, int64_t,
                             void *) {
  tn_scope_open(cx);
  tn_function_save_for_backward(cx, self, x, 1);
  return only(cx, tn_pow(cx, x[0], tn_scalar_i64(cx, 3)));
}

static tn_list *cube_backward(tn_context *cx, tn_function *self, tn_tensor *const *grad, int64_t,
                              void *slope) {
  tn_scope_open(cx);
  auto *x = static_cast<tn_tensor *>(tn_list_get(cx, tn_function_saved_tensors(cx, self), 0));
  return only(cx,
              tn_mul(cx, tn_mul(cx, grad[0], static_cast<tn_tensor *>(slope)), tn_square(cx, x)));
}

static tn_list *cube(tn_context *cx, tn_tensor *const *x, int64_t, void *slope) {
  return tn_function_apply(cx, "cube", cube_forward, cube_backward, x, 1, slope, nullptr);
}

TEST_CASE_METHOD(Scenario, "autograd/custom-function") {
  tn_tensor *x = leaf({1, 2});
  tn_backward(cx, total(tn_neg(cx, item(cube(cx, &x, 1, whole(3)), 0))));
  CHECK(gradient(x) == Values{-3, -12});

  require_dtypes({TN_FLOAT64});
  x = tn_to(cx, x, nullptr, TN_FLOAT64, false, false, TN_PRESERVE_FORMAT);
  tn_gradcheck_options options;
  tn_gradcheck_options_init(&options, sizeof options);
  options.raise_exception = 0;
  CHECK(tn_gradcheck(cx, cube, &x, 1, &options, whole(3), nullptr));
  CHECK_FALSE(tn_gradcheck(cx, cube, &x, 1, &options, whole(2), nullptr));
  CHECK_FALSE(tn_failed(cx));
  tn_gradcheck(cx, cube, &x, 1, nullptr, whole(2), nullptr);
  expect_error(TN_ERROR_AUTOGRAD, {"backward gives 8", "finite differences give 12"});
}

TEST_CASE_METHOD(Scenario, "autograd/anomaly") {
  tn_tensor *x = leaf({0});
  tn_set_detect_anomaly(cx, true);
  tn_backward(cx, tn_mul(cx, tn_sqrt(cx, tn_neg(cx, x)), whole(0)));
  expect_error(TN_ERROR_AUTOGRAD, {"sqrt", "nan"});
  CHECK(tn_grad(cx, x) == nullptr);
}
