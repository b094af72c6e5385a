#include "ops/op.h"

/* A copy of input, which is split into dimensions, permuted, and merged again into `shape`. */
static tn_tensor *rearranged(tn_context *cx, tn_tensor *input, int_list split, int_list order,
                             int_list shape) {
  tn_tensor *moved = tn_permute(cx, tn_reshape(cx, input, ITEMS(split)), ITEMS(order));
  tn_tensor *merged = tn_reshape(cx, tn_clone(cx, moved, TN_CONTIGUOUS_FORMAT), ITEMS(shape));
  return tn_contiguous(cx, merged, suggested_format(input));
}

/* The last three extents of a tensor, and the product of the others. */
struct image {
  int64_t batch, channels, height, width;
};

static bool read_image(tn_context *cx, const tn_tensor *input, int64_t factor, const char *name,
                       struct image *image) {
  if (!require_ndim(cx, input, "input", 3, TN_MAX_DIMS) ||
      !require_between(cx, (double)factor, 1, INT32_MAX, name))
    return false;
  const int64_t *last = input->shape + input->ndim - 3;
  *image = (struct image){product(sublist(shape_of(input), 0, input->ndim - 3)), last[0], last[1],
                          last[2]};
  return true;
}

static dim_array with_last_extents(tn_context *cx, const tn_tensor *input, int_list extents) {
  dim_array shape = copy_dims(cx, sublist(shape_of(input), 0, input->ndim - extents.count));
  for (int64_t d = 0; d < extents.count; d++) append_dim(cx, &shape, extents.at[d]);
  return shape;
}

tn_tensor *op_pixel_shuffle(tn_context *cx, tn_tensor *input, int64_t upscale_factor) {
  int64_t r = upscale_factor;
  struct image in;
  if (!read_image(cx, input, r, "upscale_factor", &in)) return NULL;
  if (in.channels % (r * r) != 0) {
    return fail(cx, TN_ERROR_SHAPE,
                "the channels of input of shape %s must be a multiple of %" PRId64 " squared",
                SHAPE_TEXT(input), r);
  }
  int_list split = INTS(in.batch, in.channels / (r * r), r, r, in.height, in.width);
  if (!require_valid_shape(cx, split)) return NULL;
  dim_array shape = with_last_extents(cx, input, INTS(split.at[1], in.height * r, in.width * r));
  return rearranged(cx, input, split, INTS(0, 1, 4, 2, 5, 3), LIST(shape));
}

tn_tensor *op_pixel_unshuffle(tn_context *cx, tn_tensor *input, int64_t downscale_factor) {
  int64_t r = downscale_factor;
  struct image in;
  if (!read_image(cx, input, r, "downscale_factor", &in)) return NULL;
  if (in.height % r != 0 || in.width % r != 0) {
    return fail(cx, TN_ERROR_SHAPE,
                "the height and width of input of shape %s must be multiples of %" PRId64,
                SHAPE_TEXT(input), r);
  }
  int_list split = INTS(in.batch, in.channels, in.height / r, r, in.width / r, r);
  if (!require_valid_shape(cx, split)) return NULL;
  dim_array shape =
      with_last_extents(cx, input, INTS(in.channels * r * r, in.height / r, in.width / r));
  return rearranged(cx, input, split, INTS(0, 1, 3, 5, 2, 4), LIST(shape));
}

tn_tensor *op_channel_shuffle(tn_context *cx, tn_tensor *input, int64_t groups) {
  if (!require_ndim(cx, input, "input", 3, TN_MAX_DIMS) ||
      !require_at_least(cx, groups, 1, "groups"))
    return NULL;
  if (input->shape[1] % groups != 0) {
    return fail(cx, TN_ERROR_SHAPE,
                "the channels of input of shape %s cannot be split into %" PRId64 " groups",
                SHAPE_TEXT(input), groups);
  }
  int64_t pixels = product(sublist(shape_of(input), 2, input->ndim));
  return rearranged(cx, input, INTS(input->shape[0], groups, input->shape[1] / groups, pixels),
                    INTS(0, 2, 1, 3), shape_of(input));
}
