#include "ops/op.h"

tn_tensor *op_new_empty(tn_context *cx, tn_tensor *input, int_list size, tn_dtype dtype,
                        struct device *device) {
  return tensor_new(cx, device ? device : input->device, dtype_or(dtype, input->dtype), size);
}

tn_tensor *op_new_empty_strided(tn_context *cx, tn_tensor *input, int_list size, int_list stride,
                                tn_dtype dtype, struct device *device) {
  return tensor_new_strided(cx, device ? device : input->device, dtype_or(dtype, input->dtype),
                            size, stride);
}

tn_tensor *op_new_zeros(tn_context *cx, tn_tensor *input, int_list size, tn_dtype dtype,
                        struct device *device) {
  return tensor_fill(cx, op_new_empty(cx, input, size, dtype, device), 0);
}

tn_tensor *op_new_ones(tn_context *cx, tn_tensor *input, int_list size, tn_dtype dtype,
                       struct device *device) {
  return tensor_fill(cx, op_new_empty(cx, input, size, dtype, device), 1);
}

tn_tensor *op_new_full(tn_context *cx, tn_tensor *input, int_list size, tn_tensor *fill_value,
                       tn_dtype dtype, struct device *device) {
  return op_full(cx, size, fill_value, dtype_or(dtype, input->dtype),
                 device ? device : input->device);
}

tn_tensor *op_type_as(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return op_to(cx, input, other->device, other->dtype, false, false, TN_PRESERVE_FORMAT);
}
