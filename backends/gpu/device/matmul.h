#ifndef TENON_GPU_MATMUL_H
#define TENON_GPU_MATMUL_H

#include "params.h"

/* A block is a square of threads, and each thread computes a square of the output. */
enum { MATMUL_THREADS_ACROSS = 16 };

/* A factor's lines are the left one's rows, or the right one's columns. */
typedef struct matmul_factor {
  const void *data;
  int64_t lines;
  int64_t batch_stride, line_stride, depth_stride;
} matmul_factor;

typedef struct matmul_params {
  matmul_factor left, right;
  int64_t depth;
  void *output;
  const void *addend; /* NULL for a plain product */
  int64_t addend_strides[3];
  double alpha, beta;
  int64_t tiles;
  gpu_divisor tiles_down, tiles_across;
} matmul_params;

#endif
