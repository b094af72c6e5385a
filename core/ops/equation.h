/* Reading the equation of an Einstein summation. */
#ifndef TENON_OPS_EQUATION_H
#define TENON_OPS_EQUATION_H

#include "tensor/tensor.h"

/* A label is a letter or, below TN_MAX_DIMS, a dimension of the ellipsis counted from its end. */
enum { LABEL_LIMIT = 'z' + 1 };

/* A tensor with a label for each dimension. */
struct term {
  tn_tensor *tensor;
  dim_array labels;
};

/* Fills in a term for each operand, and returns the labels of the result. */
dim_array read_equation(tn_context *cx, const char *equation, tensor_list operands,
                        struct term *terms);

#endif
