#include "ops/op.h"

tn_list *op_tensor_split(tn_context *cx, tn_tensor *input, int64_t sections, int64_t dim) {
  if (!require_ndim(cx, input, "input", 1, TN_MAX_DIMS) ||
      !require_at_least(cx, sections, 1, "sections")) {
    return NULL;
  }
  int64_t extent = tn_size(cx, input, dim);
  int64_t *lengths = call_allocate(cx, sections, sizeof(int64_t));
  for (int64_t i = 0; lengths && i < sections; i++)
    lengths[i] = extent / sections + (i < extent % sections);
  return tn_split_with_sizes(cx, input, lengths, sections, dim);
}

tn_list *op_tensor_split_indices(tn_context *cx, tn_tensor *input, int_list indices, int64_t dim) {
  tn_list *pieces = list_new(cx, indices.count + 1);
  for (int64_t i = 0; i <= indices.count; i++) {
    const int64_t *start = i > 0 ? &indices.at[i - 1] : NULL;
    const int64_t *end = i < indices.count ? &indices.at[i] : NULL;
    list_set(pieces, i, tn_slice(cx, input, dim, start, end, 1));
  }
  return pieces;
}

static tn_list *split_evenly(tn_context *cx, tn_tensor *input, int64_t sections, int64_t dim) {
  if (!require_at_least(cx, sections, 1, "sections")) return NULL;
  if (input->shape[dim] % sections == 0) return op_tensor_split(cx, input, sections, dim);
  return fail(cx, TN_ERROR_SHAPE,
              "dimension %" PRId64 " of the shape %s does not divide into %" PRId64 " equal pieces",
              dim, SHAPE_TEXT(input), sections);
}

/* Each checks the input, and gives the dimension that it is split along. */

static int64_t horizontal(tn_context *cx, const tn_tensor *input) {
  require_ndim(cx, input, "input", 1, TN_MAX_DIMS);
  return input->ndim > 1;
}

static int64_t vertical(tn_context *cx, const tn_tensor *input) {
  require_ndim(cx, input, "input", 2, TN_MAX_DIMS);
  return 0;
}

static int64_t depthwise(tn_context *cx, const tn_tensor *input) {
  require_ndim(cx, input, "input", 3, TN_MAX_DIMS);
  return 2;
}

tn_list *op_hsplit(tn_context *cx, tn_tensor *input, int64_t sections) {
  return split_evenly(cx, input, sections, horizontal(cx, input));
}

tn_list *op_hsplit_indices(tn_context *cx, tn_tensor *input, int_list indices) {
  return op_tensor_split_indices(cx, input, indices, horizontal(cx, input));
}

tn_list *op_vsplit(tn_context *cx, tn_tensor *input, int64_t sections) {
  return split_evenly(cx, input, sections, vertical(cx, input));
}

tn_list *op_vsplit_indices(tn_context *cx, tn_tensor *input, int_list indices) {
  return op_tensor_split_indices(cx, input, indices, vertical(cx, input));
}

tn_list *op_dsplit(tn_context *cx, tn_tensor *input, int64_t sections) {
  return split_evenly(cx, input, sections, depthwise(cx, input));
}

tn_list *op_dsplit_indices(tn_context *cx, tn_tensor *input, int_list indices) {
  return op_tensor_split_indices(cx, input, indices, depthwise(cx, input));
}
