/* The kernels that NVIDIA's libraries supply. Each is built where its library's header is found. */
#ifndef TENON_CUDA_FAMILIES_H
#define TENON_CUDA_FAMILIES_H

#include "vendor.h"

extern const gpu_kernel cuda_matmul_kernels[];
extern const gpu_kernel cuda_convolution_kernels[];
extern const gpu_kernel cuda_attention_kernels[];

#endif
