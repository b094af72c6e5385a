/* Joining, for the gradients of ops that take a tensor apart. */
#ifndef TENON_OPS_JOINING_H
#define TENON_OPS_JOINING_H

#include "tensor/tensor.h"

/* Copies pieces, one after another along a wrapped dimension, into a new tensor that they fill,
 * records that, and returns it. */
tn_tensor *join_into(tn_context *cx, tn_tensor *result, tensor_list pieces, int64_t dim);

#endif
