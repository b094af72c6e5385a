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

/* Row-major memory read as column-major is the transpose, and output^T = right^T @ left^T. */
gpu_blas_product gpu_blas_product_of(const tn_operand *output, const tn_operand *left,
                                     const tn_operand *right, void *data[GPU_BLAS_MATRICES]) {
  const tn_operand *operands[] = {[GPU_BLAS_A] = right, [GPU_BLAS_B] = left, [GPU_BLAS_C] = output};
  gpu_blas_product product = {
      .batch = output->shape[0], .m = output->shape[2], .n = output->shape[1], .k = left->shape[2]};
  for (int which = 0; which < GPU_BLAS_MATRICES; which++) {
    gpu_blas_describe(operands[which], &product.matrices[which]);
    data[which] = operands[which]->data;
  }
  return product;
}
