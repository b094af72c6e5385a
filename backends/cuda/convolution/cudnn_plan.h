/* Convolutions as cuDNN's graph interface plans and runs them. */
#ifndef TENON_CUDA_CUDNN_PLAN_H
#define TENON_CUDA_CUDNN_PLAN_H

#include "kernel.h"

/* A convolution relates three tensors, and each of the three kernels finds one from the others. */
enum { CUDA_IMAGES, CUDA_WEIGHT, CUDA_OUTPUT, CUDA_TENSORS };
enum { CUDA_MOST_SPATIAL = 3, CUDA_MOST_DIMS = CUDA_MOST_SPATIAL + 2 };

/* It has two or three spatial dimensions, and the items beyond them are 0. */
typedef struct cuda_convolution {
  int64_t unknown; /* the tensor to find */
  int64_t device, dtype, flags, rank;
  int64_t stride[CUDA_MOST_SPATIAL], padding[CUDA_MOST_SPATIAL], dilation[CUDA_MOST_SPATIAL];
  struct cuda_tensor {
    int64_t shape[CUDA_MOST_DIMS], strides[CUDA_MOST_DIMS], alignment;
  } tensors[CUDA_TENSORS];
} cuda_convolution;

/* Opens cuDNN when it is first called. */
bool cuda_has_cudnn(void);

/* Declines if cuDNN has no engine that the problem's flags allow. */
tn_status cuda_convolve(gpu_call *call, const cuda_convolution *problem,
                        void *const data[CUDA_TENSORS]);

#endif
