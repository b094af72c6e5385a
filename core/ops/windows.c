#include "ops/windows.h"

#include "ops/gather.h"

bool read_spatial(tn_context *cx, int_list list, const char *name, int64_t rank, int64_t lowest,
                  int64_t *items) {
  if (list.count != 1 && list.count != rank) {
    return refuse(cx, TN_ERROR_ARGUMENT,
                  "%s must have one item, or one for each of %" PRId64
                  " spatial dimensions, but is %s",
                  name, rank, INTS_TEXT(list));
  }
  for (int64_t d = 0; d < rank; d++) {
    items[d] = list.at[list.count == 1 ? 0 : d];
    if (items[d] < lowest || items[d] > INT32_MAX) {
      return refuse(cx, TN_ERROR_ARGUMENT, "%s must be from %" PRId64 " to 2^31 - 1, but is %s",
                    name, lowest, INTS_TEXT(list));
    }
  }
  return !failed(cx);
}

bool describe_windows(tn_context *cx, struct windows *windows, int64_t rank, int_list size,
                      int_list stride, int_list padding, int_list dilation) {
  *windows = (struct windows){rank};
  return read_spatial(cx, size, "kernel_size", rank, 1, windows->size) &&
         read_spatial(cx, stride, "stride", rank, 1, windows->stride) &&
         read_spatial(cx, padding, "padding", rank, 0, windows->padding) &&
         read_spatial(cx, dilation, "dilation", rank, 1, windows->dilation);
}

void take_extents(struct windows *windows, const tn_tensor *images) {
  for (int64_t d = 0; d < windows->rank; d++) {
    windows->extent[d] = images->shape[images->ndim - windows->rank + d];
  }
}

bool count_windows(tn_context *cx, struct windows *windows, bool ceil_mode) {
  for (int64_t d = 0; d < windows->rank; d++) {
    int64_t stride = windows->stride[d], end = windows->extent[d] + windows->padding[d];
    int64_t room =
        end + windows->padding[d] - window_span(windows, d) + (ceil_mode ? stride - 1 : 0);
    if (room < 0) {
      return refuse(cx, TN_ERROR_SHAPE,
                    "a kernel of size %s with dilation %s does not fit in images of size %s with "
                    "padding %s",
                    INTS_TEXT(SPATIAL(windows, size)), INTS_TEXT(SPATIAL(windows, dilation)),
                    INTS_TEXT(SPATIAL(windows, extent)), INTS_TEXT(SPATIAL(windows, padding)));
    }
    /* Rounding up must not add a window that starts past the image. */
    int64_t last = room / stride;
    windows->count[d] = ceil_mode && last * stride >= end ? last : last + 1;
  }
  return !failed(cx);
}

bool require_floating_or(tn_context *cx, const tn_tensor *input, tn_dtype other) {
  if (is_floating(input->dtype) || input->dtype == other) return !failed(cx);
  return refuse(cx, TN_ERROR_DTYPE, "input must be floating point or %s, but is %s",
                tn_dtype_name(other), DTYPE_TEXT(input));
}

bool require_images(tn_context *cx, const tn_tensor *input, int64_t rank) {
  if (!require_ndim(cx, input, "input", rank + 1, rank + 2)) return false;
  return product(sublist(shape_of(input), input->ndim - rank - 1, input->ndim)) > 0 ||
         refuse(cx, TN_ERROR_SHAPE, "only input's batch may be empty, but its shape is %s",
                SHAPE_TEXT(input));
}

bool pooling_windows(tn_context *cx, struct windows *windows, const tn_tensor *input, int64_t rank,
                     int_list size, int_list stride, int_list padding, int_list dilation,
                     bool ceil_mode) {
  if (!require_images(cx, input, rank) || !require_not_bool(cx, input, "input") ||
      !describe_windows(cx, windows, rank, size, stride.count > 0 ? stride : size, padding,
                        dilation)) {
    return false;
  }
  for (int64_t d = 0; d < rank; d++) {
    if (windows->padding[d] <= windows->size[d] / 2) continue;
    return refuse(cx, TN_ERROR_ARGUMENT, "padding %s must be at most half of kernel_size %s",
                  INTS_TEXT(padding), INTS_TEXT(size));
  }
  take_extents(windows, input);
  return count_windows(cx, windows, ceil_mode);
}

bool adaptive_windows(tn_context *cx, struct windows *windows, const tn_tensor *input, int64_t rank,
                      int_list output_size) {
  *windows = (struct windows){rank};
  if (!require_ndim(cx, input, "input", rank + 1, rank + 2) ||
      !require_floating(cx, input, "input") ||
      !read_spatial(cx, output_size, "output_size", rank, -1, windows->count)) {
    return false;
  }
  take_extents(windows, input);
  for (int64_t d = 0; d < rank; d++) {
    if (windows->count[d] == -1) windows->count[d] = windows->extent[d];
    int64_t extent = windows->extent[d], count = windows->count[d];
    if (extent == 0) {
      return refuse(cx, TN_ERROR_SHAPE, "input's images are empty: its shape is %s",
                    SHAPE_TEXT(input));
    }
    bool divides = count > 0 && extent % count == 0;
    windows->uneven = windows->uneven || !divides;
    windows->size[d] = windows->stride[d] = count == 0 ? 1 : extent / count + (divides ? 0 : 2);
    windows->dilation[d] = 1;
  }
  return true;
}

tn_tensor *with_batch(tn_context *cx, tn_tensor *input, int64_t rank) {
  return input->ndim == rank + 2 ? input : tn_unsqueeze(cx, input, 0);
}

tn_tensor *batched_as(tn_context *cx, tn_tensor *result, const tn_tensor *input, int64_t rank) {
  return !result || input->ndim == rank + 2 ? result : tn_squeeze(cx, result, TN_INTS(0));
}

dim_array image_shape(int64_t batch, int64_t channels, int_list spatial) {
  dim_array shape = {2, {batch, channels}};
  for (int64_t d = 0; d < spatial.count; d++) shape.at[shape.count++] = spatial.at[d];
  return shape;
}

/* 0 to count - 1 along one of `ndim` dimensions. */
static tn_tensor *counting(tn_context *cx, struct device *device, int64_t count, int64_t dim,
                           int64_t ndim) {
  dim_array shape = {ndim};
  for (int64_t d = 0; d < ndim; d++) shape.at[d] = d == dim ? count : 1;
  tn_tensor *numbers = tn_arange(cx, NULL, whole(cx, count), NULL, TN_INT64, device->name);
  return tensor_reshaped(cx, numbers, LIST(shape));
}

/* The coordinate along `d` of each place of each window, as [size..., count...] with extent 1 for
 * the other dimensions. It is out of range where the place is outside the image or the window. */
static tn_tensor *coordinates(tn_context *cx, const struct windows *windows, int64_t d,
                              struct device *device) {
  int64_t rank = windows->rank;
  tn_tensor *place = counting(cx, device, windows->size[d], d, 2 * rank);
  tn_tensor *window = counting(cx, device, windows->count[d], rank + d, 2 * rank);
  if (!windows->uneven) {
    tn_tensor *start =
        tn_add(cx, whole(cx, -windows->padding[d]), window, whole(cx, windows->stride[d]));
    return tn_add(cx, start, place, whole(cx, windows->dilation[d]));
  }
  /* Window i runs from floor(i * extent / count) up to (i + 1) * extent / count. */
  tn_tensor *extent = whole(cx, windows->extent[d]), *count = whole(cx, windows->count[d]);
  tn_tensor *share = times(cx, window, extent);
  tn_tensor *coordinate = plus(cx, tn_div(cx, share, count, TN_ROUNDING_TRUNC), place);
  tn_tensor *within = tn_lt(cx, times(cx, coordinate, count), plus(cx, share, extent));
  return tn_where(cx, within, coordinate, extent);
}

tn_tensor *window_positions(tn_context *cx, const struct windows *windows, struct device *device) {
  tn_tensor *position = whole(cx, 0), *inside = tn_scalar_bool(cx, true);
  for (int64_t d = 0; d < windows->rank; d++) {
    tn_tensor *coordinate = coordinates(cx, windows, d, device),
              *extent = whole(cx, windows->extent[d]);
    inside = tn_logical_and(cx, inside, tn_ge(cx, coordinate, whole(cx, 0)));
    inside = tn_logical_and(cx, inside, tn_lt(cx, coordinate, extent));
    position = tn_add(cx, coordinate, position, extent);
  }
  position = tn_where(cx, inside, position, whole(cx, product(SPATIAL(windows, extent))));
  return tn_flatten(cx, tn_flatten(cx, position, 0, windows->rank - 1), 1, -1);
}

tn_tensor *padded_planes(tn_context *cx, tn_tensor *images, tn_tensor *outside) {
  if (failed(cx)) return NULL;
  int_list shape = INTS(images->shape[0], images->shape[1], 1);
  tn_tensor *last = tensor_copy(cx, tensor_new(cx, images->device, images->dtype, shape), outside);
  return tn_cat(cx, TN_TENSORS(tn_flatten(cx, images, 2, -1), last), 2);
}

tn_tensor *gather_windows(tn_context *cx, tn_tensor *images, const struct windows *windows) {
  tn_tensor *positions = failed(cx) ? NULL : window_positions(cx, windows, images->device);
  if (!positions) return NULL;
  tn_tensor *planes = padded_planes(cx, images, whole(cx, 0));
  tn_tensor *patches = tn_index_select(cx, planes, 2, tn_flatten(cx, positions, 0, 1));
  dim_array shape = image_shape(images->shape[0], images->shape[1], shape_of(positions));
  return tn_reshape(cx, patches, ITEMS(shape));
}

tn_tensor *scatter_positions(tn_context *cx, tn_tensor *values, tn_tensor *positions,
                             const struct windows *windows) {
  if (failed(cx)) return NULL;
  dim_array shape = image_shape(values->shape[0], values->shape[1], SPATIAL(windows, extent));
  if (!require_valid_shape(cx, LIST(shape))) return NULL;
  int64_t area = product(SPATIAL(windows, extent));
  tn_tensor *zeros = tn_zeros(cx, TN_INTS(shape.at[0], shape.at[1], area + 1), values->dtype,
                              values->device->name);
  tn_tensor *index = tensor_expanded(cx, positions, shape_of(values));
  tn_tensor *planes = tn_narrow(cx, scatter_add_into(cx, zeros, 2, index, values), 2, 0, area);
  return tn_reshape(cx, tn_clone(cx, planes, TN_CONTIGUOUS_FORMAT), ITEMS(shape));
}

tn_tensor *scatter_windows(tn_context *cx, tn_tensor *patches, const struct windows *windows) {
  if (failed(cx)) return NULL;
  tn_tensor *positions = tn_flatten(cx, window_positions(cx, windows, patches->device), 0, 1);
  return scatter_positions(cx, tn_flatten(cx, patches, 2, 3), positions, windows);
}
