#include "autograd/views.h"
#include "ops/op.h"
#include "ops/positions.h"

struct diagonal {
  int64_t offset, dim1, dim2;
};

static int64_t clamped(int64_t value, int64_t lowest, int64_t highest) {
  if (value < lowest) return lowest;
  return value < highest ? value : highest;
}

static struct diagonal diagonal_in(tn_context *cx, int64_t ndim, int64_t offset, int64_t dim1,
                                   int64_t dim2) {
  dim_mask(cx, INTS(dim1, dim2), ndim);
  return (struct diagonal){offset, wrap_dim(cx, dim1, ndim), wrap_dim(cx, dim2, ndim)};
}

static tn_tensor *view_of_diagonal(tn_context *cx, tn_tensor *input, struct diagonal which) {
  if (failed(cx)) return NULL;
  int64_t rows = input->shape[which.dim1], columns = input->shape[which.dim2];
  int64_t row = -clamped(which.offset, -rows, 0), column = clamped(which.offset, 0, columns);
  int64_t length = clamped(rows - row, 0, columns - column);
  int64_t down = input->strides[which.dim1], across = input->strides[which.dim2];
  dim_array shape = {0}, strides = {0};
  for (int64_t d = 0; d < input->ndim; d++) {
    if (d == which.dim1 || d == which.dim2) continue;
    append_dim(cx, &shape, input->shape[d]);
    append_dim(cx, &strides, input->strides[d]);
  }
  append_dim(cx, &shape, length);
  append_dim(cx, &strides, down + across);
  int64_t start = length > 0 ? row * down + column * across : 0;
  return view_new(cx, input, LIST(shape), strides.at, input->offset + start);
}

static void embed_backward(tn_context *cx, const grad_call *call) {
  const struct diagonal *which = call->attributes;
  call->input_grads[0] =
      tn_diagonal(cx, call->output_grads[0], which->offset, which->dim1, which->dim2);
}

/* Zeros of a shape, with `values` on a diagonal. */
static tn_tensor *embed(tn_context *cx, tn_tensor *values, int_list shape, struct diagonal which) {
  tn_tensor *result = tensor_fill(cx, tensor_new(cx, values->device, values->dtype, shape), 0);
  tensor_copy(cx, view_of_diagonal(cx, result, which), values);
  return record(cx, result,
                &(derivative){embed_backward, TENSORS(values), .attributes = ATTRIBUTES(which)});
}

static void diagonal_backward(tn_context *cx, const grad_call *call) {
  call->input_grads[0] = embed(cx, call->output_grads[0], input_shape(call, 0),
                               *(const struct diagonal *)call->attributes);
}

tn_tensor *op_diagonal(tn_context *cx, tn_tensor *input, int64_t offset, int64_t dim1,
                       int64_t dim2) {
  require_ndim(cx, input, "input", 2, TN_MAX_DIMS);
  struct diagonal which = diagonal_in(cx, input->ndim, offset, dim1, dim2);
  return record(cx, view_of_diagonal(cx, input, which),
                &(derivative){diagonal_backward, TENSORS(input), .attributes = ATTRIBUTES(which)});
}

tn_tensor *op_diag_embed(tn_context *cx, tn_tensor *input, int64_t offset, int64_t dim1,
                         int64_t dim2) {
  if (!require_ndim(cx, input, "input", 1, TN_MAX_DIMS - 1) ||
      !require_between(cx, (double)offset, -0x1p59, 0x1p59, "offset")) {
    return NULL;
  }
  struct diagonal which = diagonal_in(cx, input->ndim + 1, offset, dim1, dim2);
  if (failed(cx)) return NULL;
  int64_t side = input->shape[input->ndim - 1] + imaxabs(offset);
  dim_array shape = {input->ndim + 1};
  for (int64_t d = 0, next = 0; d < shape.count; d++)
    shape.at[d] = d == which.dim1 || d == which.dim2 ? side : input->shape[next++];
  return embed(cx, input, LIST(shape), which);
}

tn_tensor *op_diag(tn_context *cx, tn_tensor *input, int64_t diagonal) {
  if (!require_ndim(cx, input, "input", 1, 2)) return NULL;
  if (input->ndim == 1) return op_diag_embed(cx, input, diagonal, 0, 1);
  return tn_clone(cx, op_diagonal(cx, input, diagonal, 0, 1), TN_CONTIGUOUS_FORMAT);
}

tn_tensor *op_diagflat(tn_context *cx, tn_tensor *input, int64_t offset) {
  return tn_diag_embed(cx, tn_flatten(cx, input, 0, -1), offset, 0, 1);
}

tn_tensor *op_trace(tn_context *cx, tn_tensor *input) {
  if (!require_ndim(cx, input, "input", 2, 2)) return NULL;
  return tn_sum(cx, op_diagonal(cx, input, 0, 0, 1), TN_NONE, false, TN_DTYPE_DEFAULT);
}

static tn_tensor *triangle(tn_context *cx, tn_tensor *input, int64_t diagonal, bool upper) {
  if (!require_ndim(cx, input, "input", 2, TN_MAX_DIMS)) return NULL;
  if (input->numel == 0) return tn_clone(cx, input, TN_CONTIGUOUS_FORMAT);
  int64_t rows = input->shape[input->ndim - 2], columns = input->shape[input->ndim - 1];
  /* The column in which the diagonal crosses each row. */
  tn_tensor *crossings =
      integer_range(cx, input->device, rows, clamped(diagonal, -rows, columns), 1);
  tn_tensor *kept = (upper ? tn_ge : tn_le)(cx, integer_range(cx, input->device, columns, 0, 1),
                                            tn_unsqueeze(cx, crossings, 1));
  return only_where(cx, kept, input);
}

tn_tensor *op_tril(tn_context *cx, tn_tensor *input, int64_t diagonal) {
  return triangle(cx, input, diagonal, false);
}

tn_tensor *op_triu(tn_context *cx, tn_tensor *input, int64_t diagonal) {
  return triangle(cx, input, diagonal, true);
}
