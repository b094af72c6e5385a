#ifndef TENON_GPU_CHANNELS_H
#define TENON_GPU_CHANNELS_H

#include "params.h"

enum { GPU_MOST_ABREAST = 8 };

/* A contiguous [outer, channels, inner], as rows that threads take a run at a time. If inner is 1,
 * the channels are interleaved, and a row has one element of each. Otherwise a row is a plane of
 * one channel. */
typedef struct gpu_channels {
  int64_t outer, inner, row_length, run_count;
  gpu_divisor count, runs_in_row;

  /* For sums. The grid's x passes over tiles of channels, and its y counts each tile's slices. */
  int64_t tiles;
  int32_t abreast; /* threads that take neighbouring runs of an interleaved row */
  int32_t slices;
  void *partial_sums; /* [slices, channels] */
  uint32_t *tickets;
} gpu_channels;

#endif
