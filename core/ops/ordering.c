#include "ops/gather.h"
#include "ops/op.h"
#include "ops/reduction.h"

/* The position of the extreme along a wrapped dimension. */
static tn_tensor *position(tn_context *cx, kernel_id kernel, tn_tensor *input, int64_t dim,
                           bool keepdim) {
  if (failed(cx)) return NULL;
  if (extent_of(input, dim) == 0) {
    return fail(cx, TN_ERROR_SHAPE, "it cannot reduce an empty dimension of the shape %s",
                SHAPE_TEXT(input));
  }
  dim_array shape = reduced_shape(shape_of(input), (struct reduction){1U << dim, keepdim});
  tn_tensor *indices = tensor_new(cx, input->device, TN_INT64, LIST(shape));
  tn_tensor *lanes = tensor_lanes(cx, input, dim);
  if (!lanes) return NULL;
  tn_tensor *places = tensor_reshaped(cx, indices, INTS(lanes->shape[0], 1, lanes->shape[2]));
  launch(cx, kernel, &(tn_arg_reduce_args){OPERAND(places), OPERAND(lanes)});
  return indices;
}

static tn_tensor *arg_extreme(tn_context *cx, kernel_id kernel, tn_tensor *input,
                              const int64_t *dim, bool keepdim) {
  if (!require_not_bool(cx, input, "input")) return NULL;
  if (dim) return position(cx, kernel, input, wrap_dim(cx, *dim, input->ndim), keepdim);
  dim_array shape = reduced_shape(shape_of(input), (struct reduction){UINT32_MAX, keepdim});
  tn_tensor *flat = tensor_reshaped(cx, input, INTS(input->numel));
  return tensor_reshaped(cx, position(cx, kernel, flat, 0, false), LIST(shape));
}

tn_tensor *op_argmax(tn_context *cx, tn_tensor *input, const int64_t *dim, bool keepdim) {
  return arg_extreme(cx, KERNEL_ARGMAX, input, dim, keepdim);
}

tn_tensor *op_argmin(tn_context *cx, tn_tensor *input, const int64_t *dim, bool keepdim) {
  return arg_extreme(cx, KERNEL_ARGMIN, input, dim, keepdim);
}

/* The extreme values; their positions go to `*indices`. */
static tn_tensor *extreme_along(tn_context *cx, kernel_id kernel, tn_tensor *input, int64_t dim,
                                bool keepdim, tn_tensor **indices) {
  dim = wrap_dim(cx, dim, input->ndim);
  *indices = position(cx, kernel, input, dim, true);
  tn_tensor *values = tn_gather(cx, input, dim, *indices);
  if (keepdim) return values;
  *indices = tn_squeeze(cx, *indices, &dim, 1);
  return tn_squeeze(cx, values, &dim, 1);
}

max_dim_result op_max_dim(tn_context *cx, tn_tensor *input, int64_t dim, bool keepdim) {
  max_dim_result result;
  result.values = extreme_along(cx, KERNEL_ARGMAX, input, dim, keepdim, &result.indices);
  return result;
}

min_dim_result op_min_dim(tn_context *cx, tn_tensor *input, int64_t dim, bool keepdim) {
  min_dim_result result;
  result.values = extreme_along(cx, KERNEL_ARGMIN, input, dim, keepdim, &result.indices);
  return result;
}

sort_result op_sort(tn_context *cx, tn_tensor *input, int64_t dim, bool descending, bool stable) {
  (void)stable;
  dim = wrap_dim(cx, dim, input->ndim);
  tn_tensor *values = tensor_new(cx, input->device, input->dtype, shape_of(input));
  tn_tensor *indices = tensor_new(cx, input->device, TN_INT64, shape_of(input));
  launch(cx, KERNEL_SORT,
         &(tn_sort_args){OPERAND(tensor_lanes(cx, values, dim)),
                         OPERAND(tensor_lanes(cx, indices, dim)),
                         OPERAND(tensor_lanes(cx, input, dim)), descending});
  return (sort_result){record_gather(cx, values, input, dim, indices), indices};
}
