#include "ops/pointwise.h"

tn_tensor *op_eq(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_EQ, TENSORS(input, other));
}

tn_tensor *op_ne(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_NE, TENSORS(input, other));
}

tn_tensor *op_lt(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_LT, TENSORS(input, other));
}

tn_tensor *op_le(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_LE, TENSORS(input, other));
}

tn_tensor *op_gt(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_LT, TENSORS(other, input));
}

tn_tensor *op_ge(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_LE, TENSORS(other, input));
}

tn_tensor *op_isnan(tn_context *cx, tn_tensor *input) {
  return promoted(cx, KERNEL_NE, TENSORS(input, input));
}

static tn_tensor *magnitude(tn_context *cx, tn_tensor *input) {
  return elementwise(cx, KERNEL_ABS, float_result_type(TENSORS(input)), TENSORS(input));
}

tn_tensor *op_isinf(tn_context *cx, tn_tensor *input) {
  return tn_isposinf(cx, magnitude(cx, input));
}

tn_tensor *op_isposinf(tn_context *cx, tn_tensor *input) {
  return tn_eq(cx, input, real(cx, INFINITY));
}

tn_tensor *op_isneginf(tn_context *cx, tn_tensor *input) {
  return tn_eq(cx, input, real(cx, -INFINITY));
}

tn_tensor *op_isfinite(tn_context *cx, tn_tensor *input) {
  return tn_lt(cx, magnitude(cx, input), real(cx, INFINITY));
}

tn_tensor *op_isclose(tn_context *cx, tn_tensor *input, tn_tensor *other, double rtol, double atol,
                      bool equal_nan) {
  if (!require_dtype(cx, other, "other", input->dtype) ||
      !require_between(cx, rtol, 0, INFINITY, "rtol") ||
      !require_between(cx, atol, 0, INFINITY, "atol")) {
    return NULL;
  }
  tn_tensor *close = tn_eq(cx, input, other);
  if (equal_nan)
    tn_logical_or_(cx, close, tn_logical_and(cx, tn_isnan(cx, input), tn_isnan(cx, other)));
  if (rtol == 0 && atol == 0) return close;
  tn_dtype dtype = wide_dtype(float_result_type(TENSORS(input)));
  tn_tensor *error = tn_abs(cx, elementwise(cx, KERNEL_SUB, dtype, TENSORS(input, other)));
  tn_tensor *allowed = shifted(cx, scaled(cx, widened(cx, magnitude(cx, other)), rtol), atol);
  return tn_logical_or(cx, close,
                       tn_logical_and(cx, tn_isfinite(cx, error), tn_le(cx, error, allowed)));
}

static bool all_true(tn_context *cx, tn_tensor *flags) {
  return tn_item_i64(cx, tn_all(cx, flags, NULL, -1, false)) != 0;
}

bool op_allclose(tn_context *cx, tn_tensor *input, tn_tensor *other, double rtol, double atol,
                 bool equal_nan) {
  return all_true(cx, op_isclose(cx, input, other, rtol, atol, equal_nan));
}

bool op_equal(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return require_same_device(cx, input, "input", other, "other") &&
         same_ints(shape_of(input), shape_of(other)) && all_true(cx, tn_eq(cx, input, other));
}
