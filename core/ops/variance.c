#include "ops/pointwise.h"
#include "ops/reduction.h"

/* The first of the elements that go into each result, unrecorded. */
static tn_tensor *first_of_each(tn_context *cx, tn_tensor *x, struct reduction reduction) {
  if (failed(cx) || x->numel == 0) return whole(cx, 0);
  dim_array shape = reduced_shape(shape_of(x), (struct reduction){reduction.mask, true});
  return tensor_alias(cx, x, LIST(shape), x->strides, x->offset);
}

/* In the wide dtype. Measuring from one of the elements makes that of equal ones exactly 0. */
static tn_tensor *variance(tn_context *cx, tn_tensor *input, int_list dim, double correction,
                           bool keepdim) {
  if (!require_floating(cx, input, "input")) return NULL;
  struct reduction reduction = reduction_over(cx, input, dim, keepdim);
  tn_tensor *x = widened(cx, input), *deviations = minus(cx, x, first_of_each(cx, x, reduction));
  tn_sub_(cx, deviations, tn_mean(cx, deviations, ITEMS(dim), true, TN_DTYPE_DEFAULT), NULL);
  tn_tensor *total = tn_sum(cx, tn_square(cx, deviations), ITEMS(dim), keepdim, TN_DTYPE_DEFAULT);
  double freedom = (double)reduced_count(shape_of(input), reduction) - correction;
  return over(cx, total, real(cx, fmax(0, freedom)));
}

tn_tensor *op_var(tn_context *cx, tn_tensor *input, int_list dim, double correction, bool keepdim) {
  return cast(cx, variance(cx, input, dim, correction, keepdim), input->dtype);
}

/* That of a square root, except that no spread has no slope. */
static tn_tensor *std_gradient(tn_context *cx, const point *at) {
  return except_where(cx, is_zero(cx, at->result), over(cx, at->grad, scaled(cx, at->result, 2)));
}

tn_tensor *op_std(tn_context *cx, tn_tensor *input, int_list dim, double correction, bool keepdim) {
  tn_tensor *root =
      apply(cx, wide_dtype(input->dtype), TENSORS(variance(cx, input, dim, correction, keepdim)),
            &(function){KERNEL_SQRT, {std_gradient}, KEEPS_RESULT});
  return cast(cx, root, input->dtype);
}

var_mean_result op_var_mean(tn_context *cx, tn_tensor *input, int_list dim, double correction,
                            bool keepdim) {
  return (var_mean_result){op_var(cx, input, dim, correction, keepdim),
                           tn_mean(cx, input, ITEMS(dim), keepdim, TN_DTYPE_DEFAULT)};
}

std_mean_result op_std_mean(tn_context *cx, tn_tensor *input, int_list dim, double correction,
                            bool keepdim) {
  return (std_mean_result){op_std(cx, input, dim, correction, keepdim),
                           tn_mean(cx, input, ITEMS(dim), keepdim, TN_DTYPE_DEFAULT)};
}
