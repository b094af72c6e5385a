#include "blas.h"

/* Whether one dimension runs down dense columns that the other keeps apart. A dimension of extent 1
 * may have any stride. */
static bool describe_along(const tn_operand *operand, int down, int across,
                           gpu_blas_matrix *matrix) {
  int64_t rows = operand->shape[down], columns = operand->shape[across];
  *matrix = (gpu_blas_matrix){
      .rows = rows,
      .columns = columns,
      .leading = columns == 1 ? rows : operand->strides[across],
      .batch_stride = operand->shape[0] == 1 ? 0 : operand->strides[0],
      .transposed = down == 1,
  };
  return (rows == 1 || operand->strides[down] == 1) && matrix->leading >= rows &&
         matrix->leading <= INT32_MAX;
}

bool gpu_blas_describe(const tn_operand *operand, gpu_blas_matrix *matrix) {
  return describe_along(operand, 2, 1, matrix) || describe_along(operand, 1, 2, matrix);
}
