/* The steps from which the normalisations are composed. */
#ifndef TENON_OPS_NORMALIZATION_H
#define TENON_OPS_NORMALIZATION_H

#include "ops/op.h"

/* The mean and the biased variance over some dimensions, which are kept, and x less that mean. */
struct moments {
  tn_tensor *mean, *variance, *centered;
};
struct moments moments_of(tn_context *cx, tn_tensor *x, int_list dims);

/* 1 / sqrt(variance + eps). */
static inline tn_tensor *inverse_deviation(tn_context *cx, tn_tensor *variance, double eps) {
  return tn_rsqrt(cx, shifted(cx, variance, eps));
}

/* x * weight + bias, either of which may be NULL. */
tn_tensor *affine(tn_context *cx, tn_tensor *x, tn_tensor *weight, tn_tensor *bias);

/* One value for each channel, shaped to broadcast over [batch, channels, ...] of `ndim` dimensions.
 * NULL passes through. */
tn_tensor *along_channels(tn_context *cx, tn_tensor *values, int64_t ndim);

#endif
