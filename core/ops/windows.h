/* Windows that slide over the spatial dimensions of [batch, channels, spatial...]: the geometry of
 * convolution and pooling, and the steps from which they are composed. */
#ifndef TENON_OPS_WINDOWS_H
#define TENON_OPS_WINDOWS_H

#include "ops/op.h"

enum { MOST_SPATIAL_DIMS = 3 };

/* Each array has an item for each of the `rank` spatial dimensions. */
struct windows {
  int64_t rank;
  int64_t size[MOST_SPATIAL_DIMS], stride[MOST_SPATIAL_DIMS];
  int64_t padding[MOST_SPATIAL_DIMS], dilation[MOST_SPATIAL_DIMS];
  int64_t extent[MOST_SPATIAL_DIMS]; /* of the images */
  int64_t count[MOST_SPATIAL_DIMS];  /* of the windows */
  bool uneven; /* they divide the images as adaptive pooling does, and `size` is the largest */
};

/* One of those arrays, as a list. */
#define SPATIAL(windows, field) ((int_list){(windows)->field, (windows)->rank})

/* Reads an argument that has `rank` items or one for all, each from `lowest` to INT32_MAX. */
bool read_spatial(tn_context *cx, int_list list, const char *name, int64_t rank, int64_t lowest,
                  int64_t *items);

/* Checks an op's arguments, and fills in everything but `extent` and `count`. */
bool describe_windows(tn_context *cx, struct windows *windows, int64_t rank, int_list size,
                      int_list stride, int_list padding, int_list dilation);

/* Fills in `extent` from images, or from one image. */
void take_extents(struct windows *windows, const tn_tensor *images);

/* How far a window reaches along a dimension, its gaps included. */
static inline int64_t window_span(const struct windows *windows, int64_t d) {
  return windows->dilation[d] * (windows->size[d] - 1) + 1;
}

/* Fills in `count`, and fails if no window fits. With ceil_mode the last may hang over the end. */
bool count_windows(tn_context *cx, struct windows *windows, bool ceil_mode);

/* Whether input is floating-point, or of the one other dtype that an op takes. */
bool require_floating_or(tn_context *cx, const tn_tensor *input, tn_dtype other);

/* Whether input is images with `rank` spatial dimensions, or one image; only its batch may be
 * empty. */
bool require_images(tn_context *cx, const tn_tensor *input, int64_t rank);

/* The checked windows of a pooling op, and of an adaptive one. */
bool pooling_windows(tn_context *cx, struct windows *windows, const tn_tensor *input, int64_t rank,
                     int_list size, int_list stride, int_list padding, int_list dilation,
                     bool ceil_mode);
bool adaptive_windows(tn_context *cx, struct windows *windows, const tn_tensor *input, int64_t rank,
                      int_list output_size);

/* Gives one image a batch dimension, and takes it from the result that was computed from `input`.
 */
tn_tensor *with_batch(tn_context *cx, tn_tensor *input, int64_t rank);
tn_tensor *batched_as(tn_context *cx, tn_tensor *result, const tn_tensor *input, int64_t rank);

/* [batch, channels, spatial...]. */
dim_array image_shape(int64_t batch, int64_t channels, int_list spatial);

/* int64 [places in a window, windows]: the row-major position of each place in an image. A place
 * outside the image has the position just past the image's last. */
tn_tensor *window_positions(tn_context *cx, const struct windows *windows, struct device *device);

/* Images as [batch, channels, positions], with `outside` at the position past the last. That is a
 * scalar, or broadcasts to [batch, channels, 1]. */
tn_tensor *padded_planes(tn_context *cx, tn_tensor *images, tn_tensor *outside);

/* Images as [batch, channels, places in a window, windows], with zeros in the padding. */
tn_tensor *gather_windows(tn_context *cx, tn_tensor *images, const struct windows *windows);

/* The adjoint of gather_windows: images in which the overlapping windows are summed. */
tn_tensor *scatter_windows(tn_context *cx, tn_tensor *patches, const struct windows *windows);

/* Images in which each of [batch, channels, n] values is added at its position, unless that is
 * outside. The positions broadcast to the values. */
tn_tensor *scatter_positions(tn_context *cx, tn_tensor *values, tn_tensor *positions,
                             const struct windows *windows);

#endif
