#include "ops/pointwise.h"

tn_tensor *op_logical_not(tn_context *cx, tn_tensor *input) {
  return is_zero(cx, input);
}

tn_tensor *op_logical_and(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return elementwise(cx, KERNEL_BITWISE_AND, TN_BOOL, TENSORS(input, other));
}

tn_tensor *op_logical_or(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return elementwise(cx, KERNEL_BITWISE_OR, TN_BOOL, TENSORS(input, other));
}

tn_tensor *op_logical_xor(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return elementwise(cx, KERNEL_BITWISE_XOR, TN_BOOL, TENSORS(input, other));
}

tn_tensor *op_bitwise_not(tn_context *cx, tn_tensor *input) {
  return elementwise(cx, KERNEL_BITWISE_XOR, input->dtype, TENSORS(input, whole(cx, -1)));
}

tn_tensor *op_bitwise_and(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_BITWISE_AND, TENSORS(input, other));
}

tn_tensor *op_bitwise_or(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_BITWISE_OR, TENSORS(input, other));
}

tn_tensor *op_bitwise_xor(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_BITWISE_XOR, TENSORS(input, other));
}

tn_tensor *op_bitwise_left_shift(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_SHIFT_LEFT, TENSORS(input, other));
}

tn_tensor *op_bitwise_right_shift(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_SHIFT_RIGHT, TENSORS(input, other));
}
