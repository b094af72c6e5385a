/* The geometry of pooling, always in three spatial dimensions.
 *
 * An image is a grid of pixels, each with its channels side by side. Channels-last operands are
 * `batch` such images; contiguous ones are `batch * channels` images of one channel. */
#ifndef TENON_CPU_NN_WINDOWS_H
#define TENON_CPU_NN_WINDOWS_H

#include "kernel.h"

enum { POOL_DIMS = 3 };

typedef struct {
  int64_t input, output, window, stride, padding, dilation;
} pool_axis;

typedef struct {
  int64_t images, channels, input_pixels, output_pixels, window_pixels;
  pool_axis axes[POOL_DIMS];
} pool_geometry;

/* The part of a window that lies inside the input, along one axis. */
typedef struct {
  int64_t first, count;
  int64_t padded_count; /* with what lies in the padding, if the dilation is 1 */
} pool_span;

/* Visits the output pixels of all the images in order. */
typedef struct {
  int64_t image, at[POOL_DIMS];
  pool_span spans[POOL_DIMS];
} pool_cursor;

/* `dilation` may be NULL. */
static inline pool_geometry pool_measure(const tn_operand *input, const tn_operand *output,
                                         const int64_t *window, const int64_t *stride,
                                         const int64_t *padding, const int64_t *dilation) {
  bool planar = cpu_is_contiguous(input) && cpu_is_contiguous(output);
  pool_geometry geometry = {.images = input->shape[0] * (planar ? input->shape[1] : 1),
                            .channels = planar ? 1 : input->shape[1],
                            .input_pixels = 1,
                            .output_pixels = 1,
                            .window_pixels = 1};
  for (int axis = 0; axis < POOL_DIMS; axis++) {
    int i = axis - POOL_DIMS + input->ndim - 2;
    geometry.axes[axis] =
        i < 0 ? (pool_axis){1, 1, 1, 1, 0, 1}
              : (pool_axis){input->shape[i + 2], output->shape[i + 2], window[i],
                            stride[i],           padding[i],           dilation ? dilation[i] : 1};
    geometry.input_pixels *= geometry.axes[axis].input;
    geometry.output_pixels *= geometry.axes[axis].output;
    geometry.window_pixels *= cpu_min(geometry.axes[axis].window, geometry.axes[axis].input);
  }
  return geometry;
}

/* Whether every input pixel is in exactly one window. */
static inline bool pool_windows_tile(const pool_geometry *geometry) {
  for (const pool_axis *axis = geometry->axes; axis < geometry->axes + POOL_DIMS; axis++) {
    if (axis->stride != axis->window || axis->dilation != 1 ||
        axis->output * axis->stride - axis->padding < axis->input) {
      return false;
    }
  }
  return true;
}

static inline pool_span pool_span_at(const pool_axis *axis, int64_t at) {
  int64_t first = at * axis->stride - axis->padding;
  int64_t end = first + (axis->window - 1) * axis->dilation + 1;
  if (first >= 0 && end <= axis->input) return (pool_span){first, axis->window, axis->window};
  int64_t padded_count = cpu_min(end, axis->input + axis->padding) - first;
  if (first < 0) first += axis->dilation == 1 ? -first : cpu_round_up(-first, axis->dilation);
  int64_t reach = cpu_max(0, cpu_min(end, axis->input) - first);
  return (pool_span){first, axis->dilation == 1 ? reach : cpu_divide_up(reach, axis->dilation),
                     padded_count};
}

static inline pool_cursor pool_start(const pool_geometry *geometry, int64_t pixel) {
  pool_cursor cursor;
  for (int axis = POOL_DIMS - 1; axis >= 0; axis--) {
    cursor.at[axis] = pixel % geometry->axes[axis].output;
    cursor.spans[axis] = pool_span_at(&geometry->axes[axis], cursor.at[axis]);
    pixel /= geometry->axes[axis].output;
  }
  cursor.image = pixel;
  return cursor;
}

static inline __attribute__((always_inline)) void pool_advance(const pool_geometry *geometry,
                                                               pool_cursor *cursor) {
  for (int axis = POOL_DIMS - 1; axis >= 0; axis--) {
    if (++cursor->at[axis] == geometry->axes[axis].output) cursor->at[axis] = 0;
    cursor->spans[axis] = pool_span_at(&geometry->axes[axis], cursor->at[axis]);
    if (cursor->at[axis]) return;
  }
  cursor->image++;
}

static inline int64_t pool_window_size(const pool_cursor *cursor) {
  return cursor->spans[0].count * cursor->spans[1].count * cursor->spans[2].count;
}

/* The input pixel at these steps into the window. */
static inline int64_t pool_pixel(const pool_geometry *geometry, const pool_cursor *cursor,
                                 int64_t plane, int64_t row, int64_t column) {
  const pool_axis *axes = geometry->axes;
  const pool_span *spans = cursor->spans;
  int64_t line = (spans[0].first + plane * axes[0].dilation) * axes[1].input + spans[1].first +
                 row * axes[1].dilation;
  return line * axes[2].input + spans[2].first + column * axes[2].dilation;
}

/* Heads a loop over the input pixels of the cursor's window, in order. */
#define POOL_FOR_WINDOW(pixel, geometry, cursor)                            \
  for (int64_t plane_ = 0; plane_ < (cursor)->spans[0].count; plane_++)     \
    for (int64_t row_ = 0; row_ < (cursor)->spans[1].count; row_++)         \
      for (int64_t left_ = (cursor)->spans[2].count,                        \
                   (pixel) = pool_pixel(geometry, cursor, plane_, row_, 0); \
           left_ > 0; left_--, (pixel) += (geometry)->axes[2].dilation)

#endif
