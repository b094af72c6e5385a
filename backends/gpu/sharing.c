#include "sharing.h"

/* Enough blocks on each multiprocessor to hide the latency of memory. */
enum { BLOCKS_IN_FLIGHT = 4, RUNS_EACH = 4 };

gpu_rows gpu_share_rows(int64_t count, int64_t length, tn_dtype dtype, int64_t runs_each) {
  int64_t wanted = gpu_divide_up(gpu_runs_in(length, dtype), runs_each);
  int32_t team = (int32_t)gpu_min(gpu_power_of_two(wanted), GPU_THREADS);
  return (gpu_rows){count, length, team, GPU_THREADS / team};
}

/* Small teams spend less on combining their sums, but few rows must still fill the device. */
gpu_rows gpu_share_dense_rows(const gpu_call *call, int64_t count, int64_t length, tn_dtype dtype) {
  int64_t threads = (int64_t)call->device->multiprocessors * BLOCKS_IN_FLIGHT * GPU_THREADS;
  int64_t runs_each = gpu_divide_up(count * gpu_runs_in(length, dtype), threads);
  return gpu_share_rows(count, length, dtype, gpu_min(runs_each, RUNS_EACH));
}

gpu_grid gpu_grid_for_rows(const gpu_rows *rows) {
  return gpu_grid_for(rows->count * rows->team);
}

gpu_channels gpu_channels_of(int64_t outer, int64_t count, int64_t inner, tn_dtype dtype) {
  int64_t row_length = inner == 1 ? count : inner, runs = gpu_runs_in(row_length, dtype);
  return (gpu_channels){.outer = outer,
                        .inner = inner,
                        .row_length = row_length,
                        .run_count = outer * (inner == 1 ? 1 : count) * runs,
                        .count = gpu_divisor_of(count),
                        .runs_in_row = gpu_divisor_of(runs)};
}

gpu_grid gpu_share_sums(gpu_call *call, gpu_channels *channels, tn_dtype dtype, int terms) {
  bool interleaved = channels->inner == 1;
  int64_t runs = channels->runs_in_row.value;
  int64_t abreast = interleaved ? gpu_min(gpu_power_of_two(runs), GPU_MOST_ABREAST) : 1;
  int64_t tiles = interleaved ? gpu_divide_up(runs, abreast) : channels->count.value;
  int64_t items = channels->outer * (interleaved ? 1 : runs);
  int64_t blocks = gpu_min((int64_t)call->device->multiprocessors * BLOCKS_IN_FLIGHT, GPU_TICKETS);
  int64_t slices =
      gpu_min(gpu_divide_up(items, GPU_THREADS / abreast * RUNS_EACH), gpu_max(blocks / tiles, 1));
  channels->tiles = tiles;
  channels->abreast = (int32_t)abreast;
  channels->slices = (int32_t)slices;
  channels->tickets = call->tickets;
  if (slices > 1) {
    int64_t sum_bytes = terms * gpu_dtype_size(gpu_wide_dtype(dtype));
    channels->partial_sums = gpu_scratch(call, slices * channels->count.value * sum_bytes);
  }
  return (gpu_grid){
      .blocks = gpu_min(tiles, GPU_MOST_BLOCKS), .blocks_y = (int)slices, .threads = GPU_THREADS};
}
