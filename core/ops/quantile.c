#include <float.h>

#include "ops/pointwise.h"
#include "ops/reduction.h"

static bool require_quantiles(tn_context *cx, const tn_tensor *input, tn_tensor *q) {
  if (input->dtype != TN_FLOAT32 && input->dtype != TN_FLOAT64) {
    return refuse(cx, TN_ERROR_DTYPE, "input must be float32 or float64, but is %s",
                  DTYPE_TEXT(input));
  }
  if (!require_elements(cx, input, (struct reduction){UINT32_MAX})) return false;
  if (is_scalar(q)) return require_between(cx, scalar_f64(q), 0, 1, "q");
  if (!require_ndim(cx, q, "q", 0, 1) || !require_alike(cx, input, "input", q, "q")) return false;
  require_all(cx, tn_eq(cx, q, tn_clamp(cx, q, whole(cx, 0), whole(cx, 1))), "q must be in [0, 1]");
  return !failed(cx);
}

/* The fractional rank of each share in each row of sorted values, whose NaNs come last. It is in
 * the values' dtype, as PyTorch's is, unless that cannot count so far. */
static tn_tensor *ranks_in(tn_context *cx, tn_tensor *sorted, tn_tensor *q, bool skips_nan) {
  if (failed(cx)) return NULL;
  int64_t length = sorted->shape[sorted->ndim - 1];
  tn_dtype dtype = length > 1 << FLT_MANT_DIG ? TN_FLOAT64 : sorted->dtype;
  tn_tensor *numbers = tn_sum(cx, tn_eq(cx, sorted, sorted), TN_INTS(-1), true, TN_INT64);
  tn_tensor *last = tn_clamp_min(cx, minus(cx, numbers, whole(cx, 1)), whole(cx, 0));
  tn_tensor *ranks = times(cx, working_copy(cx, q, dtype, sorted->device), last);
  if (skips_nan) return ranks;
  return tn_where(cx, tn_lt(cx, numbers, whole(cx, length)), whole(cx, length - 1), ranks);
}

static tn_tensor *at_rank(tn_context *cx, tn_tensor *sorted, tn_tensor *ranks) {
  return tn_gather(cx, sorted, -1, cast(cx, ranks, TN_INT64));
}

static tn_tensor *interpolated(tn_context *cx, tn_tensor *sorted, tn_tensor *ranks,
                               tn_quantile_method method) {
  if (failed(cx)) return NULL;
  if (method == TN_QUANTILE_METHOD_NEAREST) return at_rank(cx, sorted, tn_round(cx, ranks, 0));
  tn_tensor *lower = at_rank(cx, sorted, ranks), *higher = at_rank(cx, sorted, tn_ceil(cx, ranks));
  if (method == TN_QUANTILE_METHOD_LOWER) return lower;
  if (method == TN_QUANTILE_METHOD_HIGHER) return higher;
  tn_tensor *weight = method == TN_QUANTILE_METHOD_MIDPOINT ? real(cx, 0.5) : tn_frac(cx, ranks);
  return tn_lerp(cx, lower, higher, cast(cx, weight, sorted->dtype));
}

static tn_tensor *quantiles(tn_context *cx, tn_tensor *input, tn_tensor *q, const int64_t *dim,
                            bool keepdim, tn_quantile_method method, bool skips_nan) {
  dim_array shape =
      reduced_shape(shape_of(input), reduction_over(cx, input, optional_dim(dim), keepdim));
  if (!require_quantiles(cx, input, q)) return NULL;
  if (q->ndim > 0) insert_dim(cx, &shape, 0, q->numel);
  tn_tensor *rows = dim && input->ndim > 0 ? tn_movedim(cx, input, dim, 1, TN_INTS(-1))
                                           : tn_flatten(cx, input, 0, -1);
  tn_tensor *sorted = NULL;
  tn_sort(cx, rows, -1, false, true, &sorted, NULL);
  tn_tensor *values = interpolated(cx, sorted, ranks_in(cx, sorted, q, skips_nan), method);
  return tn_reshape(cx, tn_movedim(cx, values, TN_INTS(-1), TN_INTS(0)), ITEMS(shape));
}

tn_tensor *op_quantile(tn_context *cx, tn_tensor *input, tn_tensor *q, const int64_t *dim,
                       bool keepdim, tn_quantile_method interpolation) {
  return quantiles(cx, input, q, dim, keepdim, interpolation, false);
}

tn_tensor *op_nanquantile(tn_context *cx, tn_tensor *input, tn_tensor *q, const int64_t *dim,
                          bool keepdim, tn_quantile_method interpolation) {
  return quantiles(cx, input, q, dim, keepdim, interpolation, true);
}
