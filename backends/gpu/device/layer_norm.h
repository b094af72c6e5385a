#ifndef TENON_GPU_LAYER_NORM_H
#define TENON_GPU_LAYER_NORM_H

#include "channels.h"
#include "rows.h"

typedef struct layer_norm_params {
  void *result; /* the output, or the input's gradient */
  void *mean;   /* NULL for RMS norm, which takes every mean as 0 */
  void *rstd, *grad_weight, *grad_bias;
  const void *input, *weight, *bias, *grad_output;
  double eps;
  gpu_rows rows;
  gpu_channels columns;
} layer_norm_params;

#endif
