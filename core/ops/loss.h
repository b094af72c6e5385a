/* What the losses share. They compute in the wide dtype, and round once at the end. */
#ifndef TENON_OPS_LOSS_H
#define TENON_OPS_LOSS_H

#include "ops/op.h"

/* The losses themselves, their mean or their sum, as `dtype`. */
static inline tn_tensor *reduced(tn_context *cx, tn_tensor *losses, tn_reduction reduction,
                                 tn_dtype dtype) {
  if (reduction == TN_REDUCTION_MEAN)
    losses = tn_mean(cx, losses, TN_NONE, false, TN_DTYPE_DEFAULT);
  if (reduction == TN_REDUCTION_SUM) losses = tn_sum(cx, losses, TN_NONE, false, TN_DTYPE_DEFAULT);
  return cast(cx, losses, dtype);
}

#endif
