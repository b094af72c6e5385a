#ifndef TENON_GPU_SORT_H
#define TENON_GPU_SORT_H

#include "params.h"

enum { SORT_TILE = 1024 }; /* the elements that a block sorts by itself */

/* Entries are ordered by key, and then by position, so no two are equal and the sort is stable. */
typedef struct __attribute__((aligned(16))) sort_entry {
  uint64_t key;
  int64_t position;
} sort_entry;

/* Entries are contiguous [lanes, length]. */
typedef struct sort_params {
  const void *input;
  void *values;
  int64_t *indices;
  sort_entry *entries;    /* without them, sort_tiles writes the results itself */
  const sort_entry *runs; /* what a merge reads */
  int64_t run_length;     /* how many neighbours are in order after sort_tiles, or in `runs` */
  int64_t lane_count, tiles;
  gpu_divisor length, runs_in_lane;
  int64_t input_step, output_step;
  int64_t descending;
  gpu_layout lanes; /* the input's strides and the results' */
} sort_params;

#endif
