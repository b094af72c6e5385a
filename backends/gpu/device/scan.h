#ifndef TENON_GPU_SCAN_H
#define TENON_GPU_SCAN_H

#include "params.h"

enum { SCAN_RUN = 4 }; /* the elements that a thread takes at once */

/* The input is [outer, length, inner], and is cut along its length into chunks. `totals` is
 * contiguous [outer, chunks, inner]. Without an output, each chunk's total is written there. With
 * one, it holds their running results, from which the chunks after the first start. */
typedef struct scan_params {
  const void *input;
  void *output;
  void *totals;
  int64_t strides[3];
  int64_t length, chunk_length;
  gpu_divisor inner, chunks;
  int64_t chunk_count, tiles;
  int64_t width; /* the threads that share a chunk: a power of two, up to the lanes */
} scan_params;

#endif
