#ifndef TENON_GPU_CROSS_ENTROPY_H
#define TENON_GPU_CROSS_ENTROPY_H

#include "rows.h"

typedef struct cross_entropy_params {
  void *loss; /* its gradient, going backward */
  void *grad_input, *total_weight, *statistics;
  const void *input, *weight;
  const int64_t *target;
  gpu_rows rows;
  int64_t ignore_index;
  double smoothing;
  int32_t reduces, averages;
  void *partial_sums; /* two doubles for each block */
  uint32_t *ticket;
  gpu_faults faults;
} cross_entropy_params;

#endif
