#include "ops/op.h"

static tn_tensor *scan(tn_context *cx, kernel_id kernel, tn_tensor *input, int64_t dim,
                       tn_dtype dtype) {
  dtype = dtype_or(dtype, is_floating(input->dtype) ? input->dtype : TN_INT64);
  tn_dtype running = is_floating(dtype) ? dtype : TN_INT64;
  tn_tensor *lanes = tensor_lanes(cx, tensor_as(cx, tensor_as(cx, input, dtype), running), dim);
  tn_tensor *output = tensor_new(cx, input->device, running, shape_of(input));
  launch(cx, kernel, &(tn_scan_args){OPERAND(tensor_lanes(cx, output, dim)), OPERAND(lanes)});
  return tensor_as(cx, output, dtype);
}

static tn_tensor *reversed(tn_context *cx, tn_tensor *input, int64_t dim) {
  if (failed(cx)) return NULL;
  tn_tensor *last = whole(cx, extent_of(input, dim) - 1), *back = whole(cx, -1);
  return tn_index_select(cx, input, dim,
                         tn_arange(cx, last, back, back, TN_INT64, input->device->name));
}

static void cumsum_backward(tn_context *cx, const grad_call *call) {
  int64_t dim = *(const int64_t *)call->attributes;
  tn_tensor *sums = tn_cumsum(cx, reversed(cx, call->output_grads[0], dim), dim, TN_DTYPE_DEFAULT);
  call->input_grads[0] = reversed(cx, sums, dim);
}

tn_tensor *op_cumsum(tn_context *cx, tn_tensor *input, int64_t dim, tn_dtype dtype) {
  dim = wrap_dim(cx, dim, input->ndim);
  return record(cx, scan(cx, KERNEL_CUMSUM, input, dim, dtype),
                &(derivative){cumsum_backward, TENSORS(input), .attributes = ATTRIBUTES(dim)});
}
