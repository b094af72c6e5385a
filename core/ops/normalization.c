#include "ops/normalization.h"

#include <float.h>

#include "ops/fused.h"

struct moments moments_of(tn_context *cx, tn_tensor *x, int_list dims) {
  tn_tensor *mean = tn_mean(cx, x, ITEMS(dims), true, TN_DTYPE_DEFAULT);
  tn_tensor *centered = minus(cx, x, mean);
  tn_tensor *variance = tn_mean(cx, tn_square(cx, centered), ITEMS(dims), true, TN_DTYPE_DEFAULT);
  return (struct moments){mean, variance, centered};
}

tn_tensor *affine(tn_context *cx, tn_tensor *x, tn_tensor *weight, tn_tensor *bias) {
  if (weight) x = times(cx, x, weight);
  return bias ? plus(cx, x, bias) : x;
}

tn_tensor *along_channels(tn_context *cx, tn_tensor *values, int64_t ndim) {
  if (!values) return NULL;
  dim_array shape = {1, {values->numel}};
  while (shape.count < ndim - 1) shape.at[shape.count++] = 1;
  return tn_reshape(cx, values, ITEMS(shape));
}

static dim_array last_dims(int64_t count) {
  dim_array dims = {count};
  for (int64_t d = 0; d < count; d++) dims.at[d] = d - count;
  return dims;
}

static bool require_trailing_shape(tn_context *cx, const tn_tensor *input, int_list shape) {
  int64_t first = input->ndim - shape.count;
  if (shape.count > 0 && first >= 0 &&
      same_ints(sublist(shape_of(input), first, input->ndim), shape)) {
    return !failed(cx);
  }
  return refuse(cx, TN_ERROR_SHAPE,
                "normalized_shape %s must be one or more of the last extents of input's shape %s",
                INTS_TEXT(shape), SHAPE_TEXT(input));
}

/* The input as [rows, width], where a row is its last `dim_count` dimensions. */
struct layer_norm {
  int64_t dim_count, rows, width;
  double eps;
};

enum { INPUT, WEIGHT, BIAS, MEAN, RSTD };

static void compose_layer_norm(tn_context *cx, tn_tensor *const *inputs, const void *attributes,
                               tn_tensor **outputs) {
  const struct layer_norm *norm = attributes;
  dim_array dims = last_dims(norm->dim_count);
  struct moments moments = moments_of(cx, widened(cx, inputs[INPUT]), LIST(dims));
  tn_tensor *standard =
      times(cx, moments.centered, inverse_deviation(cx, moments.variance, norm->eps));
  outputs[0] = cast(cx, affine(cx, standard, inputs[WEIGHT], inputs[BIAS]), inputs[INPUT]->dtype);
}

static bool fused_layer_norm_backward(tn_context *cx, const grad_call *call) {
  const struct layer_norm *norm = call->attributes;
  tn_tensor *grad = call->output_grads[0], **grads = call->input_grads;
  if (!may_fuse_gradient(cx, KERNEL_LAYER_NORM_BACKWARD, grad)) return false;
  if (call->wanted[INPUT]) grads[INPUT] = tensor_new(cx, grad->device, grad->dtype, shape_of(grad));
  grads[WEIGHT] = new_wide_gradient(cx, call, WEIGHT);
  grads[BIAS] = new_wide_gradient(cx, call, BIAS);
  tn_layer_norm_backward_args args = {
      .grad_input = CONTIGUOUS_OPERAND(grads[INPUT], norm->rows, norm->width),
      .grad_weight = CONTIGUOUS_OPERAND(grads[WEIGHT], norm->width),
      .grad_bias = CONTIGUOUS_OPERAND(grads[BIAS], norm->width),
      .grad_output = CONTIGUOUS_OPERAND(tensor_contiguous(cx, grad), norm->rows, norm->width),
      .input = CONTIGUOUS_OPERAND(tensor_contiguous(cx, saved(cx, call, INPUT)), norm->rows,
                                  norm->width),
      .mean = OPERAND(saved(cx, call, MEAN)),
      .rstd = OPERAND(saved(cx, call, RSTD)),
      .weight = CONTIGUOUS_OPERAND(wide_operand(cx, saved(cx, call, WEIGHT)), norm->width),
  };
  return launch(cx, KERNEL_LAYER_NORM_BACKWARD, &args);
}

static void layer_norm_backward(tn_context *cx, const grad_call *call) {
  if (!fused_layer_norm_backward(cx, call)) differentiate_composition(cx, call, compose_layer_norm);
}

static tn_tensor *fused_layer_norm(tn_context *cx, tn_tensor *input, tn_tensor *weight,
                                   tn_tensor *bias, struct layer_norm norm) {
  if (!offers(cx, input->device, KERNEL_LAYER_NORM, input->dtype)) return NULL;
  tn_tensor *output = tensor_new(cx, input->device, input->dtype, shape_of(input));
  tn_tensor *mean = tensor_new(cx, input->device, wide_dtype(input->dtype), INTS(norm.rows));
  tn_tensor *rstd = tensor_new(cx, input->device, wide_dtype(input->dtype), INTS(norm.rows));
  tn_layer_norm_args args = {
      .output = CONTIGUOUS_OPERAND(output, norm.rows, norm.width),
      .mean = OPERAND(mean),
      .rstd = OPERAND(rstd),
      .input = CONTIGUOUS_OPERAND(tensor_contiguous(cx, input), norm.rows, norm.width),
      .weight = CONTIGUOUS_OPERAND(wide_operand(cx, weight), norm.width),
      .bias = CONTIGUOUS_OPERAND(wide_operand(cx, bias), norm.width),
      .eps = norm.eps,
  };
  if (!launch(cx, KERNEL_LAYER_NORM, &args)) return NULL;
  return record(cx, output,
                &(derivative){layer_norm_backward, TENSORS(input, weight, bias),
                              .saved = TENSORS(input, weight, bias, mean, rstd),
                              .attributes = ATTRIBUTES(norm)});
}

tn_tensor *op_layer_norm(tn_context *cx, tn_tensor *input, int_list normalized_shape,
                         tn_tensor *weight, tn_tensor *bias, double eps) {
  if (!require_floating(cx, input, "input") ||
      !require_trailing_shape(cx, input, normalized_shape) ||
      !require_parameter(cx, weight, "weight", input, normalized_shape) ||
      !require_parameter(cx, bias, "bias", input, normalized_shape)) {
    return NULL;
  }
  int64_t rows = product(sublist(shape_of(input), 0, input->ndim - normalized_shape.count));
  struct layer_norm norm = {normalized_shape.count, rows, product(normalized_shape), eps};
  tn_tensor *output = fused_layer_norm(cx, input, weight, bias, norm);
  return output ? output : composed(cx, compose_layer_norm, TENSORS(input, weight, bias).at, &norm);
}
