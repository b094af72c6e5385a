/* What the subscript shares with the ops that take tensors of indices. */
#ifndef TENON_OPS_INDEXING_H
#define TENON_OPS_INDEXING_H

#include "tensor/tensor.h"

/* As an index, a uint8 tensor is a mask, by PyTorch's old rule. */
static inline bool is_mask(const tn_tensor *index) {
  return index->dtype == TN_BOOL || index->dtype == TN_UINT8;
}

/* How many dimensions an index stands for; NULL stands for a whole one. */
static inline int64_t dims_indexed_by(const tn_tensor *index) {
  return index && is_mask(index) ? index->ndim : 1;
}

/* Whether a tensor has that many dimensions to index. */
bool require_dims_to_index(tn_context *cx, const tn_tensor *input, int64_t count);

#endif
