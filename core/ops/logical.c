#include "ops/op.h"

tn_tensor *op_logical_not(tn_context *cx, tn_tensor *input) {
  return tn_eq(cx, input, tn_scalar_bool(cx, false));
}

tn_tensor *op_logical_and(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return elementwise(cx, KERNEL_BITWISE_AND, TN_BOOL, TENSORS(input, other));
}

tn_tensor *op_logical_or(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return elementwise(cx, KERNEL_BITWISE_OR, TN_BOOL, TENSORS(input, other));
}
