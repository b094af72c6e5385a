/* The kernels, a list for each source file. A list ends with a NULL name. */
#ifndef REFERENCE_FAMILIES_H
#define REFERENCE_FAMILIES_H

#include <tenon/kernels.h>

extern const tn_kernel copy_kernels[];
extern const tn_kernel unary_kernels[];
extern const tn_kernel binary_kernels[];
extern const tn_kernel condition_kernels[];
extern const tn_kernel indexing_kernels[];
extern const tn_kernel reduction_kernels[];
extern const tn_kernel order_kernels[];
extern const tn_kernel matmul_kernels[];
extern const tn_kernel random_kernels[];

#endif
