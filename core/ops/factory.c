#include "ops/op.h"
#include "ops/positions.h"

tn_tensor *op_empty(tn_context *cx, int_list size, tn_dtype dtype, struct device *device,
                    tn_memory_format memory_format) {
  return tensor_new_in_format(cx, device_or_default(cx, device), dtype_or(dtype, TN_FLOAT32), size,
                              memory_format);
}

tn_tensor *op_empty_strided(tn_context *cx, int_list size, int_list stride, tn_dtype dtype,
                            struct device *device) {
  return tensor_new_strided(cx, device_or_default(cx, device), dtype_or(dtype, TN_FLOAT32), size,
                            stride);
}

static tn_tensor *filled(tn_context *cx, tn_tensor *tensor, tn_tensor *value) {
  return tensor && require_fill_value(cx, value, tensor->dtype) ? tensor_copy(cx, tensor, value)
                                                                : NULL;
}

tn_tensor *op_zeros(tn_context *cx, int_list size, tn_dtype dtype, struct device *device) {
  return tensor_fill(cx, op_empty(cx, size, dtype, device, TN_CONTIGUOUS_FORMAT), 0);
}

tn_tensor *op_ones(tn_context *cx, int_list size, tn_dtype dtype, struct device *device) {
  return tensor_fill(cx, op_empty(cx, size, dtype, device, TN_CONTIGUOUS_FORMAT), 1);
}

tn_tensor *op_full(tn_context *cx, int_list size, tn_tensor *fill_value, tn_dtype dtype,
                   struct device *device) {
  dtype = dtype_or(dtype, result_type(TENSORS(fill_value)));
  return filled(cx, op_empty(cx, size, dtype, device, TN_CONTIGUOUS_FORMAT), fill_value);
}

tn_tensor *op_empty_like(tn_context *cx, tn_tensor *input, tn_dtype dtype, struct device *device,
                         tn_memory_format memory_format) {
  dim_array strides = strides_in_format(cx, input, memory_format);
  return tensor_new_strided(cx, device ? device : input->device, dtype_or(dtype, input->dtype),
                            shape_of(input), LIST(strides));
}

tn_tensor *op_zeros_like(tn_context *cx, tn_tensor *input, tn_dtype dtype, struct device *device,
                         tn_memory_format memory_format) {
  return tensor_fill(cx, op_empty_like(cx, input, dtype, device, memory_format), 0);
}

tn_tensor *op_ones_like(tn_context *cx, tn_tensor *input, tn_dtype dtype, struct device *device,
                        tn_memory_format memory_format) {
  return tensor_fill(cx, op_empty_like(cx, input, dtype, device, memory_format), 1);
}

tn_tensor *op_full_like(tn_context *cx, tn_tensor *input, tn_tensor *fill_value, tn_dtype dtype,
                        struct device *device, tn_memory_format memory_format) {
  return filled(cx, op_empty_like(cx, input, dtype, device, memory_format), fill_value);
}

/* Exact over the whole range of int64, where a difference of doubles would not be. */
static int64_t integer_steps(int64_t start, int64_t end, int64_t step) {
  uint64_t distance = step > 0 ? (uint64_t)end - (uint64_t)start : (uint64_t)start - (uint64_t)end;
  uint64_t stride = step > 0 ? (uint64_t)step : -(uint64_t)step;
  uint64_t count = distance / stride + (distance % stride != 0);
  return count > INT64_MAX ? INT64_MAX : (int64_t)count;
}

tn_tensor *op_arange(tn_context *cx, tn_tensor *start, tn_tensor *end, tn_tensor *step,
                     tn_dtype dtype, struct device *device) {
  double first = scalar_f64(start), last = scalar_f64(end), stride = scalar_f64(step);
  bool is_real = is_floating(result_type(TENSORS(start, end, step)));
  bool rises = is_real ? last > first : scalar_i64(end) > scalar_i64(start);
  bool falls = is_real ? last < first : scalar_i64(end) < scalar_i64(start);
  if (!isfinite(first) || !isfinite(last) || !(stride > 0 ? !falls : stride < 0 && !rises)) {
    return fail(cx, TN_ERROR_ARGUMENT, "steps of %g do not lead from %g to %g", stride, first,
                last);
  }
  dtype = dtype_or(dtype, is_real ? TN_FLOAT32 : TN_INT64);
  if (dtype == TN_BOOL) return fail(cx, TN_ERROR_DTYPE, "a range cannot be bool");
  device = device_or_default(cx, device);
  int64_t count = (int64_t)fmin(ceil((last - first) / stride), 0x1p62);
  if (!is_real || is_integer(dtype)) {
    /* As in PyTorch, an integer dtype truncates start and step, and only int64 counts by them. */
    int64_t whole_start = scalar_i64(start), whole_step = scalar_i64(step);
    if (whole_step == 0) {
      return fail(cx, TN_ERROR_ARGUMENT, "a step of %g is 0 as %s", stride, tn_dtype_name(dtype));
    }
    if (!is_real || dtype == TN_INT64)
      count = integer_steps(whole_start, scalar_i64(end), whole_step);
    return tensor_as(cx, integer_range(cx, device, count, whole_start, whole_step), dtype);
  }
  tn_tensor *steps = integer_range(cx, device, count, 0, 1);
  if (!steps) return NULL;
  return tensor_as(
      cx, shifted(cx, scaled(cx, tensor_as(cx, steps, widest_float(device)), stride), first),
      dtype);
}
