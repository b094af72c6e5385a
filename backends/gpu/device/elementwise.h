#ifndef TENON_GPU_ELEMENTWISE_H
#define TENON_GPU_ELEMENTWISE_H

#include "params.h"

/* The operands are rows, which threads take a run at a time. The output is operand 0. */
typedef struct map_params {
  void *data[GPU_LAYOUT_OPERANDS]; /* NULL for an immediate */
  int64_t immediates[GPU_LAYOUT_OPERANDS];
  int64_t steps[GPU_LAYOUT_OPERANDS]; /* the strides along a row */
  int64_t row_length;
  int64_t run_count;
  gpu_divisor runs_in_row;
  gpu_faults faults;
  gpu_layout rows;
} map_params;

typedef struct check_params {
  const void *condition;
  int64_t count;
  int64_t reason;
  gpu_faults faults;
  gpu_layout layout;
} check_params;

#endif
