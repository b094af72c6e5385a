/* The three convolution kernels as one problem, and the methods that solve it. */
#ifndef TENON_CPU_DENSE_CONVOLUTION_H
#define TENON_CPU_DENSE_CONVOLUTION_H

#include "kernel.h"
#include "simd/variant.h"

/* Which operand is written. In a backward pass, it and `output` hold gradients. */
typedef enum { WRITE_OUTPUT, WRITE_INPUT, WRITE_WEIGHT } convolution_pass;

/* A spatial dimension. */
typedef struct axis {
  int64_t input, output, window;
  int64_t stride, padding, dilation;
} axis;

/* The input that lies under a place of an output's window. Outside [0, input) is padding. */
static inline int64_t reach(const axis *self, int64_t output, int64_t place) {
  return output * self->stride - self->padding + place * self->dilation;
}

enum { DEPTH, HEIGHT, WIDTH, AXES };

typedef struct convolution {
  convolution_pass pass;
  const tn_operand *output, *input, *weight, *bias;
  int64_t groups;
  int64_t batch, input_channels, output_channels;
  axis axes[AXES]; /* with fewer than three dimensions, the first axes have an extent of 1 */
} convolution;

static inline int64_t window_size(const convolution *self) {
  return self->axes[DEPTH].window * self->axes[HEIGHT].window * self->axes[WIDTH].window;
}

/* Each method takes a `convolution` as its arguments. */

/* Any pass, in float32 or a native half type, in either layout. It may decline. */
cpu_kernel cpu_convolve_by_onednn;

/* Any convolution in float32 or float64, with every operand channels-last. */
CPU_DECLARE_REAL(cpu_kernel, cpu_convolve_by_patches);

/* These take one group of 3x3 windows with a stride and dilation of 1, in float32, channels-last,
 * with channels in multiples of WINOGRAD_CHANNELS. They decline if a result is not finite. */
enum { WINOGRAD_CHANNELS = 16 };
CPU_DECLARE_SIMD(cpu_kernel, cpu_convolve_by_winograd);     /* WRITE_OUTPUT and WRITE_INPUT */
CPU_DECLARE_SIMD(cpu_kernel, cpu_winograd_weight_gradient); /* WRITE_WEIGHT */

#endif
