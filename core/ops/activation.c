#include "ops/op.h"

/* The gradient by an optional kernel, from the incoming one and what was saved; NULL if the formula
 * has to be composed. */
static tn_tensor *fused_gradient(tn_context *cx, kernel_id kernel, tn_tensor *grad,
                                 tn_tensor *kept) {
  return recording(cx) ? NULL : elementwise(cx, kernel, grad->dtype, TENSORS(grad, kept));
}

static void relu_backward(tn_context *cx, const grad_call *call) {
  tn_tensor *grad = call->output_grads[0], *result = saved(cx, call, 0);
  call->input_grads[0] = fused_gradient(cx, KERNEL_RELU_BACKWARD, grad, result);
  if (call->input_grads[0]) return;
  tn_tensor *zero = whole(cx, 0);
  call->input_grads[0] = tn_where(cx, tn_le(cx, result, zero), zero, grad);
}

static tn_tensor *relu_into(tn_context *cx, tn_tensor *target, tn_tensor *input) {
  if (!require_not_bool(cx, input, "input")) return NULL;
  tn_tensor *result = elementwise_into(cx, target, KERNEL_RELU, input->dtype, TENSORS(input));
  if (!result) {
    result =
        elementwise_into(cx, target, KERNEL_MAXIMUM, input->dtype, TENSORS(input, whole(cx, 0)));
  }
  return record(cx, result, &(derivative){relu_backward, TENSORS(input), .saved = TENSORS(result)});
}

tn_tensor *op_relu(tn_context *cx, tn_tensor *input) {
  return relu_into(cx, NULL, input);
}

void op_relu_(tn_context *cx, tn_tensor *input) {
  if (begin_write(cx, input)) relu_into(cx, input, input);
}

static void compose_gelu(tn_context *cx, tn_tensor *const *inputs, const void *attributes,
                         tn_tensor **outputs) {
  tn_tensor *x = widened(cx, inputs[0]), *curve = NULL;
  if (*(const tn_approximation *)attributes == TN_APPROXIMATION_TANH) {
    tn_tensor *cubic = times(cx, x, shifted(cx, scaled(cx, tn_square(cx, x), 0.044715), 1));
    curve = tn_tanh(cx, scaled(cx, cubic, M_2_SQRTPI * M_SQRT1_2));
  } else {
    curve = tn_erf(cx, scaled(cx, x, M_SQRT1_2));
  }
  outputs[0] = cast(cx, times(cx, scaled(cx, x, 0.5), shifted(cx, curve, 1)), inputs[0]->dtype);
}

static void gelu_backward(tn_context *cx, const grad_call *call) {
  bool by_tanh = *(const tn_approximation *)call->attributes == TN_APPROXIMATION_TANH;
  call->input_grads[0] =
      fused_gradient(cx, by_tanh ? KERNEL_GELU_TANH_BACKWARD : KERNEL_GELU_BACKWARD,
                     call->output_grads[0], saved(cx, call, 0));
  if (!call->input_grads[0]) differentiate_composition(cx, call, compose_gelu);
}

tn_tensor *op_gelu(tn_context *cx, tn_tensor *input, tn_approximation approximate) {
  if (!require_floating(cx, input, "input")) return NULL;
  kernel_id kernel = approximate == TN_APPROXIMATION_TANH ? KERNEL_GELU_TANH : KERNEL_GELU;
  tn_tensor *result = elementwise(cx, kernel, input->dtype, TENSORS(input));
  if (!result) return composed(cx, compose_gelu, &input, &approximate);
  return record(cx, result,
                &(derivative){gelu_backward, TENSORS(input), .saved = TENSORS(input),
                              .attributes = ATTRIBUTES(approximate)});
}

static void sigmoid_backward(tn_context *cx, const grad_call *call) {
  tn_tensor *grad = call->output_grads[0], *y = saved(cx, call, 0);
  call->input_grads[0] = fused_gradient(cx, KERNEL_SIGMOID_BACKWARD, grad, y);
  if (call->input_grads[0]) return;
  call->input_grads[0] = times(cx, grad, times(cx, y, minus(cx, whole(cx, 1), y)));
}

tn_tensor *op_sigmoid(tn_context *cx, tn_tensor *input) {
  tn_dtype dtype = float_result_type(TENSORS(input));
  tn_tensor *result = elementwise(cx, KERNEL_SIGMOID, dtype, TENSORS(input));
  if (!result) {
    /* Autograd must not see this: far in the tail it would multiply 0 by infinity. */
    tn_tensor *x = tensor_as(cx, tensor_detached(cx, input), wide_dtype(dtype));
    result = tensor_as(cx, tn_reciprocal(cx, shifted(cx, tn_exp(cx, tn_neg(cx, x)), 1)), dtype);
  }
  return record(cx, result,
                &(derivative){sigmoid_backward, TENSORS(input), .saved = TENSORS(result)});
}

static void tanh_backward(tn_context *cx, const grad_call *call) {
  tn_tensor *grad = call->output_grads[0], *y = saved(cx, call, 0);
  call->input_grads[0] = fused_gradient(cx, KERNEL_TANH_BACKWARD, grad, y);
  if (call->input_grads[0]) return;
  call->input_grads[0] = times(cx, grad, minus(cx, whole(cx, 1), tn_square(cx, widened(cx, y))));
}

tn_tensor *op_tanh(tn_context *cx, tn_tensor *input) {
  tn_tensor *result =
      elementwise(cx, KERNEL_TANH, float_result_type(TENSORS(input)), TENSORS(input));
  return record(cx, result, &(derivative){tanh_backward, TENSORS(input), .saved = TENSORS(result)});
}
