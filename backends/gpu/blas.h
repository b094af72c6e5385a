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
 * BLAS can read them where they are.
 *
 * Row-major memory read as column-major is the transpose, and output^T = right^T @ left^T. So
 * `right` is BLAS's A, `left` is its B, and the output, which is never `transposed`, is its C. */
bool gpu_blas_describe(const tn_operand *operand, gpu_blas_matrix *matrix);

#endif
