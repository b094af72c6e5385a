/* The lengths of vectors. */
#ifndef TENON_OPS_DISTANCE_H
#define TENON_OPS_DISTANCE_H

#include "tensor/tensor.h"

/* The p-norm of a floating tensor over some dimensions. It is recorded. */
tn_tensor *p_norm(tn_context *cx, tn_tensor *x, double p, int_list dim, bool keepdim);

#endif
