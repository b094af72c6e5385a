/* What the other products take from the matrix products. */
#ifndef TENON_OPS_MATMUL_H
#define TENON_OPS_MATMUL_H

#include "tensor/tensor.h"

/* Whether two matrices (`ndim` 2), or two batches of them (3), can be multiplied. */
bool require_factors(tn_context *cx, tn_tensor *left, const char *left_name, tn_tensor *right,
                     const char *right_name, int64_t ndim);

/* Recorded beta * input + alpha * (left @ right), for factors that have passed that check. */
tn_tensor *add_product(tn_context *cx, tn_tensor *input, tn_tensor *left, tn_tensor *right,
                       tn_tensor *beta, tn_tensor *alpha);

#endif
