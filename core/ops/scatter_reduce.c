#include "ops/gather.h"
#include "ops/op.h"
#include "ops/positions.h"
#include "ops/slice_update.h"

struct combining {
  int64_t dim;
  tn_combination reduce;
  bool include_self;
};

/* The value that changes nothing that it is combined with. */
static tn_tensor *neutral(tn_context *cx, tn_combination reduce, tn_dtype dtype) {
  if (reduce != TN_COMBINATION_AMAX && reduce != TN_COMBINATION_AMIN)
    return whole(cx, reduce == TN_COMBINATION_PROD);
  bool lowest = reduce == TN_COMBINATION_AMAX;
  if (is_floating(dtype)) return real(cx, lowest ? -INFINITY : INFINITY);
  if (dtype == TN_BOOL) return whole(cx, !lowest);
  if (dtype == TN_UINT8) return whole(cx, lowest ? 0 : UINT8_MAX);
  int64_t highest = INT64_MAX >> (64 - 8 * tn_dtype_size(dtype));
  return whole(cx, lowest ? -highest - 1 : highest);
}

/* Unrecorded and in place. A mean is left as its sum. */
static tn_tensor *combine_into(tn_context *cx, tn_tensor *target, tn_tensor *index, tn_tensor *src,
                               struct combining how) {
  static const kernel_id kernels[] = {
      [TN_COMBINATION_SUM] = KERNEL_SCATTER_ADD,  [TN_COMBINATION_PROD] = KERNEL_SCATTER_MUL,
      [TN_COMBINATION_MEAN] = KERNEL_SCATTER_ADD, [TN_COMBINATION_AMAX] = KERNEL_SCATTER_MAX,
      [TN_COMBINATION_AMIN] = KERNEL_SCATTER_MIN,
  };
  if (failed(cx)) return NULL;
  if (!how.include_self) {
    scatter_into(cx, KERNEL_SCATTER, target, how.dim, index,
                 neutral(cx, how.reduce, target->dtype));
  }
  return scatter_into(cx, kernels[how.reduce], target, how.dim, index, src);
}

/* For each element of `like`, the sum of the flags, or of a number, that the index sends there. */
static tn_tensor *tally(tn_context *cx, tn_tensor *like, int64_t dim, tn_tensor *index,
                        tn_tensor *flags) {
  tn_tensor *counts = tn_zeros_like(cx, like, TN_INT64, NULL, TN_PRESERVE_FORMAT);
  return scatter_into(cx, KERNEL_SCATTER_ADD, counts, dim, index, cast(cx, flags, TN_INT64));
}

/* How many values go into each mean; 1 for an element that none reaches. */
static tn_tensor *mean_counts(tn_context *cx, tn_tensor *like, tn_tensor *index,
                              struct combining how) {
  tn_tensor *one = whole(cx, 1), *counts = tally(cx, like, how.dim, index, one);
  return how.include_self ? plus(cx, counts, one) : tn_maximum(cx, counts, one);
}

static tn_tensor *combined(tn_context *cx, tn_tensor *input, tn_tensor *index, tn_tensor *src,
                           struct combining how);

static tn_tensor *one_where(tn_context *cx, tn_tensor *condition, tn_tensor *x) {
  return tn_where(cx, condition, whole(cx, 1), x);
}

/* A factor's gradient is the product of the others. That is the result over the factor or, for a
 * factor that is the only zero, the result with a one in its place. */
static void product_gradients(tn_context *cx, const grad_call *call, tn_tensor *index,
                              struct combining how) {
  tn_tensor *grad = call->output_grads[0], *zero = whole(cx, 0);
  tn_tensor *input = saved(cx, call, 1), *src = saved(cx, call, 2), *result = saved(cx, call, 3);
  if (call->wanted[0]) {
    tn_tensor *factor = one_where(cx, tn_eq(cx, input, zero), input);
    call->input_grads[0] = over(cx, times(cx, grad, combined(cx, factor, index, src, how)), factor);
  }
  if (!call->wanted[1]) return;
  tn_tensor *is_zero = tn_eq(cx, src, zero);
  tn_tensor *zeros = tn_gather(cx, tally(cx, input, how.dim, index, is_zero), how.dim, index);
  tn_tensor *alone = tn_logical_and(cx, is_zero, tn_eq(cx, zeros, whole(cx, 1)));
  tn_tensor *without_zero = combined(cx, input, index, one_where(cx, alone, src), how);
  tn_tensor *others =
      tn_where(cx, alone, tn_gather(cx, without_zero, how.dim, index),
               over(cx, tn_gather(cx, result, how.dim, index), one_where(cx, is_zero, src)));
  if (recording(cx) &&
      tn_item_i64(cx, tn_any(cx, tn_gt(cx, zeros, whole(cx, 1)), TN_NONE, false))) {
    /* With two zeros in a product this formula's own derivative is wrong. */
    others = record(cx, tensor_detached(cx, others), &(derivative){missing_backward, TENSORS(src)});
  }
  call->input_grads[1] = times(cx, tn_gather(cx, grad, how.dim, index), others);
}

/* Equal winners share the gradient. */
static void extreme_gradients(tn_context *cx, const grad_call *call, tn_tensor *index,
                              int64_t dim) {
  tn_tensor *result = saved(cx, call, 3), *input_won = tn_eq(cx, saved(cx, call, 1), result);
  tn_tensor *src_won = tn_eq(cx, saved(cx, call, 2), tn_gather(cx, result, dim, index));
  tn_tensor *winners = plus(cx, tally(cx, result, dim, index, src_won), input_won);
  tn_tensor *share = over(cx, widened(cx, call->output_grads[0]), winners);
  if (call->wanted[0]) call->input_grads[0] = times(cx, share, input_won);
  if (call->wanted[1]) call->input_grads[1] = times(cx, tn_gather(cx, share, dim, index), src_won);
}

static bool is_linear(tn_combination reduce) {
  return reduce == TN_COMBINATION_SUM || reduce == TN_COMBINATION_MEAN;
}

static void combined_backward(tn_context *cx, const grad_call *call) {
  struct combining how = *(const struct combining *)call->attributes;
  tn_tensor *grad = call->output_grads[0], *index = saved(cx, call, 0);
  if (is_linear(how.reduce)) {
    if (how.reduce == TN_COMBINATION_MEAN)
      grad = over(cx, widened(cx, grad), mean_counts(cx, grad, index, how));
    call->input_grads[0] = grad;
    if (call->wanted[1]) call->input_grads[1] = tn_gather(cx, grad, how.dim, index);
  } else if (how.reduce == TN_COMBINATION_PROD) {
    product_gradients(cx, call, index, how);
  } else {
    extreme_gradients(cx, call, index, how.dim);
  }
  if (call->wanted[0] && !how.include_self)
    call->input_grads[0] = tn_scatter(cx, call->input_grads[0], how.dim, index, whole(cx, 0));
}

/* `src` has the index's shape. */
static tn_tensor *combined(tn_context *cx, tn_tensor *input, tn_tensor *index, tn_tensor *src,
                           struct combining how) {
  if (failed(cx)) return NULL;
  bool is_mean = how.reduce == TN_COMBINATION_MEAN;
  tn_dtype dtype = is_mean ? wide_dtype(input->dtype) : input->dtype;
  tn_tensor *result = tensor_clone(cx, input, input->device, dtype, TN_PRESERVE_FORMAT);
  combine_into(cx, result, index, tensor_as(cx, src, dtype), how);
  if (is_mean) {
    tn_rounding rounding = is_floating(dtype) ? TN_ROUNDING_NONE : TN_ROUNDING_FLOOR;
    result = tn_div(cx, result, mean_counts(cx, input, index, how), rounding);
    result = tensor_as(cx, result, input->dtype);
  }
  tensor_list needed = {TN_ARRAY(tn_tensor *, index, input, src, result),
                        is_linear(how.reduce) ? 1 : 4};
  return record(cx, result,
                &(derivative){combined_backward, TENSORS(input, src), .saved = needed,
                              .attributes = ATTRIBUTES(how)});
}

/* The corner of `src` that the index covers, after the checks that the two need. */
static tn_tensor *values_to_combine(tn_context *cx, const tn_tensor *input, const tn_tensor *index,
                                    tn_tensor *src, tn_combination reduce) {
  if (is_scalar(src))
    src = tn_full(cx, ITEMS(shape_of(index)), src, input->dtype, input->device->name);
  if (!require_alike(cx, input, "input", src, "src")) return NULL;
  if (reduce == TN_COMBINATION_MEAN && !require_not_bool(cx, input, "input")) return NULL;
  if (same_ints(shape_of(src), shape_of(index))) return src;
  if (index->numel == 0 || (index->ndim == 0 && src->ndim == 1) ||
      (index->ndim == 1 && src->ndim == 0)) {
    src = tn_narrow(cx, tn_flatten(cx, src, 0, -1), 0, 0, index->numel);
    return tn_reshape(cx, src, ITEMS(shape_of(index)));
  }
  if (!require_ndim(cx, src, "src", index->ndim, index->ndim)) return NULL;
  for (int64_t d = 0; d < index->ndim; d++) src = tn_narrow(cx, src, d, 0, index->shape[d]);
  return src;
}

tn_tensor *op_scatter_reduce(tn_context *cx, tn_tensor *input, int64_t dim, tn_tensor *index,
                             tn_tensor *src, tn_combination reduce, bool include_self) {
  struct combining how = {wrap_dim(cx, dim, input->ndim), reduce, include_self};
  return combined(cx, input, index, values_to_combine(cx, input, index, src, reduce), how);
}

void op_scatter_reduce_(tn_context *cx, tn_tensor *input, int64_t dim, tn_tensor *index,
                        tn_tensor *src, tn_combination reduce, bool include_self) {
  struct combining how = {wrap_dim(cx, dim, input->ndim), reduce, include_self};
  if (!begin_write(cx, input)) return;
  src = source_for_write(cx, values_to_combine(cx, input, index, src, reduce), input);
  index = index_for_write(cx, index, input, how.dim);
  if (reduce == TN_COMBINATION_MEAN || any_tracked(cx, TENSORS(input, src))) {
    tn_tensor *before = value_before_write(cx, TENSORS(input, src));
    write_result(cx, input, combined(cx, before, index, src, how));
  } else {
    combine_into(cx, input, index, src, how);
  }
}

/* The index of the scatter_reduce that does the work. */
static tn_tensor *index_to_reduce(tn_context *cx, const tn_tensor *input, int64_t dim,
                                  tn_tensor *index, const tn_tensor *source,
                                  tn_combination reduce) {
  if (reduce == TN_COMBINATION_SUM)
    return fail(cx, TN_ERROR_ARGUMENT, "reduce must be prod, mean, amax or amin; use index_add");
  dim = wrap_dim(cx, dim, input->ndim);
  if (!require_slices(cx, input, dim, index, source)) return NULL;
  return index_of_slices(cx, index, shape_of(input), dim);
}

tn_tensor *op_index_reduce(tn_context *cx, tn_tensor *input, int64_t dim, tn_tensor *index,
                           tn_tensor *source, tn_combination reduce, bool include_self) {
  index = index_to_reduce(cx, input, dim, index, source, reduce);
  return tn_scatter_reduce(cx, input, dim, index, source, reduce, include_self);
}

void op_index_reduce_(tn_context *cx, tn_tensor *input, int64_t dim, tn_tensor *index,
                      tn_tensor *source, tn_combination reduce, bool include_self) {
  index = index_to_reduce(cx, input, dim, index, source, reduce);
  tn_scatter_reduce_(cx, input, dim, index, source, reduce, include_self);
}
