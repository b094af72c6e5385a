/* How a tensor lies in memory. */
#ifndef TENON_TENSOR_LAYOUT_H
#define TENON_TENSOR_LAYOUT_H

#include "tensor/tensor.h"

/* Orders the dimensions of `shape` from the outermost in memory to the innermost. The first of the
 * stride arrays that tells two dimensions apart decides between them; zero strides tell nothing. */
dim_array order_in_memory(int_list shape, const int64_t *const *strides, int count);

/* The tensor's own strides if it is dense, and otherwise dense ones in the same order. */
dim_array strides_like(const tn_tensor *tensor);

/* The dense strides of a copy of the tensor in this format. */
dim_array strides_in_format(tn_context *cx, const tn_tensor *tensor, tn_memory_format format);

/* Whether the elements fill a span of memory, in any order, each at a place of its own. */
bool is_dense(const tn_tensor *tensor);

/* Whether two elements may share a place. It errs toward yes only for interleaved strides. */
bool may_overlap_itself(int_list shape, const int64_t *strides);

/* Whether two tensors may share memory. */
bool may_share_memory(const tn_tensor *a, const tn_tensor *b);

/* Whether the tensor has these strides wherever they matter. */
bool has_strides(const tn_tensor *tensor, const int64_t *strides);

bool is_in_format(const tn_tensor *tensor, tn_memory_format format);

/* The format that the strides suggest, which a result computed from the tensor should have. */
tn_memory_format suggested_format(const tn_tensor *tensor);

/* Finds strides that show the tensor's elements, in their order, under a shape with equally many;
 * false if there are none. */
bool strides_for_view(const tn_tensor *tensor, int_list shape, int64_t *strides);

/* The shapes and strides of a kernel's operands, with the dimensions in one order. */
enum { MOST_OPERANDS = 4 };
struct iteration {
  int count;
  int64_t ndim;
  int64_t shape[TN_MAX_DIMS];
  int64_t strides[MOST_OPERANDS][TN_MAX_DIMS];
};

/* Sorts the dimensions by the first operand's strides, drops those of extent 1 and merges those
 * that every operand can step through as one. At least one dimension is left. */
void simplify(struct iteration *iteration);

#endif
