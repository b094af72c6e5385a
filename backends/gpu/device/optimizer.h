#ifndef TENON_GPU_OPTIMIZER_H
#define TENON_GPU_OPTIMIZER_H

#include "params.h"

enum {
  STEP_MOST_TENSORS = 64, /* a launch's parameters may fill 4 KB */
  STEP_CHUNK = 2048,      /* the elements that a block updates */
};

enum { STEP_PARAM, STEP_GRAD, STEP_VELOCITY, STEP_SQUARE, STEP_MAX_SQUARE, STEP_COUNT, STEP_LISTS };

typedef struct step_params {
  gpu_control settings;
  const float *grad_scale, *found_inf;
  uint32_t *tickets;
  int32_t maximize, nesterov, first_step, decoupled;
  int32_t tensor_count;
  int32_t first_blocks[STEP_MOST_TENSORS + 1];
  struct step_tensor {
    void *lists[STEP_LISTS]; /* NULL where the optimizer keeps none */
    int64_t length;
  } tensors[STEP_MOST_TENSORS];
} step_params;

#endif
