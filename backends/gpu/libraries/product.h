/* What a product needs before any vendor's BLAS can have it. */
#ifndef TENON_GPU_PRODUCT_H
#define TENON_GPU_PRODUCT_H

#include "blas.h"
#include "kernel.h"

/* Whether it is floating, and of a size that the libraries can count. */
bool gpu_product_suits_blas(const tn_addmm_args *args);

/* Describes the product, and gives the elements of each of its matrices. A factor that no BLAS can
 * read where it lies is copied to scratch. */
tn_status gpu_product_describe(gpu_call *call, const tn_addmm_args *args, gpu_blas_product *product,
                               void *data[GPU_BLAS_MATRICES]);

/* Puts the addend in the output, where BLAS expects it, unless beta is 0. */
tn_status gpu_product_place_addend(gpu_call *call, const tn_addmm_args *args);

/* alpha or beta, in the type that the product is summed in. */
typedef union gpu_blas_scalar {
  float narrow;
  double wide;
} gpu_blas_scalar;

static inline gpu_blas_scalar gpu_blas_scalar_of(double value, tn_dtype dtype) {
  return dtype == TN_FLOAT64 ? (gpu_blas_scalar){.wide = value}
                             : (gpu_blas_scalar){.narrow = (float)value};
}

/* A plain product as an addmm. */
static inline tn_addmm_args gpu_product_of(const tn_matmul_args *args) {
  return (tn_addmm_args){args->output, NULL, args->left, args->right, .beta = 0, .alpha = 1};
}

#endif
