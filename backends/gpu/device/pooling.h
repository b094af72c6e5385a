#ifndef TENON_GPU_POOLING_H
#define TENON_GPU_POOLING_H

#include "params.h"

enum { POOL_AXES = 3 };

typedef struct pool_axis {
  gpu_divisor input, output, stride;
  int32_t window, padding, dilation;
} pool_axis;

/* An image is a grid of pixels, each with its channels side by side. Channels-last operands are
 * `batch` such images; contiguous ones are `batch * channels` images of one channel. A thread
 * writes one run of a pixel's channels. */
typedef struct pool_params {
  void *result;
  const void *source;
  int32_t *indices;
  int64_t channels, input_pixels, output_pixels, run_count;
  gpu_divisor runs_in_pixel;
  pool_axis axes[POOL_AXES];
  int64_t count_include_pad, divisor;
} pool_params;

#endif
