#include "ops/op.h"

/* Zeros and 1 / (1 - p), drawn for each position among the first `dim_count` dimensions. */
static tn_tensor *dropout_factors(tn_context *cx, const tn_tensor *input, int64_t dim_count,
                                  double p) {
  if (!require_floating(cx, input, "input") ||
      !require_ndim(cx, input, "input", dim_count, TN_MAX_DIMS))
    return NULL;
  dim_array shape = copy_dims(cx, shape_of(input));
  for (int64_t d = dim_count; d < shape.count; d++) shape.at[d] = 1;
  return tn_dropout(cx, tn_ones(cx, ITEMS(shape), wide_dtype(input->dtype), input->device->name), p,
                    true);
}

static tn_tensor *drop(tn_context *cx, tn_tensor *input, int64_t dim_count, double p,
                       bool training) {
  if (!require_between(cx, p, 0, 1, "p") || !training || p == 0) return input;
  return cast(cx, times(cx, widened(cx, input), dropout_factors(cx, input, dim_count, p)),
              input->dtype);
}

static tn_tensor *drop_to_selu_limit(tn_context *cx, tn_tensor *input, int64_t dim_count, double p,
                                     bool training) {
  if (!require_between(cx, p, 0, 1, "p") || !training || p == 0) return input;
  if (p == 1) return drop(cx, input, dim_count, p, training);
  const double limit = -1.7580993408473766; /* of SELU at -infinity */
  tn_tensor *kept = tn_ne(cx, dropout_factors(cx, input, dim_count, p), whole(cx, 0));
  tn_tensor *x = tn_where(cx, kept, widened(cx, input), real(cx, limit));
  double mean = limit * p, variance = (1 - p) * (1 + limit * limit * p);
  return cast(cx, scaled(cx, shifted(cx, x, -mean), 1 / sqrt(variance)), input->dtype);
}

tn_tensor *op_dropout1d(tn_context *cx, tn_tensor *input, double p, bool training) {
  return require_ndim(cx, input, "input", 2, 3) ? drop(cx, input, input->ndim - 1, p, training)
                                                : NULL;
}

tn_tensor *op_dropout2d(tn_context *cx, tn_tensor *input, double p, bool training) {
  return drop(cx, input, 2, p, training);
}

tn_tensor *op_dropout3d(tn_context *cx, tn_tensor *input, double p, bool training) {
  return drop(cx, input, input->ndim == 5 ? 2 : 1, p, training);
}

tn_tensor *op_alpha_dropout(tn_context *cx, tn_tensor *input, double p, bool training) {
  return drop_to_selu_limit(cx, input, input->ndim, p, training);
}

tn_tensor *op_feature_alpha_dropout(tn_context *cx, tn_tensor *input, double p, bool training) {
  return drop_to_selu_limit(cx, input, 2, p, training);
}
