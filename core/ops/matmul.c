#include "ops/matmul.h"

#include <tenon/autograd.h>

#include "ops/op.h"

/* A tensor's memory as the kernels see it: a batch of matrices. */
struct matrices {
  tn_tensor *tensor;
  int64_t shape[3], strides[3];
};

#define MATRICES(matrices) OPERAND_AS((matrices).tensor, 3, (matrices).shape, (matrices).strides)

/* A tensor that broadcasts to [batch, rows, columns]. */
static struct matrices broadcast_matrices(tn_tensor *tensor, int64_t batch, int64_t rows,
                                          int64_t columns) {
  struct matrices result = {tensor, {batch, rows, columns}};
  broadcast_strides(shape_of(tensor), strides_of(tensor).at, (int_list){result.shape, 3},
                    result.strides);
  return result;
}

/* A tensor of two or three dimensions. */
static struct matrices matrices_of(tn_tensor *tensor) {
  const int64_t *end = tensor->shape + tensor->ndim;
  return broadcast_matrices(tensor, tensor->ndim == 3 ? end[-3] : 1, end[-2], end[-1]);
}

/* One matrix with a row for each position of the leading dimensions. */
static struct matrices rows_of(tn_context *cx, tn_tensor *tensor) {
  int64_t rows = product(sublist(shape_of(tensor), 0, tensor->ndim - 1));
  struct matrices result = {tensor, {1, rows, tensor->shape[tensor->ndim - 1]}};
  if (!strides_for_view(tensor, (int_list){result.shape, 3}, result.strides)) {
    result = (struct matrices){
        tensor_contiguous(cx, tensor), {1, rows, result.shape[2]}, {0, result.shape[2], 1}};
  }
  return result;
}

static struct matrices transposed(struct matrices m) {
  return (struct matrices){
      m.tensor, {m.shape[0], m.shape[2], m.shape[1]}, {m.strides[0], m.strides[2], m.strides[1]}};
}

static struct matrices new_product(tn_context *cx, const struct matrices *left,
                                   const struct matrices *right, int_list shape) {
  int64_t rows = left->shape[1], columns = right->shape[2];
  tn_tensor *output =
      failed(cx) ? NULL : tensor_new(cx, left->tensor->device, left->tensor->dtype, shape);
  return (struct matrices){
      output, {left->shape[0], rows, columns}, {output ? rows * columns : 0, columns, 1}};
}

/* left @ right, unrecorded, under any shape with as many elements. */
static tn_tensor *multiply(tn_context *cx, struct matrices left, struct matrices right,
                           int_list shape) {
  struct matrices output = new_product(cx, &left, &right, shape);
  if (left.shape[2] == 0) return tensor_fill(cx, output.tensor, 0);
  launch(cx, KERNEL_MATMUL, &(tn_matmul_args){MATRICES(output), MATRICES(left), MATRICES(right)});
  return output.tensor;
}

/* beta * addend + alpha * (left @ right) in one kernel, unrecorded; NULL if it must be composed. */
static tn_tensor *multiply_add(tn_context *cx, tn_tensor *addend, struct matrices left,
                               struct matrices right, double beta, double alpha, int_list shape) {
  if (beta == 0 || alpha == 0 || !offers(cx, addend->device, KERNEL_ADDMM, addend->dtype))
    return NULL;
  struct matrices output = new_product(cx, &left, &right, shape);
  struct matrices added =
      broadcast_matrices(addend, output.shape[0], output.shape[1], output.shape[2]);
  tn_addmm_args args = {
      MATRICES(output), MATRICES(added), MATRICES(left), MATRICES(right), beta, alpha};
  return launch(cx, KERNEL_ADDMM, &args) ? output.tensor : NULL;
}

static bool mismatch(tn_context *cx, int64_t m, int64_t k, int64_t other_k, int64_t n) {
  return refuse(cx, TN_ERROR_SHAPE,
                "the shapes %" PRId64 "x%" PRId64 " and %" PRId64 "x%" PRId64
                " cannot be multiplied",
                m, k, other_k, n);
}

bool require_factors(tn_context *cx, tn_tensor *left, const char *left_name, tn_tensor *right,
                     const char *right_name, int64_t ndim) {
  if (!require_ndim(cx, left, left_name, ndim, ndim) ||
      !require_ndim(cx, right, right_name, ndim, ndim) ||
      !require_alike(cx, left, left_name, right, right_name) ||
      !require_not_bool(cx, left, left_name)) {
    return false;
  }
  struct matrices a = matrices_of(left), b = matrices_of(right);
  if (a.shape[0] != b.shape[0]) {
    return refuse(cx, TN_ERROR_SHAPE, "the batches of %s and %s differ", SHAPE_TEXT(left),
                  SHAPE_TEXT(right));
  }
  return a.shape[2] == b.shape[1] || mismatch(cx, a.shape[1], a.shape[2], b.shape[1], b.shape[2]);
}

static tn_tensor *flipped(tn_context *cx, tn_tensor *matrix) {
  return tn_transpose(cx, matrix, -1, -2);
}

struct product_attributes {
  double beta, alpha;
  bool column_major[2];
};

/* a @ b, laid out by columns if the factor that it is the gradient of is. */
static tn_tensor *laid_out_product(tn_context *cx, tn_tensor *a, tn_tensor *b, bool column_major) {
  return column_major ? flipped(cx, tn_matmul(cx, flipped(cx, b), flipped(cx, a)))
                      : tn_matmul(cx, a, b);
}

/* The inputs are the two factors and, for addmm, the addend. */
static void product_backward(tn_context *cx, const grad_call *call) {
  const struct product_attributes *how = call->attributes;
  tn_tensor *grad = call->output_grads[0];
  if (call->wanted[2]) call->input_grads[2] = how->beta == 1 ? grad : scaled(cx, grad, how->beta);
  if (how->alpha != 1) grad = scaled(cx, grad, how->alpha);
  if (call->wanted[0]) {
    call->input_grads[0] =
        laid_out_product(cx, grad, flipped(cx, saved(cx, call, 1)), how->column_major[0]);
  }
  if (call->wanted[1]) {
    call->input_grads[1] =
        laid_out_product(cx, flipped(cx, saved(cx, call, 0)), grad, how->column_major[1]);
  }
}

static bool is_column_major(const tn_tensor *matrix) {
  return !matrix->is_contiguous && matrix->strides[matrix->ndim - 2] == 1;
}

static tn_tensor *record_product(tn_context *cx, tn_tensor *result, tn_tensor *left,
                                 tn_tensor *right, tn_tensor *addend, double beta, double alpha) {
  struct product_attributes how = {beta, alpha, {is_column_major(left), is_column_major(right)}};
  return record(
      cx, result,
      &(derivative){product_backward, TENSORS(left, right, addend),
                    .saved = TENSORS(needed_by(cx, right, left), needed_by(cx, left, right)),
                    .attributes = ATTRIBUTES(how)});
}

static tn_tensor *matrix_product(tn_context *cx, tn_tensor *input, tn_tensor *mat2, int64_t ndim) {
  if (!require_factors(cx, input, "input", mat2, "mat2", ndim)) return NULL;
  dim_array shape = copy_dims(cx, shape_of(input));
  shape.at[ndim - 1] = mat2->shape[ndim - 1];
  return record_product(cx, multiply(cx, matrices_of(input), matrices_of(mat2), LIST(shape)), input,
                        mat2, NULL, 0, 1);
}

tn_tensor *op_mm(tn_context *cx, tn_tensor *input, tn_tensor *mat2) {
  return matrix_product(cx, input, mat2, 2);
}

tn_tensor *op_bmm(tn_context *cx, tn_tensor *input, tn_tensor *mat2) {
  return matrix_product(cx, input, mat2, 3);
}

/* A factor with its batch dimensions broadcast, and then merged into one. */
static tn_tensor *batched(tn_context *cx, tn_tensor *factor, dim_array batch) {
  int64_t count = product(LIST(batch)), rows = factor->shape[factor->ndim - 2],
          columns = factor->shape[factor->ndim - 1];
  append_dim(cx, &batch, rows);
  append_dim(cx, &batch, columns);
  return tn_reshape(cx, tn_expand(cx, factor, ITEMS(batch)), TN_INTS(count, rows, columns));
}

tn_tensor *op_matmul(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  if (!require_ndim(cx, input, "input", 1, TN_MAX_DIMS) ||
      !require_ndim(cx, other, "other", 1, TN_MAX_DIMS) ||
      !require_alike(cx, input, "input", other, "other")) {
    return NULL;
  }
  if (other->ndim == 1)
    return tn_squeeze(cx, tn_matmul(cx, input, tn_unsqueeze(cx, other, 1)), TN_INTS(-1));
  if (input->ndim == 1)
    return tn_squeeze(cx, tn_matmul(cx, tn_unsqueeze(cx, input, 0), other), TN_INTS(-2));
  if (input->ndim == 2 && other->ndim == 2) return op_mm(cx, input, other);

  dim_array shape = copy_dims(cx, sublist(shape_of(input), 0, input->ndim - 2));
  if (!broadcast_with(cx, &shape, sublist(shape_of(other), 0, other->ndim - 2))) return NULL;
  tn_tensor *result = other->ndim == 2
                          ? tn_mm(cx, tn_flatten(cx, input, 0, -2), other)
                          : tn_bmm(cx, batched(cx, input, shape), batched(cx, other, shape));
  append_dim(cx, &shape, input->shape[input->ndim - 2]);
  append_dim(cx, &shape, other->shape[other->ndim - 1]);
  return tn_reshape(cx, result, ITEMS(shape));
}

tn_tensor *add_product(tn_context *cx, tn_tensor *input, tn_tensor *left, tn_tensor *right,
                       tn_tensor *beta, tn_tensor *alpha) {
  if (!require_alike(cx, input, "input", left, "the product")) return NULL;
  dim_array extents = copy_dims(cx, shape_of(left));
  extents.at[left->ndim - 1] = right->shape[left->ndim - 1];
  int_list shape = LIST(extents);
  if (!broadcasts_to(shape_of(input), shape)) {
    return fail(cx, TN_ERROR_SHAPE, "input has the shape %s, which does not broadcast to %s",
                SHAPE_TEXT(input), INTS_TEXT(shape));
  }
  if (!is_floating(input->dtype)) {
    tn_tensor *term = times(cx, tn_matmul(cx, left, right), whole(cx, scalar_i64(alpha)));
    return tn_add(cx, term, input, whole(cx, scalar_i64(beta)));
  }
  double b = scalar_f64(beta), a = scalar_f64(alpha);
  tn_tensor *result = multiply_add(cx, input, matrices_of(left), matrices_of(right), b, a, shape);
  if (!result) {
    /* A term whose factor is 0 is left out, so that a NaN in it does not spread. */
    bool was_recording = tn_set_grad_enabled(cx, false);
    result = a == 0 ? tn_zeros(cx, ITEMS(shape), wide_dtype(input->dtype), input->device->name)
                    : scaled(cx, tn_matmul(cx, widened(cx, left), widened(cx, right)), a);
    if (b != 0) tn_add_(cx, result, input, beta);
    result = cast(cx, result, input->dtype);
    tn_set_grad_enabled(cx, was_recording);
  }
  return record_product(cx, result, left, right, input, b, a);
}

tn_tensor *op_addmm(tn_context *cx, tn_tensor *input, tn_tensor *mat1, tn_tensor *mat2,
                    tn_tensor *beta, tn_tensor *alpha) {
  if (!require_factors(cx, mat1, "mat1", mat2, "mat2", 2)) return NULL;
  return add_product(cx, input, mat1, mat2, beta, alpha);
}

static tn_tensor *as_matrix(tn_context *cx, tn_tensor *tensor) {
  if (failed(cx)) return NULL;
  return tensor->ndim == 1 ? tn_unsqueeze(cx, tensor, 0) : tn_flatten(cx, tensor, 0, -2);
}

static void linear_backward(tn_context *cx, const grad_call *call) {
  tn_tensor *grad = call->output_grads[0], *rows = as_matrix(cx, grad);
  if (call->wanted[0]) {
    call->input_grads[0] = tn_mm(cx, rows, saved(cx, call, 1));
    if (grad->ndim != 2)
      call->input_grads[0] = tn_view(cx, call->input_grads[0], ITEMS(input_shape(call, 0)));
  }
  if (call->wanted[1])
    call->input_grads[1] = tn_mm(cx, flipped(cx, rows), as_matrix(cx, saved(cx, call, 0)));
  call->input_grads[2] = rows;
}

tn_tensor *op_linear(tn_context *cx, tn_tensor *input, tn_tensor *weight, tn_tensor *bias) {
  if (!require_ndim(cx, input, "input", 1, TN_MAX_DIMS) ||
      !require_ndim(cx, weight, "weight", 1, 2) ||
      !require_alike(cx, input, "input", weight, "weight") ||
      !require_alike(cx, input, "input", bias, "bias") || !require_not_bool(cx, input, "input")) {
    return NULL;
  }
  if (weight->ndim == 2 && (!bias || same_ints(shape_of(bias), INTS(weight->shape[0])))) {
    struct matrices left = rows_of(cx, input), right = transposed(matrices_of(weight));
    if (left.shape[2] != right.shape[1])
      mismatch(cx, left.shape[1], left.shape[2], right.shape[1], right.shape[2]);
    dim_array shape = copy_dims(cx, shape_of(input));
    shape.at[shape.count - 1] = weight->shape[0];
    tn_tensor *result = bias ? multiply_add(cx, bias, left, right, 1, 1, LIST(shape))
                             : multiply(cx, left, right, LIST(shape));
    if (result) {
      return record(cx, result,
                    &(derivative){linear_backward, TENSORS(input, weight, bias),
                                  .saved = TENSORS(needed_by(cx, weight, input),
                                                   needed_by(cx, input, weight))});
    }
  }
  tn_tensor *result = tn_matmul(cx, widened(cx, input), tn_t(cx, widened(cx, weight)));
  return cast(cx, bias ? plus(cx, result, bias) : result, input->dtype);
}
