/* Reading and writing the elements that tensors of positions pick out. */
#ifndef TENON_OPS_SELECTION_H
#define TENON_OPS_SELECTION_H

#include "tensor/tensor.h"

/* The dimensions from `start` up to `end`, taken as one in row-major order. There may be none. */
struct dim_range {
  int64_t start, end;
};

/* A tensor of checked int64 positions for each of some ranges, which come in order. The positions
 * broadcast together, and in what is selected their shape stands for the ranges: in their place if
 * they touch, and otherwise first. */
struct selection {
  int64_t count;
  struct dim_range ranges[TN_MAX_DIMS];
  tn_tensor *positions[TN_MAX_DIMS];
};

/* Row-major positions in the whole of a tensor. */
static inline struct selection flat_selection(const tn_tensor *tensor, tn_tensor *positions) {
  return (struct selection){1, {{0, shape_of(tensor).count}}, {positions}};
}

/* A recorded copy of what is selected. */
tn_tensor *read_selection(tn_context *cx, tn_tensor *input, const struct selection *selection);

/* Broadcasts a tensor or scalar to what is selected, puts or adds it there, records that, and
 * returns `target`, which is new or has passed begin_write. */
tn_tensor *write_selection(tn_context *cx, tn_tensor *target, const struct selection *selection,
                           tn_tensor *values, bool accumulate);

#endif
