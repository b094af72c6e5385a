#include "ops/joining.h"

#include "ops/op.h"

/* PyTorch lets a tensor of shape [0] stand among tensors of any shape. */
static bool is_placeholder(int_list shape) {
  return shape.count == 1 && shape.at[0] == 0;
}

static void join_backward(tn_context *cx, const grad_call *call) {
  int64_t dim = *(const int64_t *)call->attributes;
  for (int64_t i = 0, start = 0; i < call->node->input_count; i++) {
    int_list shape = input_shape(call, i);
    if (is_placeholder(shape)) {
      if (call->wanted[i]) call->input_grads[i] = input_zeros(cx, call, i);
      continue;
    }
    if (call->wanted[i])
      call->input_grads[i] = tn_narrow(cx, call->output_grads[0], dim, start, shape.at[dim]);
    start += shape.at[dim];
  }
}

tn_tensor *join_into(tn_context *cx, tn_tensor *result, tensor_list pieces, int64_t dim) {
  for (int64_t i = 0, start = 0; i < pieces.count && !failed(cx); i++) {
    tn_tensor *piece = pieces.at[i];
    if (piece->numel == 0) continue;
    tn_scope_open(cx);
    tensor_copy(
        cx,
        tensor_alias(cx, result, shape_of(piece), result->strides, start * result->strides[dim]),
        piece);
    tn_scope_close(cx);
    start += piece->shape[dim];
  }
  return record(cx, result, &(derivative){join_backward, pieces, .attributes = ATTRIBUTES(dim)});
}

static bool require_some(tn_context *cx, tensor_list tensors) {
  return tensors.count > 0 || refuse(cx, TN_ERROR_ARGUMENT, "it needs at least one tensor");
}

tn_tensor *op_cat(tn_context *cx, tensor_list tensors, int64_t dim) {
  if (!require_some(cx, tensors)) return NULL;
  const tn_tensor *model = tensors.at[0];
  for (int64_t i = 0; i < tensors.count; i++) {
    if (!require_ndim(cx, tensors.at[i], "each tensor", 1, TN_MAX_DIMS) ||
        !require_same_device(cx, tensors.at[0], "the first tensor", tensors.at[i], "another")) {
      return NULL;
    }
    if (is_placeholder(shape_of(model))) model = tensors.at[i];
  }
  dim = is_placeholder(shape_of(model)) ? 0 : wrap_dim(cx, dim, model->ndim);

  dim_array shape = copy_dims(cx, shape_of(model));
  tn_memory_format format = suggested_format(model);
  int64_t total = 0;
  for (int64_t i = 0; i < tensors.count && !failed(cx); i++) {
    int_list piece = shape_of(tensors.at[i]);
    if (is_placeholder(piece)) continue;
    int64_t length = piece.at && dim < piece.count ? piece.at[dim] : 0;
    shape.at[dim] = length;
    if (!same_ints(piece, LIST(shape))) {
      return fail(cx, TN_ERROR_SHAPE,
                  "the shapes %s and %s (item %" PRId64
                  ") may differ only along dimension %" PRId64,
                  SHAPE_TEXT(model), INTS_TEXT(piece), i, dim);
    }
    if (__builtin_add_overflow(total, length, &total)) total = INT64_MAX;
    if (suggested_format(tensors.at[i]) != format) format = TN_CONTIGUOUS_FORMAT;
  }
  shape.at[dim] = total;
  return join_into(
      cx, tensor_new_in_format(cx, model->device, result_type(tensors), LIST(shape), format),
      tensors, dim);
}

tn_tensor *op_stack(tn_context *cx, tensor_list tensors, int64_t dim) {
  tn_tensor **pieces =
      require_some(cx, tensors) ? call_allocate(cx, tensors.count, sizeof(tn_tensor *)) : NULL;
  for (int64_t i = 0; pieces && i < tensors.count; i++) {
    if (!same_ints(shape_of(tensors.at[i]), shape_of(tensors.at[0]))) {
      return fail(cx, TN_ERROR_SHAPE,
                  "the tensors must be of equal size, but item 0 has the shape %s and item %" PRId64
                  " has %s",
                  SHAPE_TEXT(tensors.at[0]), i, SHAPE_TEXT(tensors.at[i]));
    }
    pieces[i] = tn_unsqueeze(cx, tensors.at[i], dim);
  }
  return tn_cat(cx, pieces, tensors.count, dim);
}
