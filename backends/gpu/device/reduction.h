#ifndef TENON_GPU_REDUCTION_H
#define TENON_GPU_REDUCTION_H

#include "params.h"

/* The input's innermost dimension is its row, which threads take a run at a time. Either the row is
 * reduced, and a term is a run, or it is kept, and a result is a run. */
typedef struct reduce_params {
  const void *input;
  void *output;
  void *partials; /* for a reduction that is split among blocks */
  uint32_t *tickets;
  int64_t results, terms; /* how many results there are, and how many terms each has */
  int64_t tiles;          /* a block's worth of results */
  int64_t count;          /* the elements that meet in one element of the output */
  int64_t row_length, input_step, output_step;
  gpu_divisor runs_in_row;
  int32_t width; /* the neighbouring threads that go along the row */
  int32_t splits;
  gpu_layout kept, reduced; /* the input's and the output's strides, apart from the row */
} reduce_params;

#endif
