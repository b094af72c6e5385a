#ifndef TENON_GPU_LSTM_H
#define TENON_GPU_LSTM_H

#include "params.h"

enum {
  LSTM_GATES = 4,
  LSTM_SQUARE = 4, /* a team multiplies this many examples by this many rows of the weight */
  LSTM_TEAM = 32,  /* threads, which no vendor's warp has fewer of */
  LSTM_THREADS = 128,
};

/* One step. Gates are [batch, 4, hidden] and states [batch, hidden]. */
typedef struct lstm_params {
  /* The recurrent term: `product` if that has been computed, and otherwise carried @ weight^T, over
   * `depth`. With neither it is zero. */
  const void *product, *carried, *weight;
  int64_t batch, depth;
  gpu_divisor hidden, teams_across;

  void *gates; /* going forward, the input's term on entry and the activations on return */
  void *cell, *output;
  const void *bias, *previous_cell, *previous_output;

  void *grad_gates, *grad_cell;
  void *previous_output_copy; /* the weight's gradient wants all of these in one matrix */
  const void *grad_output, *later_grad_cell;
} lstm_params;

#endif
