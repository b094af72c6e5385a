#include "ops/op.h"

static tn_tensor *promoted(tn_context *cx, kernel_id kernel, tn_tensor *left, tn_tensor *right) {
  return elementwise(cx, kernel, result_type(TENSORS(left, right)), TENSORS(left, right));
}

tn_tensor *op_eq(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_EQ, input, other);
}

tn_tensor *op_ne(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_NE, input, other);
}

tn_tensor *op_lt(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_LT, input, other);
}

tn_tensor *op_le(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_LE, input, other);
}

tn_tensor *op_gt(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_LT, other, input);
}

tn_tensor *op_ge(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return promoted(cx, KERNEL_LE, other, input);
}

tn_tensor *op_isnan(tn_context *cx, tn_tensor *input) {
  return promoted(cx, KERNEL_NE, input, input);
}

static void where_backward(tn_context *cx, const grad_call *call) {
  tn_tensor *grad = call->output_grads[0], *condition = saved(cx, call, 0);
  if (call->wanted[0]) call->input_grads[0] = only_where(cx, condition, grad);
  if (call->wanted[1]) call->input_grads[1] = tn_where(cx, condition, whole(cx, 0), grad);
}

static tn_tensor *choose(tn_context *cx, tn_dtype dtype, tn_tensor *condition, tn_tensor *input,
                         tn_tensor *other) {
  return record(cx, elementwise(cx, KERNEL_WHERE, dtype, TENSORS(condition, input, other)),
                &(derivative){where_backward, TENSORS(input, other), .saved = TENSORS(condition)});
}

tn_tensor *op_where(tn_context *cx, tn_tensor *condition, tn_tensor *input, tn_tensor *other) {
  if (!require_dtype(cx, condition, "condition", TN_BOOL)) return NULL;
  return choose(cx, result_type(TENSORS(input, other)), condition, input, other);
}

tn_tensor *op_masked_fill(tn_context *cx, tn_tensor *input, tn_tensor *mask, tn_tensor *value) {
  if (!require_dtype(cx, mask, "mask", TN_BOOL) || !require_fill_value(cx, value, input->dtype))
    return NULL;
  return choose(cx, input->dtype, mask, value, input);
}

/* Each operand gets the gradient unless it lost, and equal ones get half each. */
static void extreme_backward(tn_context *cx, const grad_call *call) {
  bool is_maximum = *(const kernel_id *)call->attributes == KERNEL_MAXIMUM;
  tn_tensor *grad = call->output_grads[0], *operands[] = {saved(cx, call, 0), saved(cx, call, 1)};
  tn_tensor *share = tn_where(cx, tn_eq(cx, operands[0], operands[1]), scaled(cx, grad, 0.5), grad);
  for (int i = 0; i < 2; i++) {
    if (!call->wanted[i]) continue;
    tn_tensor *lost = (is_maximum ? tn_lt : tn_gt)(cx, operands[i], operands[1 - i]);
    call->input_grads[i] = tn_where(cx, lost, whole(cx, 0), share);
  }
}

static tn_tensor *extreme(tn_context *cx, kernel_id kernel, tn_tensor *input, tn_tensor *other) {
  tensor_list operands = TENSORS(input, other);
  return record(cx, promoted(cx, kernel, input, other),
                &(derivative){extreme_backward, operands, .saved = operands,
                              .attributes = ATTRIBUTES(kernel)});
}

tn_tensor *op_maximum(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return extreme(cx, KERNEL_MAXIMUM, input, other);
}

tn_tensor *op_minimum(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return extreme(cx, KERNEL_MINIMUM, input, other);
}
