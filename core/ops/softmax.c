#include "ops/fused.h"

/* The input as [outer, length, inner] around `dim`. */
struct lanes {
  int64_t dim, outer, length, inner;
  bool logarithmic;
};

#define LANES(tensor, lanes) \
  CONTIGUOUS_OPERAND(tensor, (lanes)->outer, (lanes)->length, (lanes)->inner)

static tn_tensor *lane_sums(tn_context *cx, tn_tensor *x, const struct lanes *lanes) {
  return tn_sum(cx, x, TN_INTS(lanes->dim), true, TN_DTYPE_DEFAULT);
}

static tn_tensor *fused_gradient(tn_context *cx, tn_tensor *grad, tn_tensor *result,
                                 const struct lanes *lanes) {
  kernel_id kernel = lanes->logarithmic ? KERNEL_LOG_SOFTMAX_BACKWARD : KERNEL_SOFTMAX_BACKWARD;
  if (!may_fuse_gradient(cx, kernel, grad)) return NULL;
  tn_tensor *grad_input = tensor_new(cx, grad->device, grad->dtype, shape_of(grad));
  tn_softmax_backward_args args = {LANES(grad_input, lanes),
                                   LANES(tensor_contiguous(cx, grad), lanes), LANES(result, lanes)};
  return launch(cx, kernel, &args) ? grad_input : NULL;
}

static void softmax_backward(tn_context *cx, const grad_call *call) {
  const struct lanes *lanes = call->attributes;
  tn_tensor *result = saved(cx, call, 0);
  call->input_grads[0] = fused_gradient(cx, call->output_grads[0], result, lanes);
  if (call->input_grads[0]) return;
  tn_tensor *grad = widened(cx, call->output_grads[0]), *y = widened(cx, result);
  call->input_grads[0] =
      lanes->logarithmic ? minus(cx, grad, times(cx, tn_exp(cx, y), lane_sums(cx, grad, lanes)))
                         : times(cx, y, minus(cx, grad, lane_sums(cx, times(cx, grad, y), lanes)));
}

/* The largest score is taken out first, so that exp cannot overflow. */
static tn_tensor *compose_softmax(tn_context *cx, tn_tensor *input, const struct lanes *lanes) {
  tn_tensor *x = widened(cx, tensor_detached(cx, input));
  x = minus(cx, x, tn_amax(cx, x, TN_INTS(lanes->dim), true));
  tn_tensor *powers = tn_exp(cx, x), *total = lane_sums(cx, powers, lanes);
  return lanes->logarithmic ? minus(cx, x, tn_log(cx, total)) : over(cx, powers, total);
}

static tn_tensor *softmax(tn_context *cx, tn_tensor *input, int64_t dim, tn_dtype dtype,
                          bool logarithmic) {
  input = cast(cx, input, dtype_or(dtype, input->dtype));
  if (!require_floating(cx, input, "input")) return NULL;
  struct lanes lanes = {wrap_dim(cx, dim, input->ndim), 1, 1, 1, logarithmic};
  for (int64_t d = 0; d < input->ndim; d++) {
    *(d < lanes.dim   ? &lanes.outer
      : d > lanes.dim ? &lanes.inner
                      : &lanes.length) *= input->shape[d];
  }
  kernel_id kernel = logarithmic ? KERNEL_LOG_SOFTMAX : KERNEL_SOFTMAX;
  tn_tensor *result = tensor_new(cx, input->device, input->dtype, shape_of(input));
  tn_tensor *scores = tensor_contiguous(cx, input);
  bool fused = offers(cx, input->device, kernel, input->dtype) &&
               launch(cx, kernel, &(tn_softmax_args){LANES(result, &lanes), LANES(scores, &lanes)});
  if (!fused && input->numel > 0) tensor_copy(cx, result, compose_softmax(cx, scores, &lanes));
  return record(cx, result,
                &(derivative){softmax_backward, TENSORS(input), .saved = TENSORS(result),
                              .attributes = ATTRIBUTES(lanes)});
}

tn_tensor *op_softmax(tn_context *cx, tn_tensor *input, int64_t dim, tn_dtype dtype) {
  return softmax(cx, input, dim, dtype, false);
}

tn_tensor *op_log_softmax(tn_context *cx, tn_tensor *input, int64_t dim, tn_dtype dtype) {
  return softmax(cx, input, dim, dtype, true);
}

tn_tensor *op_softmin(tn_context *cx, tn_tensor *input, int64_t dim, tn_dtype dtype) {
  return tn_softmax(cx, tn_neg(cx, input), dim, dtype);
}
