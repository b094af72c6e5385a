#include "ops/op.h"
#include "ops/reduction.h"

struct choice {
  struct reduction reduction;
  bool nan_wins; /* or else, as in amax, a result of NaN gives a gradient of NaN */
};

static void chosen_backward(tn_context *cx, const grad_call *call) {
  const struct choice *choice = call->attributes;
  int_list shape = input_shape(call, 0);
  tn_tensor *input = saved(cx, call, 0);
  tn_tensor *result = with_kept_dims(cx, saved(cx, call, 1), shape, choice->reduction);
  tn_tensor *winners = tn_eq(cx, input, result);
  if (choice->nan_wins) {
    tn_logical_or_(cx, winners, tn_logical_and(cx, tn_isnan(cx, input), tn_isnan(cx, result)));
  }
  tn_tensor *count = reduce(cx, KERNEL_SUM, winners, choice->reduction, TN_INT64);
  tn_tensor *share = over(cx, widened(cx, call->output_grads[0]), count);
  call->input_grads[0] = times(cx, with_kept_dims(cx, share, shape, choice->reduction), winners);
}

static tn_tensor *record_choice(tn_context *cx, tn_tensor *result, tn_tensor *input,
                                struct choice choice) {
  return record(cx, result,
                &(derivative){chosen_backward, TENSORS(input), .saved = TENSORS(input, result),
                              .attributes = ATTRIBUTES(choice)});
}

tn_tensor *record_chosen(tn_context *cx, tn_tensor *result, tn_tensor *input,
                         struct reduction reduction) {
  return record_choice(cx, result, input, (struct choice){reduction, true});
}

static tn_tensor *extreme(tn_context *cx, kernel_id kernel, tn_tensor *input,
                          struct choice choice) {
  return record_choice(cx, reduce(cx, kernel, input, choice.reduction, input->dtype), input,
                       choice);
}

tn_tensor *op_amax(tn_context *cx, tn_tensor *input, int_list dim, bool keepdim) {
  return extreme(cx, KERNEL_AMAX, input, (struct choice){reduction_over(cx, input, dim, keepdim)});
}

tn_tensor *op_amin(tn_context *cx, tn_tensor *input, int_list dim, bool keepdim) {
  return extreme(cx, KERNEL_AMIN, input, (struct choice){reduction_over(cx, input, dim, keepdim)});
}

aminmax_result op_aminmax(tn_context *cx, tn_tensor *input, const int64_t *dim, bool keepdim) {
  return (aminmax_result){op_amin(cx, input, optional_dim(dim), keepdim),
                          op_amax(cx, input, optional_dim(dim), keepdim)};
}

tn_tensor *op_max(tn_context *cx, tn_tensor *input) {
  return extreme(cx, KERNEL_AMAX, input, (struct choice){{UINT32_MAX}, true});
}

tn_tensor *op_min(tn_context *cx, tn_tensor *input) {
  return extreme(cx, KERNEL_AMIN, input, (struct choice){{UINT32_MAX}, true});
}

/* The position of the extreme along a wrapped dimension. */
static tn_tensor *position(tn_context *cx, kernel_id kernel, tn_tensor *input, int64_t dim,
                           bool keepdim) {
  struct reduction reduction = {1U << dim, keepdim};
  if (!require_elements(cx, input, reduction)) return NULL;
  dim_array shape = reduced_shape(shape_of(input), reduction);
  tn_tensor *indices = tensor_new(cx, input->device, TN_INT64, LIST(shape));
  tn_tensor *lanes = tensor_lanes(cx, input, dim);
  if (!lanes) return NULL;
  tn_tensor *places = tensor_reshaped(cx, indices, INTS(lanes->shape[0], 1, lanes->shape[2]));
  launch(cx, kernel, &(tn_arg_reduce_args){OPERAND(places), OPERAND(lanes)});
  return indices;
}

static tn_tensor *arg_extreme(tn_context *cx, kernel_id kernel, tn_tensor *input,
                              const int64_t *dim, bool keepdim) {
  if (!require_not_bool(cx, input, "input")) return NULL;
  if (dim) return position(cx, kernel, input, wrap_dim(cx, *dim, input->ndim), keepdim);
  dim_array shape = reduced_shape(shape_of(input), (struct reduction){UINT32_MAX, keepdim});
  tn_tensor *flat = tensor_reshaped(cx, input, INTS(input->numel));
  return tensor_reshaped(cx, position(cx, kernel, flat, 0, false), LIST(shape));
}

tn_tensor *op_argmax(tn_context *cx, tn_tensor *input, const int64_t *dim, bool keepdim) {
  return arg_extreme(cx, KERNEL_ARGMAX, input, dim, keepdim);
}

tn_tensor *op_argmin(tn_context *cx, tn_tensor *input, const int64_t *dim, bool keepdim) {
  return arg_extreme(cx, KERNEL_ARGMIN, input, dim, keepdim);
}

/* The extreme values; their positions go to `*indices`. */
static tn_tensor *extreme_along(tn_context *cx, kernel_id kernel, tn_tensor *input, int64_t dim,
                                bool keepdim, tn_tensor **indices) {
  dim = wrap_dim(cx, dim, input->ndim);
  *indices = position(cx, kernel, input, dim, true);
  tn_tensor *values = tn_gather(cx, input, dim, *indices);
  if (keepdim) return values;
  *indices = tn_squeeze(cx, *indices, &dim, 1);
  return tn_squeeze(cx, values, &dim, 1);
}

max_dim_result op_max_dim(tn_context *cx, tn_tensor *input, int64_t dim, bool keepdim) {
  max_dim_result result;
  result.values = extreme_along(cx, KERNEL_ARGMAX, input, dim, keepdim, &result.indices);
  return result;
}

min_dim_result op_min_dim(tn_context *cx, tn_tensor *input, int64_t dim, bool keepdim) {
  min_dim_result result;
  result.values = extreme_along(cx, KERNEL_ARGMIN, input, dim, keepdim, &result.indices);
  return result;
}
