/* Winograd's F(2x2, 3x3), as in Lavin and Gray (2016). A 2x2 tile of the output is
 *
 *   A^T [(G w G^T) * (B^T x B)] A
 *
 * for the 3x3 window w and the 4x4 input x under the tile. That is 16 multiplications, not 36, and
 * summed over channels each of the 16 *points* is a matrix product. The transforms only add and
 * halve, so the result is as accurate as a direct sum. They do mix infinities into NaN, so a method
 * that finds a result that is not finite leaves the call to another. */
#ifndef TENON_CPU_DENSE_WINOGRAD_H
#define TENON_CPU_DENSE_WINOGRAD_H

#include "dense/convolution.h"
#include "dense/tiles.h"
#include "simd/vec.h"

enum {
  POINTS = 16,
  CHANNEL_GROUP = 64, /* channels that are the columns of one product: a whole number of panels */
};

/* Channels-last images, and how far their first tile starts before their first pixel. */
typedef struct images {
  float *data;
  int64_t height, width, channels;
  int64_t top, left;
} images;

/* The tiles of a batch, numbered in row-major order. */
typedef struct tiling {
  int64_t down, across, count;
} tiling;

/* A matrix for each point, with a row for each tile or channel. */
typedef struct planes {
  float *data;
  int64_t pitch, plane_size;
} planes;

static inline images images_of(const tn_operand *operand, int64_t top, int64_t left) {
  return (images){operand->data, operand->shape[2], operand->shape[3], operand->shape[1], top,
                  left};
}

static inline tiling tiling_of(const tn_operand *operand) {
  const int64_t down = (operand->shape[2] + 1) / 2, across = (operand->shape[3] + 1) / 2;
  return (tiling){down, across, operand->shape[0] * down * across};
}

/* The layout only; `data` is the caller's to set. */
static inline planes planes_for(int64_t rows, int64_t pitch) {
  return (planes){.pitch = pitch, .plane_size = staggered(rows * pitch, sizeof(float))};
}

static inline matrix plane(const planes *self, int64_t point) {
  return row_major(self->data + point * self->plane_size, self->pitch);
}

/* Points at `channel` of each of a tile's side * side pixels, or at `outside` for those that are.
 */
VEC_INLINE void locate_pixels(float **pixels, int side, const images *from, const tiling *grid,
                              int64_t tile, int64_t channel, float *outside) {
  const uint32_t line = (uint32_t)tile / (uint32_t)grid->across,
                 image = line / (uint32_t)grid->down;
  const int64_t top = 2 * (line - image * grid->down) - from->top;
  const int64_t left = 2 * (tile - line * grid->across) - from->left;
  for (int row = 0; row < side; row++) {
    for (int column = 0; column < side; column++) {
      const int64_t y = top + row, x = left + column;
      const bool inside =
          (uint64_t)y < (uint64_t)from->height && (uint64_t)x < (uint64_t)from->width;
      *pixels++ = inside ? from->data +
                               ((image * from->height + y) * from->width + x) * from->channels +
                               channel
                         : outside;
    }
  }
}

/* Multiplies four values, `step` apart, by B^T. */
VEC_INLINE void apply_b_transposed(vec *x, int64_t step) {
  const vec a = x[0], b = x[step], c = x[2 * step], d = x[3 * step];
  x[0] = a - c;
  x[step] = b + c;
  x[2 * step] = c - b;
  x[3 * step] = b - d;
}

VEC_INLINE void store_points(const planes *to, int64_t offset, const vec points[POINTS]) {
  float *target = to->data + offset;
  const int64_t plane_size = to->plane_size;
  for (int point = 0; point < POINTS; point++, target += plane_size)
    vec_store(target, points[point]);
}

VEC_INLINE void load_points(vec points[POINTS], const planes *from, int64_t offset) {
  const float *source = from->data + offset;
  const int64_t plane_size = from->plane_size;
  for (int point = 0; point < POINTS; point++, source += plane_size)
    points[point] = vec_load(source);
}

/* B^T x B of some channels of some tiles. `zeros` has as many channels. */
static inline void transform_inputs(const planes *to, const images *from, const tiling *grid,
                                    int64_t first, int64_t count, int64_t channel, int64_t channels,
                                    float *zeros) {
  for (int64_t tile = 0; tile < count; tile++) {
    float *pixels[POINTS];
    locate_pixels(pixels, 4, from, grid, first + tile, channel, zeros);
    for (int64_t i = 0; i < channels; i += VEC_LANES) {
      vec x[POINTS];
      for (int point = 0; point < POINTS; point++) x[point] = vec_load(pixels[point] + i);
      for (int column = 0; column < 4; column++) apply_b_transposed(x + column, 4);
      for (int row = 0; row < POINTS; row += 4) apply_b_transposed(x + row, 1);
      store_points(to, tile * to->pitch + i, x);
    }
  }
}

#endif
