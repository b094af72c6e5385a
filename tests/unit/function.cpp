#include "support.hpp"

template <typename... Tensors>
static tn_list *keep(tn_context *cx, Tensors... results) {
  std::vector<tn_tensor *> items = {results...};
  tn_list *list = tn_list_of_tensors(cx, items.data(), static_cast<int64_t>(items.size()));
  return static_cast<tn_list *>(tn_scope_close_keep(cx, list));
}

/* (x, scale) -> (exp(x), scale * x, sign(x)), the last of which has no gradient. */
static tn_list *three_forward(tn_context *cx, tn_function *self, tn_tensor *const *in, int64_t,
                              void *materialize) {
  tn_scope_open(cx);
  tn_tensor *grown = tn_exp(cx, in[0]), *sign = tn_sign(cx, in[0]);
  tn_function_save_for_backward(cx, self, TN_TENSORS(grown, in[1]));
  tn_function_mark_non_differentiable(cx, self, &sign, 1);
  tn_function_set_materialize_grads(cx, self, materialize != nullptr);
  return keep(cx, grown, tn_mul(cx, in[0], in[1]), sign);
}

static tn_list *three_backward(tn_context *cx, tn_function *self, tn_tensor *const *grads, int64_t,
                               void *materialize) {
  tn_scope_open(cx);
  CHECK(tn_function_needs_input_grad(cx, self, 0));
  CHECK_FALSE(tn_function_needs_input_grad(cx, self, 1));
  CHECK((grads[2] != nullptr) == (materialize != nullptr));
  tn_tensor *const *saved = tn_list_tensors(cx, tn_function_saved_tensors(cx, self));
  if (!saved) return nullptr;
  tn_tensor *grad = tn_mul(cx, grads[0], saved[0]);
  if (grads[1]) grad = tn_add(cx, grad, tn_mul(cx, grads[1], saved[1]), nullptr);
  return keep(cx, grad, nullptr);
}

TEST_CASE_METHOD(Context, "a custom function has several outputs and second derivatives") {
  for (void *materialize : {static_cast<void *>(cx), static_cast<void *>(nullptr)}) {
    tn_tensor *x = leaf({0});
    tn_tensor *const *out = tn_list_tensors(
        cx, tn_function_apply(cx, "three", three_forward, three_backward,
                              TN_TENSORS(x, tn_scalar_f64(cx, 5)), materialize, nullptr));
    REQUIRE(out != nullptr);
    CHECK_FALSE(tn_requires_grad(cx, out[2]));
    tn_tensor *slope =
        tn_list_tensors(cx, tn_autograd_grad(cx, out, 2, &x, 1, TN_NONE, true, true, false))[0];
    CHECK(values(slope) == Values{6});
    tn_autograd_backward(cx, &slope, 1, TN_NONE, true, false, TN_NONE);
    CHECK(values(tn_grad(cx, x)) == Values{1});

    tn_neg_(cx, out[0]);
    tn_backward(cx, out[0]);
    expect_error(TN_ERROR_AUTOGRAD, {"three: ", "modified by an inplace operation"});
  }
}

static tn_list *pass_through(tn_context *cx, tn_function *, tn_tensor *const *in, int64_t count,
                             void *) {
  return tn_list_of_tensors(cx, in, count);
}

static tn_list *negated(tn_context *cx, tn_function *, tn_tensor *const *in, int64_t, void *) {
  tn_scope_open(cx);
  return keep(cx, tn_neg(cx, in[0]));
}

static tn_tensor *apply_to(tn_context *cx, tn_function_step forward, tn_function_step backward,
                           tn_tensor *x) {
  return static_cast<tn_tensor *>(tn_list_get(
      cx, tn_function_apply(cx, "mine", forward, backward, &x, 1, nullptr, nullptr), 0));
}

TEST_CASE_METHOD(Context, "a custom function may return its input, which keeps its own history") {
  tn_tensor *x = leaf({2}), *reversed = apply_to(cx, pass_through, negated, x);
  tn_backward(cx, reversed);
  CHECK(tn_is_leaf(cx, x));
  CHECK(values(tn_grad(cx, x)) == Values{-1});
  tn_zero_(cx, apply_to(cx, pass_through, negated, tn_neg(cx, x)));
  expect_error(TN_ERROR_AUTOGRAD, {"custom function"});
}

TEST_CASE_METHOD(Context, "a custom function may work in place, on a view too") {
  auto negate_in_place = [](tn_context *c, tn_function *self, tn_tensor *const *in, int64_t,
                            void *) {
    tn_neg_(c, in[0]);
    tn_function_mark_dirty(c, self, in, 1);
    return tn_list_of_tensors(c, in, 1);
  };
  tn_tensor *x = leaf({1, 2}), *copy = tn_clone(cx, x, TN_PRESERVE_FORMAT),
            *last = tn_select(cx, copy, 0, 1);
  CHECK(apply_to(cx, negate_in_place, negated, last) == last);
  tn_backward(cx, total(copy));
  CHECK(values(tn_grad(cx, x)) == Values{1, -1});
}

TEST_CASE_METHOD(Context, "a custom function's mistakes are errors") {
  tn_tensor *x = leaf({1, 2});
  SECTION("its own error comes through") {
    auto fails = [](tn_context *c, tn_function *, tn_tensor *const *, int64_t,
                    void *) -> tn_list * {
      tn_error_set(c, TN_ERROR_USER, "no gradient today", nullptr, nullptr);
      return nullptr;
    };
    tn_backward(cx, total(apply_to(cx, negated, fails, x)));
    expect_error(TN_ERROR_USER, {"no gradient today"});
  }
  SECTION("too few gradients") {
    auto none = [](tn_context *c, tn_function *, tn_tensor *const *, int64_t, void *) {
      return tn_list_new(c, TN_EMPTY);
    };
    tn_backward(cx, total(apply_to(cx, negated, none, x)));
    expect_error(TN_ERROR_AUTOGRAD, {"mine: ", "0 gradients for 1 inputs"});
  }
  SECTION("a gradient of the wrong shape") {
    auto wide = [](tn_context *c, tn_function *, tn_tensor *const *, int64_t, void *) {
      tn_scope_open(c);
      return keep(c, tn_ones(c, TN_INTS(3), TN_DTYPE_DEFAULT, nullptr));
    };
    tn_backward(cx, total(apply_to(cx, negated, wide, x)));
    expect_error(TN_ERROR_SHAPE, {"mine: ", "[3]", "[2]"});
  }
  SECTION("saved tensors are asked for in forward") {
    auto early = [](tn_context *c, tn_function *self, tn_tensor *const *, int64_t, void *) {
      return tn_function_saved_tensors(c, self);
    };
    apply_to(cx, early, negated, x);
    expect_error(TN_ERROR_STATE, {"backward"});
  }
  CHECK(tn_grad(cx, x) == nullptr);
}

TEST_CASE_METHOD(Context, "a custom function's view has no gradient once its base is written") {
  tn_tensor *base = tn_neg(cx, leaf({1, 2})), *reversed = apply_to(cx, pass_through, negated, base);
  tn_mul_(cx, base, real(3));
  tn_backward(cx, total(reversed));
  expect_error(TN_ERROR_AUTOGRAD, {"custom function", "base"});
}

/* Doubles its input's first element through a pointer, as a foreign kernel would. */
static tn_list *doubled_in_memory(tn_context *cx, tn_function *self, tn_tensor *const *in, int64_t,
                                  void *constant) {
  *static_cast<float *>(tn_data_ptr(cx, in[0])) *= 2;
  tn_function_mark_dirty(cx, self, in, 1);
  if (constant) tn_function_mark_non_differentiable(cx, self, in, 1);
  return tn_list_of_tensors(cx, in, 1);
}

TEST_CASE_METHOD(Context, "marking a tensor dirty counts as a write to it") {
  for (bool recorded : {true, false}) {
    tn_tensor *x = tn_neg(cx, leaf({3})), *square = tn_mul(cx, x, x);
    apply_to(cx, doubled_in_memory, negated, recorded ? x : tn_detach(cx, x));
    tn_backward(cx, square);
    expect_error(TN_ERROR_AUTOGRAD, {"modified by an inplace operation"});
  }
}

TEST_CASE_METHOD(Context, "a dirty output may have no gradient") {
  tn_tensor *x = tn_neg(cx, leaf({3}));
  tn_tensor *output =
      item(tn_function_apply(cx, "mine", doubled_in_memory, negated, &x, 1, cx, nullptr), 0);
  CHECK(values(output) == Values{-6});
  CHECK_FALSE(tn_requires_grad(cx, output));
}
