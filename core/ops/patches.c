#include "ops/windows.h"

tn_tensor *op_im2col(tn_context *cx, tn_tensor *input, int_list kernel_size, int_list dilation,
                     int_list padding, int_list stride) {
  struct windows windows;
  if (!require_floating_or(cx, input, TN_BOOL) || !require_images(cx, input, 2) ||
      !describe_windows(cx, &windows, 2, kernel_size, stride, padding, dilation)) {
    return NULL;
  }
  take_extents(&windows, input);
  if (!count_windows(cx, &windows, false)) return NULL;
  tn_tensor *patches = gather_windows(cx, with_batch(cx, input, 2), &windows);
  return batched_as(cx, tn_flatten(cx, patches, 1, 2), input, 2);
}

tn_tensor *op_fold(tn_context *cx, tn_tensor *input, int_list output_size, int_list kernel_size,
                   int_list dilation, int_list padding, int_list stride) {
  struct windows windows;
  if (!require_floating_or(cx, input, TN_BOOL) || !require_images(cx, input, 1) ||
      !describe_windows(cx, &windows, 2, kernel_size, stride, padding, dilation) ||
      !read_spatial(cx, output_size, "output_size", 2, 0, windows.extent) ||
      !count_windows(cx, &windows, false)) {
    return NULL;
  }
  int64_t rows = input->shape[input->ndim - 2], columns = input->shape[input->ndim - 1];
  int64_t places = product(SPATIAL(&windows, size));
  if (rows % places != 0 || columns % windows.count[0] != 0 ||
      columns / windows.count[0] != windows.count[1]) {
    return fail(cx, TN_ERROR_SHAPE,
                "input of shape %s must have a multiple of %" PRId64
                " rows, and a column for each of the %s windows",
                SHAPE_TEXT(input), places, INTS_TEXT(SPATIAL(&windows, count)));
  }
  tn_tensor *patches = tn_reshape(cx, input, TN_INTS(-1, rows / places, places, columns));
  return batched_as(cx, scatter_windows(cx, patches, &windows), input, 1);
}
