/* Running products, for the gradient of a product. */
#ifndef TENON_OPS_CUMULATIVE_H
#define TENON_OPS_CUMULATIVE_H

#include "tensor/tensor.h"

/* For each element, the recorded product of those before it along a wrapped dimension. */
tn_tensor *products_before(tn_context *cx, tn_tensor *input, int64_t dim);

#endif
