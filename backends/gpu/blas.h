/* A product of <tenon/kernels.h> in the terms of a vendor's BLAS. */
#ifndef TENON_GPU_BLAS_H
#define TENON_GPU_BLAS_H

#include <tenon/plugin.h>

/* Column-major matrices, as they are stored: element (i, j) of matrix b is at
 * b * batch_stride + i + j * leading. Every field is 64 bits wide, so bytes compare as values. */
typedef struct gpu_blas_matrix {
  int64_t rows, columns, leading, batch_stride;
  int64_t transposed; /* 1 if the product takes the transpose of what is stored */
} gpu_blas_matrix;

/* Describes the transposes of an operand's [batch, rows, columns] matrices, or gives false if no
 * BLAS can read them where they are. */
bool gpu_blas_describe(const tn_operand *operand, gpu_blas_matrix *matrix);

enum { GPU_BLAS_A, GPU_BLAS_B, GPU_BLAS_C, GPU_BLAS_MATRICES };

/* C = op(A) @ op(B), where op(A) is m by k and op(B) is k by n. C is never `transposed`. */
typedef struct gpu_blas_product {
  int64_t batch, m, n, k;
  gpu_blas_matrix matrices[GPU_BLAS_MATRICES];
} gpu_blas_product;

/* States output = left @ right, for operands that can be described, and gives their elements. */
gpu_blas_product gpu_blas_product_of(const tn_operand *output, const tn_operand *left,
                                     const tn_operand *right, void *data[GPU_BLAS_MATRICES]);

#endif
