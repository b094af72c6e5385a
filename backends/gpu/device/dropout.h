#ifndef TENON_GPU_DROPOUT_H
#define TENON_GPU_DROPOUT_H

#include "params.h"

typedef struct dropout_params {
  void *output, *mask;
  const void *input;
  int64_t length;
  gpu_control state;
  double boost; /* 1 / (1 - p) */
  float p;
} dropout_params;

#endif
