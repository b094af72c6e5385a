#include "libraries/product.h"

enum { MOST_BATCH = 65535 };

bool gpu_product_suits_blas(const tn_addmm_args *args) {
  const int64_t *shape = args->output->shape;
  return gpu_is_floating(args->output->dtype) && shape[0] <= MOST_BATCH &&
         gpu_max(gpu_max(shape[1], shape[2]), args->left->shape[2]) <= INT32_MAX;
}

static tn_operand readable(gpu_call *call, const tn_operand *factor, int64_t *strides) {
  if (gpu_blas_describe(factor, &(gpu_blas_matrix){0})) return *factor;
  void *memory = gpu_scratch(call, gpu_numel(factor) * gpu_dtype_size(factor->dtype));
  tn_operand copy = gpu_contiguous_like(factor, factor->dtype, memory, strides);
  gpu_run(call, "copy", &(tn_copy_args){&copy, factor});
  return copy;
}

tn_status gpu_product_describe(gpu_call *call, const tn_addmm_args *args, gpu_blas_product *product,
                               void *data[GPU_BLAS_MATRICES]) {
  int64_t left_strides[TN_MAX_DIMS], right_strides[TN_MAX_DIMS];
  tn_operand left = readable(call, args->left, left_strides);
  tn_operand right = readable(call, args->right, right_strides);
  *product = gpu_blas_product_of(args->output, &left, &right, data);
  return call->status;
}

tn_status gpu_product_place_addend(gpu_call *call, const tn_addmm_args *args) {
  if (args->beta == 0 || args->addend->data == args->output->data) return call->status;
  return gpu_run(call, "copy", &(tn_copy_args){args->output, args->addend});
}
