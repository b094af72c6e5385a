/* What the losses share. They compute in the wide dtype, and round once at the end. */
#ifndef TENON_OPS_LOSS_H
#define TENON_OPS_LOSS_H

#include "ops/op.h"

static inline tn_tensor *total(tn_context *cx, tn_tensor *x) {
  return tn_sum(cx, x, TN_NONE, false, TN_DTYPE_DEFAULT);
}

/* x times a weight, which may be NULL. */
static inline tn_tensor *weighted(tn_context *cx, tn_tensor *x, tn_tensor *weight) {
  return weight ? times(cx, x, weight) : x;
}

/* x, but no less than `lowest`. The floor only guards a division, so the gradient ignores it. */
static inline tn_tensor *guarded(tn_context *cx, tn_tensor *x, double lowest) {
  tn_tensor *raised = tn_maximum(cx, tensor_detached(cx, x), real(cx, lowest));
  return record(cx, raised, &(derivative){identity_backward, TENSORS(x)});
}

/* The losses themselves, their mean or their sum, as `dtype`. */
static inline tn_tensor *reduced(tn_context *cx, tn_tensor *losses, tn_reduction reduction,
                                 tn_dtype dtype) {
  if (reduction == TN_REDUCTION_MEAN)
    losses = tn_mean(cx, losses, TN_NONE, false, TN_DTYPE_DEFAULT);
  if (reduction == TN_REDUCTION_SUM) losses = total(cx, losses);
  return cast(cx, losses, dtype);
}

#endif
