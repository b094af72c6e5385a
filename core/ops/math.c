#include "ops/op.h"

static tn_tensor *apply(tn_context *cx, kernel_id kernel, tn_tensor *input) {
  return elementwise(cx, kernel, float_result_type(TENSORS(input)), TENSORS(input));
}

/* d/dx exp(x) is the result itself, so the result is saved and x may be overwritten. */
static void exp_backward(tn_context *cx, const grad_call *call) {
  call->input_grads[0] = times(cx, call->output_grads[0], saved(cx, call, 0));
}

tn_tensor *op_exp(tn_context *cx, tn_tensor *input) {
  tn_tensor *result = apply(cx, KERNEL_EXP, input);
  return record(cx, result, &(derivative){exp_backward, TENSORS(input), .saved = TENSORS(result)});
}

static void log_backward(tn_context *cx, const grad_call *call) {
  call->input_grads[0] = over(cx, call->output_grads[0], saved(cx, call, 0));
}

tn_tensor *op_log(tn_context *cx, tn_tensor *input) {
  return record(cx, apply(cx, KERNEL_LOG, input),
                &(derivative){log_backward, TENSORS(input), .saved = TENSORS(input)});
}

static void sqrt_backward(tn_context *cx, const grad_call *call) {
  call->input_grads[0] = over(cx, call->output_grads[0], scaled(cx, saved(cx, call, 0), 2));
}

tn_tensor *op_sqrt(tn_context *cx, tn_tensor *input) {
  tn_tensor *result = apply(cx, KERNEL_SQRT, input);
  return record(cx, result, &(derivative){sqrt_backward, TENSORS(input), .saved = TENSORS(result)});
}

static void rsqrt_backward(tn_context *cx, const grad_call *call) {
  tn_tensor *y = saved(cx, call, 0);
  call->input_grads[0] =
      times(cx, scaled(cx, call->output_grads[0], -0.5), times(cx, y, tn_square(cx, y)));
}

tn_tensor *op_rsqrt(tn_context *cx, tn_tensor *input) {
  tn_tensor *result = apply(cx, KERNEL_RSQRT, input);
  if (!result) {
    tn_dtype dtype = float_result_type(TENSORS(input));
    tn_tensor *root = elementwise(cx, KERNEL_SQRT, wide_dtype(dtype), TENSORS(input));
    result = tensor_as(cx, tn_reciprocal(cx, root), dtype);
  }
  return record(cx, result,
                &(derivative){rsqrt_backward, TENSORS(input), .saved = TENSORS(result)});
}

static void erf_backward(tn_context *cx, const grad_call *call) {
  tn_tensor *bell = tn_exp(cx, tn_neg(cx, tn_square(cx, widened(cx, saved(cx, call, 0)))));
  call->input_grads[0] = times(cx, call->output_grads[0], scaled(cx, bell, M_2_SQRTPI));
}

tn_tensor *op_erf(tn_context *cx, tn_tensor *input) {
  return record(cx, apply(cx, KERNEL_ERF, input),
                &(derivative){erf_backward, TENSORS(input), .saved = TENSORS(input)});
}
