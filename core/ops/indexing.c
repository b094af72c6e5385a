#include "ops/indexing.h"

#include "ops/op.h"
#include "ops/positions.h"
#include "ops/selection.h"

bool require_dims_to_index(tn_context *cx, const tn_tensor *input, int64_t count) {
  if (count <= input->ndim) return !failed(cx);
  return refuse(cx, TN_ERROR_INDEX, "too many indices: %" PRId64 " for the shape %s", count,
                SHAPE_TEXT(input));
}

/* An index on the host may serve a tensor on any device. */
static tn_tensor *beside(tn_context *cx, tn_tensor *index, const tn_tensor *input) {
  if (failed(cx)) return NULL;
  if (!is_host(index->device)) require_same_device(cx, input, "input", index, "an index");
  return tensor_converted(cx, index, input->device, index->dtype, TN_PRESERVE_FORMAT);
}

static bool require_mask_fits(tn_context *cx, const tn_tensor *mask, const tn_tensor *input,
                              int64_t dim) {
  if (same_ints(shape_of(mask), sublist(shape_of(input), dim, dim + mask->ndim))) return true;
  return refuse(cx, TN_ERROR_INDEX,
                "a mask of shape %s does not match the shape %s at dimension %" PRId64,
                SHAPE_TEXT(mask), SHAPE_TEXT(input), dim);
}

static tn_tensor *positions_of(tn_context *cx, tn_tensor *index, const tn_tensor *input,
                               int64_t dim) {
  if (is_mask(index))
    return require_mask_fits(cx, index, input, dim) ? nonzero_positions(cx, index) : NULL;
  if (index->dtype == TN_INT64 || index->dtype == TN_INT32)
    return wrap_positions(cx, index, input->shape[dim]);
  return fail(cx, TN_ERROR_DTYPE, "an index must be int64, int32, bool or uint8, but is %s",
              DTYPE_TEXT(index));
}

static struct selection selection_of(tn_context *cx, const tn_tensor *input, tensor_list indices) {
  struct selection selection = {0};
  int64_t dims = 0, tensors = 0;
  for (int64_t i = 0; i < indices.count; i++) {
    dims += dims_indexed_by(indices.at[i]);
    tensors += indices.at[i] != NULL;
  }
  if (tensors == 0 || tensors > TN_MAX_DIMS) {
    store_error(cx, TN_ERROR_ARGUMENT, "it takes 1 to %d tensors of indices, not %" PRId64,
                TN_MAX_DIMS, tensors);
  }
  require_dims_to_index(cx, input, dims);
  for (int64_t i = 0, dim = 0; i < indices.count && !failed(cx); i++) {
    tn_tensor *index = indices.at[i];
    struct dim_range range = {dim, dim + dims_indexed_by(index)};
    if (index) {
      selection.ranges[selection.count] = range;
      selection.positions[selection.count++] =
          beside(cx, positions_of(cx, index, input, dim), input);
    }
    dim = range.end;
  }
  return selection;
}

tn_tensor *op_index(tn_context *cx, tn_tensor *input, tensor_list indices) {
  struct selection selection = selection_of(cx, input, indices);
  return read_selection(cx, input, &selection);
}

/* x[mask] = number needs no positions, and so neither their memory nor a wait for their count. */
static bool fill_under_mask(tn_context *cx, tn_tensor *target, tensor_list indices,
                            tn_tensor *value) {
  tn_tensor *mask = indices.count == 1 ? indices.at[0] : NULL;
  if (!mask || mask->dtype != TN_BOOL || mask->device != target->device || !is_scalar(value) ||
      tracked(cx, target)) {
    return false;
  }
  if (require_dims_to_index(cx, target, mask->ndim) && require_mask_fits(cx, mask, target, 0) &&
      require_fill_value(cx, value, target->dtype)) {
    dim_array shape = copy_dims(cx, shape_of(mask));
    while (shape.count < target->ndim) append_dim(cx, &shape, 1);
    elementwise_into(cx, target, KERNEL_WHERE, target->dtype,
                     TENSORS(tensor_reshaped(cx, mask, LIST(shape)), value, target));
  }
  return true;
}

static tn_tensor *put_at_indices(tn_context *cx, tn_tensor *target, tensor_list indices,
                                 tn_tensor *values, bool accumulate) {
  if (failed(cx)) return NULL;
  if (!accumulate && fill_under_mask(cx, target, indices, values)) return target;
  struct selection selection = selection_of(cx, target, indices);
  return write_selection(cx, target, &selection, values, accumulate);
}

tn_tensor *op_index_put(tn_context *cx, tn_tensor *input, tensor_list indices, tn_tensor *values,
                        bool accumulate) {
  return put_at_indices(cx, tn_clone(cx, input, TN_PRESERVE_FORMAT), indices, values, accumulate);
}

void op_index_put_(tn_context *cx, tn_tensor *input, tensor_list indices, tn_tensor *values,
                   bool accumulate) {
  if (begin_write(cx, input)) put_at_indices(cx, input, indices, values, accumulate);
}

static struct selection elements_at(tn_context *cx, const tn_tensor *input, tn_tensor *index) {
  require_dtype(cx, index, "index", TN_INT64);
  require_same_device(cx, input, "input", index, "index");
  return flat_selection(input, wrap_positions(cx, index, input->numel));
}

tn_tensor *op_take(tn_context *cx, tn_tensor *input, tn_tensor *index) {
  struct selection selection = elements_at(cx, input, index);
  return read_selection(cx, input, &selection);
}

static tn_tensor *put_elements(tn_context *cx, tn_tensor *target, tn_tensor *index,
                               tn_tensor *source, bool accumulate) {
  if (failed(cx)) return NULL;
  if (index->numel != source->numel) {
    return fail(cx, TN_ERROR_SHAPE, "index has %" PRId64 " elements, but source has %" PRId64,
                index->numel, source->numel);
  }
  struct selection selection = elements_at(cx, target, index);
  return write_selection(cx, target, &selection, tn_reshape(cx, source, ITEMS(shape_of(index))),
                         accumulate);
}

tn_tensor *op_put(tn_context *cx, tn_tensor *input, tn_tensor *index, tn_tensor *source,
                  bool accumulate) {
  return put_elements(cx, tn_clone(cx, input, TN_PRESERVE_FORMAT), index, source, accumulate);
}

void op_put_(tn_context *cx, tn_tensor *input, tn_tensor *index, tn_tensor *source,
             bool accumulate) {
  if (begin_write(cx, input)) put_elements(cx, input, index, source, accumulate);
}

tn_tensor *op_take_along_dim(tn_context *cx, tn_tensor *input, tn_tensor *indices,
                             const int64_t *dim) {
  if (!require_dtype(cx, indices, "indices", TN_INT64)) return NULL;
  if (!dim) return tn_take(cx, input, tn_flatten(cx, indices, 0, -1));
  int64_t along = wrap_dim(cx, *dim, input->ndim);
  if (!require_ndim(cx, indices, "indices", input->ndim, input->ndim)) return NULL;
  dim_array shape = copy_dims(cx, shape_of(input));
  shape.at[along] = 1;
  broadcast_with(cx, &shape, shape_of(indices));
  tn_tensor *positions = wrap_positions(cx, indices, extent_of(input, along));
  positions = tensor_expanded(cx, positions, LIST(shape));
  shape.at[along] = extent_of(input, along);
  return tn_gather(cx, tn_expand(cx, input, ITEMS(shape)), along, positions);
}
