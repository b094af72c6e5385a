#include "ops/op.h"
#include "ops/positions.h"

/* An end of a range, as the dtype holds it if that is an integer. */
static double end_point(tn_context *cx, tn_tensor *point, const char *name, tn_dtype dtype) {
  if (!require_ndim(cx, point, name, 0, 0)) return 0;
  element value = {.f64 = tn_item_f64(cx, point)};
  require_fits(cx, value, TN_FLOAT64, dtype);
  return is_floating(dtype) ? value.f64 : trunc(value.f64);
}

/* In the device's widest float. Each half counts from its own end, so both ends are exact. */
static tn_tensor *evenly_spaced(tn_context *cx, tn_tensor *start, tn_tensor *end, int64_t steps,
                                tn_dtype dtype, struct device *device) {
  double first = end_point(cx, start, "start", dtype), last = end_point(cx, end, "end", dtype);
  if (!require_at_least(cx, steps, 0, "steps")) return NULL;
  if (dtype == TN_BOOL && steps > 1) return fail(cx, TN_ERROR_DTYPE, "a range cannot be bool");
  tn_dtype wide = widest_float(device);
  if (steps <= 1) return tensor_fill(cx, tensor_new(cx, device, wide, INTS(steps)), first);
  double step = (last - first) / (double)(steps - 1);
  int64_t half = steps / 2, rest = steps - half;
  tn_tensor *after = tensor_as(cx, integer_range(cx, device, half, 0, 1), wide);
  tn_tensor *before = tensor_as(cx, integer_range(cx, device, rest, 1 - rest, 1), wide);
  return tn_cat(cx,
                TN_TENSORS(shifted(cx, scaled(cx, after, step), first),
                           shifted(cx, scaled(cx, before, step), last)),
                0);
}

tn_tensor *op_linspace(tn_context *cx, tn_tensor *start, tn_tensor *end, int64_t steps,
                       tn_dtype dtype, struct device *device) {
  dtype = dtype_or(dtype, TN_FLOAT32);
  device = device_or_default(cx, device);
  return tensor_as(cx, evenly_spaced(cx, start, end, steps, dtype, device), dtype);
}

tn_tensor *op_logspace(tn_context *cx, tn_tensor *start, tn_tensor *end, int64_t steps, double base,
                       tn_dtype dtype, struct device *device) {
  dtype = dtype_or(dtype, TN_FLOAT32);
  device = device_or_default(cx, device);
  tn_tensor *exponents =
      evenly_spaced(cx, start, end, steps, steps > 1 ? dtype : TN_FLOAT64, device);
  return tensor_as(cx, tn_pow(cx, real(cx, base), exponents), dtype);
}

tn_tensor *op_eye(tn_context *cx, int64_t n, const int64_t *m, tn_dtype dtype,
                  struct device *device) {
  tn_tensor *result = op_zeros(cx, INTS(n, m ? *m : n), dtype, device);
  tensor_fill(cx, tn_diagonal(cx, result, 0, 0, 1), 1);
  return result;
}

static int64_t clamped(int64_t value, int64_t lowest, int64_t highest) {
  if (value < lowest) return lowest;
  return value < highest ? value : highest;
}

/* It visits only the rows that the triangle reaches, and never the matrix's other elements. */
static tn_tensor *triangle_indices(tn_context *cx, int64_t rows, int64_t columns, int64_t offset,
                                   bool upper, tn_dtype dtype, struct device *device) {
  device = device_or_default(cx, device);
  dtype = dtype_or(dtype, TN_INT64);
  if (!require_valid_shape(cx, INTS(rows, columns))) return NULL;
  if (dtype != TN_INT64 && dtype != TN_INT32)
    return fail(cx, TN_ERROR_DTYPE, "dtype must be int64 or int32, not %s", tn_dtype_name(dtype));
  offset = clamped(offset, -rows, columns);
  int64_t top = upper ? 0 : clamped(-offset, 0, rows);
  int64_t bottom = upper ? clamped(columns - offset, 0, rows) : rows;
  tn_tensor *row = integer_range(cx, device, columns > 0 ? bottom - top : 0, top, 1);
  tn_tensor *crossing = plus(cx, row, whole(cx, offset)), *width = whole(cx, columns);
  tn_tensor *ends = upper ? width : tn_minimum(cx, plus(cx, crossing, whole(cx, 1)), width);
  tn_tensor *counts = upper ? minus(cx, width, tn_maximum(cx, crossing, whole(cx, 0))) : ends;
  /* An element's column is its place in the result plus a shift that its row settles. */
  tn_tensor *shifts = minus(cx, ends, tn_cumsum(cx, counts, 0, TN_INT64));
  tn_tensor *result = tn_repeat_interleave(cx, tn_stack(cx, TN_TENSORS(row, shifts), 0), counts,
                                           TN_SOME_INT(1), NULL);
  tn_add_(cx, tn_select(cx, result, 0, 1), integer_range(cx, device, tn_size(cx, result, 1), 0, 1),
          NULL);
  return tensor_as(cx, result, dtype);
}

tn_tensor *op_tril_indices(tn_context *cx, int64_t row, int64_t col, int64_t offset, tn_dtype dtype,
                           struct device *device) {
  return triangle_indices(cx, row, col, offset, false, dtype, device);
}

tn_tensor *op_triu_indices(tn_context *cx, int64_t row, int64_t col, int64_t offset, tn_dtype dtype,
                           struct device *device) {
  return triangle_indices(cx, row, col, offset, true, dtype, device);
}

tn_tensor *op_scalar_tensor(tn_context *cx, tn_tensor *s, tn_dtype dtype, struct device *device) {
  return op_full(cx, NO_INTS, s, dtype_or(dtype, TN_FLOAT32), device);
}
