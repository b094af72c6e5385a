/* A convolution as a graph of one operation. */
#ifndef TENON_CUDA_GRAPH_H
#define TENON_CUDA_GRAPH_H

#include "convolution/descriptors.h"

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

descriptor cuda_describe_graph(struct builder *builder, cudnnHandle_t handle,
                               const cuda_convolution *problem);

/* Where one run of such a graph finds its tensors. */
descriptor cuda_describe_memory(struct builder *builder, void *const data[CUDA_TENSORS],
                                void *workspace);

#endif
