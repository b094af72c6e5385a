#include "ops/op.h"

static tn_tensor *recorded_copy(tn_context *cx, tn_tensor *copy, tn_tensor *input) {
  return record(cx, copy, &(derivative){identity_backward, TENSORS(input)});
}

tn_tensor *op_clone(tn_context *cx, tn_tensor *input, tn_memory_format memory_format) {
  return recorded_copy(cx, tensor_clone(cx, input, input->device, input->dtype, memory_format),
                       input);
}

tn_tensor *op_contiguous(tn_context *cx, tn_tensor *input, tn_memory_format memory_format) {
  if (is_in_format(input, memory_format)) return input;
  if (memory_format != TN_PRESERVE_FORMAT) return op_clone(cx, input, memory_format);
  return fail(cx, TN_ERROR_ARGUMENT, "it needs a memory format other than preserve_format");
}

tn_tensor *op_to(tn_context *cx, tn_tensor *input, struct device *device, tn_dtype dtype,
                 bool non_blocking, bool copy, tn_memory_format memory_format) {
  if (!device) device = input->device;
  dtype = dtype_or(dtype, input->dtype);
  bool suits = device == input->device && dtype == input->dtype &&
               (memory_format == TN_PRESERVE_FORMAT || memory_format == suggested_format(input));
  if (suits && !copy) return input;
  tn_tensor *result = non_blocking
                          ? tensor_clone_non_blocking(cx, input, device, dtype, memory_format)
                          : tensor_clone(cx, input, device, dtype, memory_format);
  return recorded_copy(cx, result, input);
}

tn_tensor *op_detach(tn_context *cx, tn_tensor *input) {
  return tensor_detached(cx, input);
}

void op_copy_(tn_context *cx, tn_tensor *input, tn_tensor *src, bool non_blocking) {
  if (!broadcasts_to(shape_of(src), shape_of(input))) {
    store_error(cx, TN_ERROR_SHAPE, "src has the shape %s, which does not broadcast to %s",
                SHAPE_TEXT(src), SHAPE_TEXT(input));
  }
  if (!begin_write(cx, input)) return;
  (non_blocking ? tensor_copy_non_blocking : tensor_copy)(cx, input, src);
  record_overwrite(cx, input, src);
}

void op_fill_(tn_context *cx, tn_tensor *input, tn_tensor *value) {
  if (require_fill_value(cx, value, input->dtype) && begin_write(cx, input))
    overwrite(cx, input, value);
}

void op_zero_(tn_context *cx, tn_tensor *input) {
  if (begin_write(cx, input)) overwrite(cx, input, whole(cx, 0));
}
