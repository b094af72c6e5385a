#ifndef TENON_GPU_SOFTMAX_H
#define TENON_GPU_SOFTMAX_H

#include "rows.h"

/* The rows are the lanes of an [outer, length, inner]. */
typedef struct softmax_params {
  void *result;
  const void *values; /* the input going forward, and the output going backward */
  const void *grad_output;
  gpu_rows rows;
  gpu_divisor inner;
  int64_t logarithmic;
} softmax_params;

#endif
