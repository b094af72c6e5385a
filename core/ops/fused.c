#include "ops/fused.h"

const tn_operand *describe_reshaped(struct reshaped_operand *reshaped, const tn_tensor *tensor,
                                    tn_memory_format format, int_list shape) {
  if (!describe_operand(&reshaped->operand, tensor)) return NULL;
  dim_array strides =
      format == TN_CONTIGUOUS_FORMAT ? dense_strides(shape, NULL) : channels_last_strides(shape);
  for (int64_t d = 0; d < shape.count; d++) {
    reshaped->shape[d] = shape.at[d];
    reshaped->strides[d] = strides.at[d];
  }
  tn_operand *seen = &reshaped->operand.seen;
  seen->ndim = (int32_t)shape.count;
  seen->shape = reshaped->shape;
  seen->strides = reshaped->strides;
  return seen;
}

tn_tensor *wide_operand(tn_context *cx, tn_tensor *tensor) {
  if (!tensor) return NULL;
  return tensor_converted(cx, tensor, tensor->device, wide_dtype(tensor->dtype),
                          TN_CONTIGUOUS_FORMAT);
}

tn_tensor *new_wide_gradient(tn_context *cx, const grad_call *call, int64_t index) {
  if (!call->wanted[index]) return NULL;
  const struct node_input *input = &call->node->inputs[index];
  return tensor_new(cx, input->device, wide_dtype(input->dtype), input->shape);
}

bool require_parameter(tn_context *cx, const tn_tensor *parameter, const char *name,
                       const tn_tensor *input, int_list shape) {
  if (!parameter) return !failed(cx);
  if (!require_shape(cx, parameter, name, shape)) return false;
  return parameter->dtype == wide_dtype(input->dtype)
             ? require_same_device(cx, input, "input", parameter, name)
             : require_alike(cx, input, "input", parameter, name);
}
