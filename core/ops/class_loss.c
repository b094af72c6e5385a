#include "ops/fused.h"
#include "ops/loss.h"
#include "ops/normalization.h"

struct class_loss {
  int64_t ignore_index;
  double label_smoothing;
  tn_reduction reduction;
};

/* The input is [rows, classes], and the target int64 [rows]. */
enum { INPUT, TARGET, WEIGHT, TOTAL_WEIGHT, STATISTICS };

/* The loss of each row of log-probabilities, reduced. */
static tn_tensor *negative_log_likelihood(tn_context *cx, tn_tensor *logs, tn_tensor *target,
                                          tn_tensor *weight, const struct class_loss *loss) {
  tn_tensor *counts = tn_ne(cx, target, whole(cx, loss->ignore_index));
  tn_tensor *classes = only_where(cx, counts, target);
  tn_tensor *shares = weight ? only_where(cx, counts, tn_gather(cx, weight, 0, classes)) : counts;
  logs = weighted(cx, logs, weight);
  tn_tensor *likelihoods =
      tn_squeeze(cx, tn_gather(cx, logs, 1, tn_unsqueeze(cx, classes, 1)), TN_INTS(1));
  if (loss->label_smoothing > 0) {
    likelihoods = tn_add(cx, scaled(cx, likelihoods, 1 - loss->label_smoothing),
                         tn_mean(cx, logs, TN_INTS(1), false, TN_DTYPE_DEFAULT),
                         real(cx, loss->label_smoothing));
  }
  tn_tensor *losses = only_where(cx, counts, tn_neg(cx, likelihoods));
  if (loss->reduction == TN_REDUCTION_NONE) return losses;
  return loss->reduction == TN_REDUCTION_SUM ? total(cx, losses)
                                             : over(cx, total(cx, losses), total(cx, shares));
}

static void compose_nll_loss(tn_context *cx, tn_tensor *const *inputs, const void *attributes,
                             tn_tensor **outputs) {
  outputs[0] = negative_log_likelihood(cx, widened(cx, inputs[INPUT]), inputs[TARGET],
                                       widened(cx, inputs[WEIGHT]), attributes);
}

/* Like the kernel, it gives the wide dtype. */
static void compose_cross_entropy(tn_context *cx, tn_tensor *const *inputs, const void *attributes,
                                  tn_tensor **outputs) {
  tn_tensor *logs = tn_log_softmax(cx, inputs[INPUT], 1, wide_dtype(inputs[INPUT]->dtype));
  outputs[0] =
      negative_log_likelihood(cx, logs, inputs[TARGET], widened(cx, inputs[WEIGHT]), attributes);
}

static bool fused_backward(tn_context *cx, const grad_call *call) {
  const struct class_loss *loss = call->attributes;
  tn_tensor *input = saved(cx, call, INPUT), *grad = call->output_grads[0];
  if (call->wanted[WEIGHT] || !may_fuse_gradient(cx, KERNEL_CROSS_ENTROPY_BACKWARD, input))
    return false;
  call->input_grads[INPUT] = tensor_new(cx, input->device, input->dtype, shape_of(input));
  tn_cross_entropy_backward_args args = {
      .grad_input = OPERAND(call->input_grads[INPUT]),
      .grad_loss = CONTIGUOUS_OPERAND(tensor_contiguous(cx, grad), grad->numel),
      .total_weight = OPERAND(saved(cx, call, TOTAL_WEIGHT)),
      .statistics = OPERAND(saved(cx, call, STATISTICS)),
      .input = OPERAND(tensor_contiguous(cx, input)),
      .target = OPERAND(tensor_contiguous(cx, saved(cx, call, TARGET))),
      .weight = OPERAND(wide_operand(cx, saved(cx, call, WEIGHT))),
      .ignore_index = loss->ignore_index,
      .label_smoothing = loss->label_smoothing,
      .reduction = loss->reduction,
  };
  return launch(cx, KERNEL_CROSS_ENTROPY_BACKWARD, &args);
}

static void cross_entropy_backward(tn_context *cx, const grad_call *call) {
  if (!fused_backward(cx, call)) differentiate_composition(cx, call, compose_cross_entropy);
}

static tn_tensor *fused_cross_entropy(tn_context *cx, tn_tensor *const *inputs,
                                      const struct class_loss *loss) {
  tn_tensor *input = inputs[INPUT], *target = inputs[TARGET], *weight = inputs[WEIGHT];
  if (!offers(cx, input->device, KERNEL_CROSS_ENTROPY, input->dtype)) return NULL;
  tn_dtype wide = wide_dtype(input->dtype);
  int_list shape = loss->reduction == TN_REDUCTION_NONE ? shape_of(target) : NO_INTS;
  tn_tensor *result = tensor_new(cx, input->device, wide, shape);
  tn_tensor *total_weight = tensor_new(cx, input->device, wide, INTS(1));
  tn_tensor *statistics = tensor_new(cx, input->device, wide, INTS(input->shape[0], 2));
  tn_cross_entropy_args args = {
      .loss = CONTIGUOUS_OPERAND(result, product(shape)),
      .total_weight = OPERAND(total_weight),
      .statistics = OPERAND(statistics),
      .input = OPERAND(tensor_contiguous(cx, input)),
      .target = OPERAND(tensor_contiguous(cx, target)),
      .weight = OPERAND(wide_operand(cx, weight)),
      .ignore_index = loss->ignore_index,
      .label_smoothing = loss->label_smoothing,
      .reduction = loss->reduction,
  };
  if (!launch(cx, KERNEL_CROSS_ENTROPY, &args)) return NULL;
  return record(cx, result,
                &(derivative){cross_entropy_backward, TENSORS(input, target, weight),
                              .saved = TENSORS(input, target, weight, total_weight, statistics),
                              .attributes = ATTRIBUTES(*loss)});
}

static void cross_entropy_of_rows(tn_context *cx, tn_tensor *const *inputs, const void *attributes,
                                  tn_tensor **outputs) {
  outputs[0] = fused_cross_entropy(cx, inputs, attributes);
  if (!outputs[0]) compose_cross_entropy(cx, inputs, attributes, outputs);
}

static int64_t class_dim(const tn_tensor *input) {
  return input->ndim == 1 ? 0 : 1;
}

static bool require_scores(tn_context *cx, const tn_tensor *input, const tn_tensor *target,
                           const tn_tensor *weight) {
  return require_floating(cx, input, "input") && require_ndim(cx, input, "input", 1, TN_MAX_DIMS) &&
         require_same_device(cx, input, "input", target, "target") &&
         require_parameter(cx, weight, "weight", input, INTS(input->shape[class_dim(input)]));
}

/* [batch, classes, ...] or [classes] as [rows, classes]. */
static tn_tensor *as_rows(tn_context *cx, tn_tensor *input) {
  if (input->ndim == 2) return input;
  if (input->ndim == 1) return tn_unsqueeze(cx, input, 0);
  return tn_flatten(cx, tn_transpose(cx, tn_flatten(cx, input, 2, -1), 1, 2), 0, 1);
}

/* A loss against class numbers, which `of_rows` computes for an input of two dimensions. */
static tn_tensor *against_classes(tn_context *cx, composition *of_rows, tn_tensor *input,
                                  tn_tensor *target, tn_tensor *weight, struct class_loss loss) {
  dim_array shape = copy_dims(cx, shape_of(input));
  remove_dim(&shape, class_dim(input));
  if (target->dtype != TN_INT64 && target->dtype != TN_UINT8) {
    return fail(cx, TN_ERROR_DTYPE, "a target of class numbers must be int64, but is %s",
                DTYPE_TEXT(target));
  }
  bool single = input->ndim == 1 && target->ndim == 1 && target->numel == 1;
  if (!single && !same_ints(shape_of(target), LIST(shape))) {
    return fail(cx, TN_ERROR_SHAPE, "input of shape %s needs a target of shape %s, but it has %s",
                SHAPE_TEXT(input), INTS_TEXT(LIST(shape)), SHAPE_TEXT(target));
  }
  tn_tensor *classes =
      tensor_as(cx, target->ndim == 1 ? target : tn_flatten(cx, target, 0, -1), TN_INT64);
  tn_tensor *result = composed(cx, of_rows, TENSORS(as_rows(cx, input), classes, weight).at, &loss);
  if (loss.reduction == TN_REDUCTION_NONE && input->ndim != 2)
    result = tn_reshape(cx, result, ITEMS(shape));
  return cast(cx, result, input->dtype);
}

static tn_tensor *against_probabilities(tn_context *cx, tn_tensor *input, tn_tensor *target,
                                        tn_tensor *weight, struct class_loss loss) {
  if (!require_floating(cx, target, "a target of input's shape holds probabilities, so it"))
    return NULL;
  if (loss.ignore_index >= 0) {
    return fail(cx, TN_ERROR_ARGUMENT, "ignore_index does not apply to a target of probabilities");
  }
  int64_t dim = class_dim(input);
  tn_tensor *logs = tn_log_softmax(cx, input, dim, wide_dtype(input->dtype)),
            *shares = widened(cx, target);
  if (loss.label_smoothing > 0) {
    shares = shifted(cx, scaled(cx, shares, 1 - loss.label_smoothing),
                     loss.label_smoothing / (double)input->shape[dim]);
  }
  shares = weighted(cx, shares, along_channels(cx, weight, input->ndim));
  tn_tensor *losses =
      tn_neg(cx, tn_sum(cx, times(cx, logs, shares), TN_INTS(dim), false, TN_DTYPE_DEFAULT));
  return reduced(cx, losses, loss.reduction, result_type(TENSORS(input, target)));
}

tn_tensor *op_cross_entropy(tn_context *cx, tn_tensor *input, tn_tensor *target, tn_tensor *weight,
                            int64_t ignore_index, tn_reduction reduction, double label_smoothing) {
  if (!require_scores(cx, input, target, weight) ||
      !require_between(cx, label_smoothing, 0, 1, "label_smoothing")) {
    return NULL;
  }
  struct class_loss loss = {ignore_index, label_smoothing, reduction};
  if (same_ints(shape_of(input), shape_of(target)))
    return against_probabilities(cx, input, target, weight, loss);
  return against_classes(cx, cross_entropy_of_rows, input, target, weight, loss);
}

tn_tensor *op_nll_loss(tn_context *cx, tn_tensor *input, tn_tensor *target, tn_tensor *weight,
                       int64_t ignore_index, tn_reduction reduction) {
  if (!require_scores(cx, input, target, weight)) return NULL;
  return against_classes(cx, compose_nll_loss, input, target, weight,
                         (struct class_loss){ignore_index, 0, reduction});
}
