/* What autocast leaves alone, its cache of weights, and custom functions under it. */
#include <catch2/generators/catch_generators.hpp>

#include "support.hpp"

namespace {

struct Autocast : Context {
  tn_tensor *const weight = leaf({1, 2}, {1, 2}), *const input = tensor({3, 4}, {1, 2});

  Autocast() {
    tn_set_autocast(cx, TN_BFLOAT16);
  }

  tn_tensor *forward() const {
    return tn_linear(cx, input, weight, nullptr);
  }

  int64_t launches_of_forward() const {
    int64_t before = tn_kernel_launches(cx);
    forward();
    return tn_kernel_launches(cx) - before;
  }
};

/* The autocast setting and the first tensor's dtype, in forward and then in backward. */
using Seen = std::vector<tn_dtype>;

tn_list *note_and_copy(tn_context *cx, tn_function *, tn_tensor *const *tensors, int64_t,
                       void *seen) {
  static_cast<Seen *>(seen)->push_back(tn_get_autocast(cx));
  static_cast<Seen *>(seen)->push_back(tn_dtype_of(cx, tensors[0]));
  tn_scope_open(cx);
  tn_list *copy = tn_list_of_tensors(cx, TN_TENSORS(tn_clone(cx, tensors[0], TN_PRESERVE_FORMAT)));
  return static_cast<tn_list *>(tn_scope_close_keep(cx, copy));
}

tn_list *project(tn_context *cx, tn_tensor *const *inputs, int64_t, void *weight) {
  tn_scope_open(cx);
  tn_tensor *output = tn_linear(cx, inputs[0], static_cast<tn_tensor *>(weight), nullptr);
  return static_cast<tn_list *>(tn_scope_close_keep(cx, tn_list_of_tensors(cx, &output, 1)));
}

} // namespace

TEST_CASE_METHOD(Autocast, "autocast leaves float64, integers and the CPU's softmax alone") {
  tn_tensor *wide = tn_ones(cx, TN_INTS(2, 2), TN_FLOAT64, nullptr),
            *counts = integers({1}, {1, 1});
  CHECK(tn_dtype_of(cx, tn_matmul(cx, wide, wide)) == TN_FLOAT64);
  CHECK(tn_dtype_of(cx, tn_matmul(cx, counts, counts)) == TN_INT64);
  CHECK(tn_dtype_of(cx, tn_softmax(cx, forward(), 0, TN_DTYPE_DEFAULT)) == TN_BFLOAT16);
  CHECK(tn_set_autocast(cx, TN_FLOAT32) == TN_BFLOAT16);
  expect_error(TN_ERROR_DTYPE, {"bfloat16 or float16", "float32"});
  CHECK(tn_get_autocast(cx) == TN_BFLOAT16);
}

TEST_CASE_METHOD(Autocast, "a weight is converted once, and gathers the gradient of each use") {
  int64_t first = launches_of_forward();
  CHECK(launches_of_forward() == first - 1);
  tn_backward(cx, total(forward()));
  tn_backward(cx, total(tn_add(cx, forward(), forward(), nullptr)));
  CHECK(gradient(weight) == Values{9, 12});
  tn_set_autocast_cache_enabled(cx, false);
  CHECK(launches_of_forward() == first);
}

TEST_CASE_METHOD(Autocast, "a weight that was converted without gradients still gets one") {
  auto *set_mode = GENERATE(tn_set_grad_enabled, tn_set_inference_mode);
  bool was = set_mode(cx, set_mode == tn_set_inference_mode);
  forward();
  set_mode(cx, was);
  tn_backward(cx, total(forward()));
  CHECK(gradient(weight) == Values{3, 4});
}

TEST_CASE_METHOD(Autocast, "a converted weight is not used after the weight has changed") {
  tn_optimizer *sgd = tn_optim_sgd(cx, &weight, 1, nullptr);
  tn_optimizer_set_lr(cx, sgd, TN_ALL_GROUPS, 1);
  tn_backward(cx, total(forward()));
  tn_optimizer_step(cx, sgd);
  CHECK(values(forward()) == Values{-2 * 3 - 2 * 4});

  tn_zero_(cx, tn_select(cx, tn_detach(cx, weight), 1, 0));
  CHECK(values(forward()) == Values{-2 * 4});

  auto *data = static_cast<float *>(tn_host_data(cx, tn_detach(cx, weight)));
  forward();
  data[0] = 5;
  CHECK(values(forward()) == Values{5 * 3 - 2 * 4});

  tn_set_autocast(cx, TN_FLOAT16);
  CHECK(tn_dtype_of(cx, forward()) == TN_FLOAT16);
}

TEST_CASE_METHOD(Autocast, "converted inputs do not pile up, and go when autocast ends") {
  int64_t before = tn_live_objects(TN_KIND_TENSOR);
  for (int step = 0; step < 500; step++) {
    tn_scope_open(cx);
    tn_linear(cx, leaf({1, 1}, {1, 2}), weight, nullptr);
    tn_scope_close(cx);
  }
  CHECK(tn_live_objects(TN_KIND_TENSOR) < before + 10);
  tn_set_autocast(cx, TN_DTYPE_DEFAULT);
  CHECK(tn_live_objects(TN_KIND_TENSOR) == before);
}

TEST_CASE_METHOD(Autocast,
                 "a custom function runs by its own rule, or under its caller's setting") {
  Seen seen, expected;
  tn_list *outputs = nullptr;
  SECTION("with no rule") {
    outputs = tn_function_apply(cx, "f", note_and_copy, note_and_copy, &weight, 1, &seen, nullptr);
    expected = {TN_BFLOAT16, TN_FLOAT32, TN_BFLOAT16, TN_FLOAT32};
  }
  SECTION("half") {
    outputs = tn_function_apply_cast(cx, "f", TN_CAST_HALF, note_and_copy, note_and_copy, &weight,
                                     1, &seen, nullptr);
    expected = {TN_DTYPE_DEFAULT, TN_BFLOAT16, TN_DTYPE_DEFAULT, TN_BFLOAT16};
  }
  SECTION("float") {
    outputs = tn_function_apply_cast(cx, "f", TN_CAST_FLOAT, note_and_copy, note_and_copy,
                                     TN_TENSORS(forward()), &seen, nullptr);
    expected = {TN_DTYPE_DEFAULT, TN_FLOAT32, TN_DTYPE_DEFAULT, TN_FLOAT32};
  }
  CHECK(tn_set_autocast(cx, TN_DTYPE_DEFAULT) == TN_BFLOAT16);
  tn_backward(cx, total(item(outputs, 0)));
  CHECK(seen == expected);
  CHECK(tn_dtype_of(cx, tn_grad(cx, weight)) == TN_FLOAT32);
}

TEST_CASE_METHOD(Autocast, "a checkpoint runs again under the autocast that it first had") {
  tn_list *outputs = tn_checkpoint(cx, project, &input, 1, weight, nullptr);
  tn_set_autocast(cx, TN_DTYPE_DEFAULT);
  tn_backward(cx, total(item(outputs, 0)));
  CHECK(gradient(weight) == Values{3, 4});
}
