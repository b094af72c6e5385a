#include "ops/fused.h"
#include "ops/normalization.h"

struct batch_norm {
  bool training;
  double momentum, eps;
  int64_t batch, channels, length; /* the input's shape, with its spatial dimensions merged */
  tn_memory_format format;
};

/* The op's tensors, and what its node saves: out of training, MEAN and RSTD are constants. */
enum { INPUT, WEIGHT, BIAS, MEAN, RSTD };

struct running {
  tn_tensor *mean, *variance;
};

#define IMAGES(tensor, norm) \
  OPERAND_IN_FORMAT(tensor, (norm)->format, (norm)->batch, (norm)->channels, (norm)->length)

static struct moments channel_moments(tn_context *cx, tn_tensor *input) {
  dim_array dims = {1, {0}};
  for (int64_t d = 2; d < shape_of(input).count; d++) dims.at[dims.count++] = d;
  return moments_of(cx, widened(cx, input), LIST(dims));
}

static void compose_batch_norm(tn_context *cx, tn_tensor *const *inputs, const void *attributes,
                               tn_tensor **outputs) {
  const struct batch_norm *norm = attributes;
  int64_t ndim = inputs[INPUT]->ndim;
  tn_tensor *standard = NULL;
  if (norm->training) {
    struct moments moments = channel_moments(cx, inputs[INPUT]);
    standard = times(cx, moments.centered, inverse_deviation(cx, moments.variance, norm->eps));
  } else {
    standard = times(cx, minus(cx, inputs[INPUT], along_channels(cx, inputs[MEAN], ndim)),
                     along_channels(cx, inputs[RSTD], ndim));
  }
  tn_tensor *output = affine(cx, standard, along_channels(cx, inputs[WEIGHT], ndim),
                             along_channels(cx, inputs[BIAS], ndim));
  outputs[0] = cast(cx, output, inputs[INPUT]->dtype);
}

static bool fused_backward(tn_context *cx, const grad_call *call) {
  const struct batch_norm *norm = call->attributes;
  tn_tensor *grad = call->output_grads[0], **grads = call->input_grads;
  if (!may_fuse_gradient(cx, KERNEL_BATCH_NORM_BACKWARD, grad)) return false;
  if (call->wanted[INPUT]) {
    grads[INPUT] =
        tensor_new_in_format(cx, grad->device, grad->dtype, shape_of(grad), norm->format);
  }
  grads[WEIGHT] = new_wide_gradient(cx, call, WEIGHT);
  grads[BIAS] = new_wide_gradient(cx, call, BIAS);
  tn_batch_norm_backward_args args = {
      .grad_input = IMAGES(grads[INPUT], norm),
      .grad_weight = OPERAND(grads[WEIGHT]),
      .grad_bias = OPERAND(grads[BIAS]),
      .grad_output = IMAGES(tensor_in_format(cx, grad, norm->format), norm),
      .input = IMAGES(tensor_in_format(cx, saved(cx, call, INPUT), norm->format), norm),
      .mean = OPERAND(saved(cx, call, MEAN)),
      .rstd = OPERAND(saved(cx, call, RSTD)),
      .weight = OPERAND(wide_operand(cx, saved(cx, call, WEIGHT))),
      .training = norm->training,
  };
  return launch(cx, KERNEL_BATCH_NORM_BACKWARD, &args);
}

static void batch_norm_backward(tn_context *cx, const grad_call *call) {
  if (!fused_backward(cx, call)) differentiate_composition(cx, call, compose_batch_norm);
}

/* A running statistic for the kernel, whose launch counts as a write to it. That must be a copy if
 * the op holds no write claim, or if the kernel reads the same memory under another name. */
static tn_tensor *statistic_operand(tn_context *cx, tn_tensor *statistic, tensor_list others,
                                    bool training) {
  if (!statistic) return NULL;
  bool in_place = training;
  for (int64_t i = 0; i < others.count; i++) {
    if (others.at[i] && may_share_memory(statistic, others.at[i])) in_place = false;
  }
  if (in_place) return wide_operand(cx, statistic);
  return tensor_clone(cx, statistic, statistic->device, wide_dtype(statistic->dtype),
                      TN_CONTIGUOUS_FORMAT);
}

static tn_tensor *fused_batch_norm(tn_context *cx, tn_tensor *input, struct running running,
                                   tn_tensor *weight, tn_tensor *bias, struct batch_norm norm) {
  struct device *device = input->device;
  if (!offers(cx, device, KERNEL_BATCH_NORM, input->dtype)) return NULL;
  tn_tensor *output = tensor_new_in_format(cx, device, input->dtype, shape_of(input), norm.format);
  tn_tensor *mean = tensor_new(cx, device, wide_dtype(input->dtype), INTS(norm.channels));
  tn_tensor *rstd = tensor_new(cx, device, wide_dtype(input->dtype), INTS(norm.channels));
  struct running updated = {
      statistic_operand(cx, running.mean, TENSORS(input, weight, bias, running.variance),
                        norm.training),
      statistic_operand(cx, running.variance, TENSORS(input, weight, bias), norm.training),
  };
  tn_batch_norm_args args = {
      .output = IMAGES(output, &norm),
      .mean = OPERAND(mean),
      .rstd = OPERAND(rstd),
      .running_mean = OPERAND(updated.mean),
      .running_var = OPERAND(updated.variance),
      .input = IMAGES(tensor_in_format(cx, input, norm.format), &norm),
      .weight = OPERAND(wide_operand(cx, weight)),
      .bias = OPERAND(wide_operand(cx, bias)),
      .training = norm.training,
      .momentum = norm.momentum,
      .eps = norm.eps,
  };
  if (!launch(cx, KERNEL_BATCH_NORM, &args)) return NULL;
  if (norm.training && updated.mean != running.mean) tensor_copy(cx, running.mean, updated.mean);
  if (norm.training && updated.variance != running.variance) {
    tensor_copy(cx, running.variance, updated.variance);
  }
  tensor_list tensors = TENSORS(input, weight, bias, mean, rstd);
  return record(cx, output,
                &(derivative){batch_norm_backward, tensors, .saved = tensors,
                              .attributes = ATTRIBUTES(norm)});
}

/* Moves the running statistics toward the mean and biased variance of `count` values. */
static void update_running(tn_context *cx, struct running running, tn_tensor *mean,
                           tn_tensor *variance, int64_t count, double momentum) {
  double unbiased = (double)count / (double)(count - 1);
  mean = tn_add(cx, scaled(cx, widened(cx, running.mean), 1 - momentum),
                tn_flatten(cx, mean, 0, -1), real(cx, momentum));
  variance = tn_add(cx, scaled(cx, widened(cx, running.variance), 1 - momentum),
                    tn_flatten(cx, variance, 0, -1), real(cx, momentum * unbiased));
  tensor_copy(cx, running.mean, mean);
  tensor_copy(cx, running.variance, variance);
}

static tn_tensor *unfused_batch_norm(tn_context *cx, tn_tensor *input, struct running running,
                                     tn_tensor *weight, tn_tensor *bias, struct batch_norm norm) {
  tn_tensor *rstd =
      norm.training ? NULL : inverse_deviation(cx, widened(cx, running.variance), norm.eps);
  tn_tensor *inputs[] = {input, weight, bias, widened(cx, running.mean), rstd};
  tn_tensor *output = composed(cx, compose_batch_norm, inputs, &norm);
  if (norm.training && running.mean && input->numel > 0) {
    struct moments moments = channel_moments(cx, tensor_detached(cx, input));
    update_running(cx, running, moments.mean, moments.variance, norm.batch * norm.length,
                   norm.momentum);
  }
  return tn_contiguous(cx, output, norm.format);
}

/* The checks that the two ops share. In training they claim the running statistics for writing. */
static bool accept_channel_arguments(tn_context *cx, tn_tensor *input, struct running running,
                                     tn_tensor *weight, tn_tensor *bias, bool training) {
  if (!require_ndim(cx, input, "input", 2, TN_MAX_DIMS)) return false;
  int_list channels = INTS(input->shape[1]);
  if (!require_floating(cx, input, "input") ||
      !require_parameter(cx, running.mean, "running_mean", input, channels) ||
      !require_parameter(cx, running.variance, "running_var", input, channels) ||
      !require_parameter(cx, weight, "weight", input, channels) ||
      !require_parameter(cx, bias, "bias", input, channels)) {
    return false;
  }
  if (training && !running.mean && !running.variance) return true;
  if (!running.mean || !running.variance) {
    return refuse(cx, TN_ERROR_ARGUMENT, "running_mean and running_var must both be given%s",
                  training ? ", or neither" : " when the input's own statistics are not used");
  }
  if (any_tracked(cx, TENSORS(running.mean, running.variance))) {
    return refuse(cx, TN_ERROR_AUTOGRAD, "running_mean and running_var cannot require gradients");
  }
  return !training || (begin_write(cx, running.mean) && begin_write(cx, running.variance));
}

static tn_tensor *batch_norm(tn_context *cx, tn_tensor *input, struct running running,
                             tn_tensor *weight, tn_tensor *bias, struct batch_norm norm) {
  if (failed(cx)) return NULL;
  norm.batch = input->shape[0];
  norm.channels = input->shape[1];
  norm.length = product(sublist(shape_of(input), 2, input->ndim));
  norm.format = suggested_format(input);
  tn_tensor *output = fused_batch_norm(cx, input, running, weight, bias, norm);
  return output ? output : unfused_batch_norm(cx, input, running, weight, bias, norm);
}

/* Whether statistics over this many values of the input have a variance. */
static bool require_several(tn_context *cx, int64_t count, const tn_tensor *input) {
  return count != 1 ||
         refuse(cx, TN_ERROR_SHAPE,
                "training needs more than 1 value per channel, but input's shape is %s",
                SHAPE_TEXT(input));
}

tn_tensor *op_batch_norm(tn_context *cx, tn_tensor *input, tn_tensor *running_mean,
                         tn_tensor *running_var, tn_tensor *weight, tn_tensor *bias, bool training,
                         double momentum, double eps) {
  if (same_ints(shape_of(input), INTS(0))) return tn_clone(cx, input, TN_PRESERVE_FORMAT);
  struct running running = {running_mean, running_var};
  if (!accept_channel_arguments(cx, input, running, weight, bias, training)) return NULL;
  if (training ? eps <= 0 : eps < 0) {
    return fail(cx, TN_ERROR_ARGUMENT, "eps must be positive, or out of training 0, but is %g",
                eps);
  }
  int64_t count = input->shape[0] * product(sublist(shape_of(input), 2, input->ndim));
  if (training && !require_several(cx, count, input)) return NULL;
  return batch_norm(cx, input, running, weight, bias, (struct batch_norm){training, momentum, eps});
}

/* A new tensor that has the channels' values once for each example. NULL passes through. */
static tn_tensor *for_each_example(tn_context *cx, tn_tensor *values, int64_t batch) {
  if (!values) return NULL;
  tn_tensor *rows = tn_expand(cx, widened(cx, values), TN_INTS(batch, -1));
  return tn_flatten(cx, tn_clone(cx, rows, TN_CONTIGUOUS_FORMAT), 0, 1);
}

static void average_examples(tn_context *cx, tn_tensor *statistic, tn_tensor *repeated,
                             int64_t batch) {
  tn_tensor *rows = tn_reshape(cx, repeated, TN_INTS(batch, statistic->numel));
  tensor_copy(cx, statistic, tn_mean(cx, rows, TN_INTS(0), false, TN_DTYPE_DEFAULT));
}

/* The examples become further channels of a batch of one. */
tn_tensor *op_instance_norm(tn_context *cx, tn_tensor *input, tn_tensor *running_mean,
                            tn_tensor *running_var, tn_tensor *weight, tn_tensor *bias,
                            bool use_input_stats, double momentum, double eps) {
  struct running running = {running_mean, running_var};
  struct batch_norm norm = {use_input_stats, momentum, eps};
  if (!accept_channel_arguments(cx, input, running, weight, bias, use_input_stats)) return NULL;
  if (!use_input_stats) return batch_norm(cx, input, running, weight, bias, norm);
  int64_t batch = input->shape[0], length = product(sublist(shape_of(input), 2, input->ndim));
  if (!require_several(cx, length, input)) return NULL;

  struct running repeated = {for_each_example(cx, running_mean, batch),
                             for_each_example(cx, running_var, batch)};
  tn_tensor *planes = tn_reshape(cx, input, TN_INTS(1, batch * input->shape[1], length));
  planes = batch_norm(cx, planes, repeated, for_each_example(cx, weight, batch),
                      for_each_example(cx, bias, batch), norm);
  if (running_mean && input->numel > 0) {
    average_examples(cx, running_mean, repeated.mean, batch);
    average_examples(cx, running_var, repeated.variance, batch);
  }
  return tn_reshape(cx, planes, ITEMS(shape_of(input)));
}
