/* Gathering and scattering, for the ops that are built on them. Each `dim` is wrapped. */
#ifndef TENON_OPS_GATHER_H
#define TENON_OPS_GATHER_H

#include "tensor/tensor.h"

/* Records that `values` is what gather(input, dim, index) gives, and returns it. */
tn_tensor *record_gather(tn_context *cx, tn_tensor *values, tn_tensor *input, int64_t dim,
                         tn_tensor *index);

/* Checks the operands and runs a `scatter` kernel on `target`, unrecorded; returns `target`. */
tn_tensor *scatter_into(tn_context *cx, kernel_id kernel, tn_tensor *target, int64_t dim,
                        tn_tensor *index, tn_tensor *source);

/* Recorded scatter and scatter_add in place: on a new tensor that nobody else has seen, which
 * spares a copy of it, or after begin_write, with operands from index_for_write and
 * source_for_write. */
tn_tensor *scatter_over(tn_context *cx, tn_tensor *target, int64_t dim, tn_tensor *index,
                        tn_tensor *source);
tn_tensor *scatter_add_into(tn_context *cx, tn_tensor *target, int64_t dim, tn_tensor *index,
                            tn_tensor *source);

/* A vector of indices as an index for whole slices along `dim` of a tensor with this shape. */
tn_tensor *index_of_slices(tn_context *cx, tn_tensor *index, int_list shape, int64_t dim);

#endif
