#ifndef TENON_GPU_RANDOM_H
#define TENON_GPU_RANDOM_H

#include "params.h"

/* A thread turns a block of four words into four elements, or two of eight bytes. */
typedef struct random_params {
  void *output;
  int64_t count;
  gpu_control state;
  uint64_t low, range; /* of integers */
} random_params;

#endif
