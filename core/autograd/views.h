/* How autograd follows views.
 *
 * A view starts with a node of its own, like any result. When it, its base or another view of that
 * base is written in place, the write is recorded on the base, and each view then derives its
 * gradient from the base's by its strides alone. */
#ifndef TENON_AUTOGRAD_VIEWS_H
#define TENON_AUTOGRAD_VIEWS_H

#include "autograd/record.h"

/* A base that has moved to other memory has no views any more. */
static inline bool is_view(const tn_tensor *tensor) {
  return tensor->base && tensor->base->storage == tensor->storage;
}

/* A view of `input`, with a layout that fits its storage. The op goes on to record it. */
tn_tensor *view_new(tn_context *cx, tn_tensor *input, int_list shape, const int64_t *strides,
                    int64_t offset);

/* Records a view by its strides alone, which suits any view but is slower than its own formula. */
tn_tensor *record_strided_view(tn_context *cx, tn_tensor *view, tn_tensor *input);

/* The same for a view that picks elements by position, so that two which share memory keep their
 * own gradients. `strides` and `offset` are those that it would have if `input` were row-major. */
tn_tensor *record_positional_view(tn_context *cx, tn_tensor *view, tn_tensor *input,
                                  dim_array strides, int64_t offset);

/* Gives a view the edge that its base's present one implies. A read claim is enough. */
void refresh_view(tn_context *cx, tn_tensor *view);

/* Records that the tensor's elements now come from `value`; for a view, on its base. */
void record_write(tn_context *cx, tn_tensor *tensor, struct edge value);

#endif
