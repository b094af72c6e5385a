/* Floating matrix products through rocBLAS. What it lacks is left to the portable kernel. */
#ifndef TENON_HIP_ROCBLAS_H
#define TENON_HIP_ROCBLAS_H

#include "vendor.h"

extern const gpu_kernel hip_matmul_kernels[];

#endif
