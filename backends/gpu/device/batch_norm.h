#ifndef TENON_GPU_BATCH_NORM_H
#define TENON_GPU_BATCH_NORM_H

#include "channels.h"

typedef struct batch_norm_params {
  void *result; /* the output, or the input's gradient */
  void *mean, *rstd, *running_mean, *running_var, *grad_weight, *grad_bias;
  const void *input, *weight, *bias, *grad_output;
  int64_t training;
  double momentum, eps;
  gpu_channels channels;
} batch_norm_params;

#endif
