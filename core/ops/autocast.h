/* Converting an op's arguments under autocast. */
#ifndef TENON_OPS_AUTOCAST_H
#define TENON_OPS_AUTOCAST_H

#include <tenon/autocast.h>

#include "tensor/tensor.h"

/* Whether the op that has just begun converts. One inside another takes what it is given. */
static inline bool autocasting(const tn_context *cx) {
  return cx->modes.autocast.dtype != TN_DTYPE_DEFAULT && cx->position.op_depth == 1 && !failed(cx);
}

/* What to convert a call's checked tensors to; TN_DTYPE_DEFAULT to leave them. */
tn_dtype autocast_dtype(const tn_context *cx, tn_cast_rule on_cpu, tn_cast_rule on_gpu,
                        tensor_list tensors, tensor_list more);

/* The tensor converted, or as it is if it is None, a scalar, float64 or not floating-point. */
tn_tensor *autocast(tn_context *cx, tn_tensor *tensor, tn_dtype dtype);
tn_tensor *const *autocast_each(tn_context *cx, tensor_list tensors, tn_dtype dtype);

#endif
