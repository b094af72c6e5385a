#include "ops/op.h"

/* Each tensor after a change; NULL on failure. */
static tn_list *each(tn_context *cx, tensor_list tensors,
                     tn_tensor *(*change)(tn_context *cx, tn_tensor *tensor)) {
  tn_list *changed = list_new(cx, tensors.count);
  for (int64_t i = 0; i < tensors.count && !failed(cx); i++)
    list_set(changed, i, change(cx, tensors.at[i]));
  return failed(cx) ? NULL : changed;
}

tn_list *op_atleast_1d_sequence(tn_context *cx, tensor_list tensors) {
  return each(cx, tensors, tn_atleast_1d);
}

tn_list *op_atleast_2d_sequence(tn_context *cx, tensor_list tensors) {
  return each(cx, tensors, tn_atleast_2d);
}

tn_list *op_atleast_3d_sequence(tn_context *cx, tensor_list tensors) {
  return each(cx, tensors, tn_atleast_3d);
}

static tn_tensor *joined(tn_context *cx, const tn_list *pieces, int64_t dim) {
  return tn_cat(cx, ITEMS(tensors_in(pieces)), dim);
}

tn_tensor *op_hstack(tn_context *cx, tensor_list tensors) {
  return joined(cx, each(cx, tensors, tn_atleast_1d), tensors.count > 0 && tensors.at[0]->ndim > 1);
}

tn_tensor *op_vstack(tn_context *cx, tensor_list tensors) {
  return joined(cx, each(cx, tensors, tn_atleast_2d), 0);
}

tn_tensor *op_dstack(tn_context *cx, tensor_list tensors) {
  return joined(cx, each(cx, tensors, tn_atleast_3d), 2);
}

static tn_tensor *as_columns(tn_context *cx, tn_tensor *tensor) {
  return tensor->ndim > 1 ? tensor : tn_reshape(cx, tensor, TN_INTS(tensor->numel, 1));
}

tn_tensor *op_column_stack(tn_context *cx, tensor_list tensors) {
  return joined(cx, each(cx, tensors, as_columns), 1);
}

static tn_tensor *as_block(tn_context *cx, tn_tensor *tensor) {
  return require_ndim(cx, tensor, "each tensor", 0, 2) ? tn_atleast_2d(cx, tensor) : NULL;
}

/* The block of this shape at a corner, which then moves on to the next block's. */
static tn_tensor *next_block(tn_context *cx, tn_tensor *matrix, int64_t *corner,
                             const int64_t *shape) {
  for (int64_t d = 0; d < 2; d++) {
    matrix = tn_narrow(cx, matrix, d, corner[d], shape[d]);
    corner[d] += shape[d];
  }
  return matrix;
}

static void block_diag_backward(tn_context *cx, const grad_call *call) {
  int64_t corner[] = {0, 0};
  for (int64_t i = 0; i < call->node->input_count; i++)
    call->input_grads[i] = next_block(cx, call->output_grads[0], corner, input_shape(call, i).at);
}

tn_tensor *op_block_diag(tn_context *cx, tensor_list tensors) {
  if (tensors.count == 0)
    return tn_empty(cx, TN_INTS(1, 0), TN_FLOAT32, NULL, TN_CONTIGUOUS_FORMAT);
  tensor_list blocks = tensors_in(each(cx, tensors, as_block));
  int64_t shape[] = {0, 0}, corner[] = {0, 0};
  for (int64_t i = 0; i < blocks.count && require_valid_shape(cx, (int_list){shape, 2}); i++) {
    require_same_device(cx, blocks.at[0], "the first tensor", blocks.at[i], "another");
    for (int64_t d = 0; d < 2; d++) shape[d] += blocks.at[i]->shape[d];
  }
  tn_tensor *result = tn_zeros(cx, shape, 2, result_type(blocks), tensors.at[0]->device->name);
  for (int64_t i = 0; i < blocks.count && !failed(cx); i++)
    tensor_copy(cx, next_block(cx, result, corner, blocks.at[i]->shape), blocks.at[i]);
  return record(cx, result, &(derivative){block_diag_backward, blocks});
}

tn_tensor *op_cartesian_prod(tn_context *cx, tensor_list tensors) {
  for (int64_t i = 0; i < tensors.count; i++) require_ndim(cx, tensors.at[i], "each tensor", 1, 1);
  if (tensors.count == 1) return tensors.at[0];
  tensor_list grids = tensors_in(tn_meshgrid(cx, ITEMS(tensors), TN_GRID_INDEXING_IJ));
  return tn_flatten(cx, tn_stack(cx, ITEMS(grids), -1), 0, -2);
}

tn_tensor *op_pad_sequence(tn_context *cx, tensor_list sequences, bool batch_first,
                           double padding_value, tn_padding_side padding_side) {
  if (!require_at_least(cx, sequences.count, 1, "the number of sequences")) return NULL;
  const tn_tensor *first = sequences.at[0];
  int64_t longest = 0;
  for (int64_t i = 0; i < sequences.count; i++) {
    const tn_tensor *each = sequences.at[i];
    if (each->ndim == 0 || each->ndim != first->ndim ||
        !same_ints((int_list){each->shape + 1, each->ndim - 1},
                   (int_list){first->shape + 1, first->ndim - 1})) {
      return fail(cx, TN_ERROR_SHAPE,
                  "sequences need a first dimension and may differ only there, but the first has "
                  "shape %s and number %" PRId64 " has %s",
                  SHAPE_TEXT(first), i, SHAPE_TEXT(each));
    }
    if (each->shape[0] > longest) longest = each->shape[0];
  }
  tn_list *padded = list_new(cx, sequences.count);
  int64_t widths[2 * TN_MAX_DIMS] = {0}, count = 2 * first->ndim; /* from the last dimension back */
  for (int64_t i = 0; i < sequences.count; i++) {
    widths[count - 1 - (padding_side == TN_PADDING_SIDE_LEFT)] =
        longest - sequences.at[i]->shape[0];
    tn_tensor *each =
        tn_to(cx, sequences.at[i], NULL, first->dtype, false, false, TN_PRESERVE_FORMAT);
    list_set(padded, i,
             tn_pad(cx, each, widths, count, TN_PAD_MODE_CONSTANT, real(cx, padding_value)));
  }
  return tn_stack(cx, ITEMS(tensors_in(padded)), batch_first ? 0 : 1);
}
