/* How the fused kernels share their work among threads. */
#ifndef TENON_GPU_SHARING_H
#define TENON_GPU_SHARING_H

#include "device/channels.h"
#include "device/rows.h"
#include "kernel.h"

/* How many runs of pack_size<T> cover `length` elements. */
static inline int64_t gpu_runs_in(int64_t length, tn_dtype dtype) {
  return gpu_divide_up(length, GPU_PACK_BYTES / gpu_dtype_size(dtype));
}

/* Teams that are just large enough for no thread to have over `runs_each` runs, if a block is. */
gpu_rows gpu_share_rows(int64_t count, int64_t length, tn_dtype dtype, int64_t runs_each);

/* The same for dense rows, whose teams are as large as pays. */
gpu_rows gpu_share_dense_rows(const gpu_call *call, int64_t count, int64_t length, tn_dtype dtype);

gpu_grid gpu_grid_for_rows(const gpu_rows *rows);

gpu_channels gpu_channels_of(int64_t outer, int64_t count, int64_t inner, tn_dtype dtype);

/* Readies the channels for sum_channels, with a Sum of `terms` wide numbers, and gives its grid. */
gpu_grid gpu_share_sums(gpu_call *call, gpu_channels *channels, tn_dtype dtype, int terms);

#endif
