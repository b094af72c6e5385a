/* What the ops that write whole slices share. */
#ifndef TENON_OPS_SLICE_UPDATE_H
#define TENON_OPS_SLICE_UPDATE_H

#include "tensor/tensor.h"

/* Whether `source` has a slice for each index, shaped as input's are along a wrapped dimension. */
bool require_slices(tn_context *cx, const tn_tensor *input, int64_t dim, const tn_tensor *index,
                    const tn_tensor *source);

#endif
