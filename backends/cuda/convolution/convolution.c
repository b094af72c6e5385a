/* The three convolution kernels, stated as problems for cuDNN. */
#include <string.h>

#include "convolution/engines.h"
#include "families.h"
#include "plans.h"

/* What the three kernels' arguments have in common. */
struct convolution {
  int unknown;
  const tn_operand *operands[CUDA_TENSORS];
  const int64_t *stride, *padding, *dilation;
};

#define WINDOWS(args) (args)->stride, (args)->padding, (args)->dilation

/* cuDNN tells the format from the strides, so those of extent 1 must agree with it too. It has no
 * convolution of one spatial dimension, which therefore gains a height of 1. */
static struct cuda_tensor dense_tensor(const tn_operand *operand, bool channels_last) {
  int ndim = (int)gpu_max(operand->ndim, 4), spatial = operand->ndim - 2;
  struct cuda_tensor tensor = {.shape = {operand->shape[0], operand->shape[1], 1}};
  memcpy(tensor.shape + ndim - spatial, operand->shape + 2, spatial * sizeof(int64_t));
  int64_t stride = channels_last ? tensor.shape[1] : 1;
  for (int dim = ndim - 1; dim >= 2; dim--) {
    tensor.strides[dim] = stride;
    stride *= tensor.shape[dim];
  }
  tensor.strides[1] = channels_last ? 1 : stride;
  tensor.strides[0] = channels_last ? stride : stride * tensor.shape[1];
  return tensor;
}

/* Fills in the windows. False unless the output has just the windows that fit, as cuDNN assumes. */
static bool describe_windows(const struct convolution *conv, cuda_convolution *problem) {
  int64_t added = problem->rank + 2 - conv->operands[CUDA_IMAGES]->ndim;
  const struct cuda_tensor *tensors = problem->tensors;
  for (int64_t i = 0; i < problem->rank; i++) {
    problem->stride[i] = i < added ? 1 : conv->stride[i - added];
    problem->padding[i] = i < added ? 0 : conv->padding[i - added];
    problem->dilation[i] = i < added ? 1 : conv->dilation[i - added];
    int64_t reach = (tensors[CUDA_WEIGHT].shape[i + 2] - 1) * problem->dilation[i] + 1;
    int64_t room = tensors[CUDA_IMAGES].shape[i + 2] + 2 * problem->padding[i] - reach;
    if (room < 0 || room / problem->stride[i] + 1 != tensors[CUDA_OUTPUT].shape[i + 2])
      return false;
  }
  return true;
}

/* The weight in the images' format: itself, or else room for it in scratch. */
static tn_operand weight_in_format(gpu_call *call, const tn_operand *weight,
                                   const struct cuda_tensor *format, int64_t *strides) {
  tn_operand formatted = *weight;
  formatted.strides = strides;
  bool differs = false;
  for (int dim = 0; dim < weight->ndim; dim++) {
    strides[dim] = format->strides[weight->ndim == 3 && dim == 2 ? 3 : dim];
    differs |= weight->shape[dim] > 1 && weight->strides[dim] != strides[dim];
  }
  if (differs)
    formatted.data = gpu_scratch(call, gpu_numel(weight) * gpu_dtype_size(weight->dtype));
  return formatted;
}

static bool is_channels_last(const struct convolution *conv) {
  return !gpu_is_contiguous(conv->operands[CUDA_IMAGES]) ||
         !gpu_is_contiguous(conv->operands[CUDA_OUTPUT]);
}

static tn_status solve(gpu_call *call, const struct convolution *conv) {
  const tn_operand *weight = conv->operands[CUDA_WEIGHT];
  cuda_convolution problem = {.unknown = conv->unknown,
                              .device = call->device->index,
                              .dtype = weight->dtype,
                              .flags = (int64_t)call->launch->flags,
                              .rank = gpu_max(weight->ndim - 2, 2)};
  bool channels_last = is_channels_last(conv);
  for (int i = 0; i < CUDA_TENSORS; i++) {
    problem.tensors[i] = dense_tensor(conv->operands[i], channels_last);
  }
  if (!describe_windows(conv, &problem) || !dnn_is_present()) return TN_DECLINED;

  int64_t strides[CUDA_MOST_DIMS];
  tn_operand formatted = weight_in_format(call, weight, &problem.tensors[CUDA_WEIGHT], strides);
  bool is_copy = formatted.data != weight->data, finds_weight = conv->unknown == CUDA_WEIGHT;
  if (is_copy && !finds_weight) gpu_run(call, "copy", &(tn_copy_args){&formatted, weight});
  if (call->status != TN_OK) return call->status;

  void *data[] = {conv->operands[CUDA_IMAGES]->data, formatted.data,
                  conv->operands[CUDA_OUTPUT]->data};
  for (int i = 0; i < CUDA_TENSORS; i++) {
    problem.tensors[i].alignment = cuda_alignment(data[i], GPU_PACK_BYTES);
  }
  tn_status status = cuda_convolve(call, &problem, data);
  if (status != TN_OK || !is_copy || !finds_weight) return status;
  return gpu_run(call, "copy", &(tn_copy_args){weight, &formatted});
}

static tn_status add_bias(gpu_call *call, const tn_operand *output, const tn_operand *bias) {
  int64_t channels = output->shape[1], pixels = gpu_numel(output) / channels;
  int64_t inner = gpu_is_contiguous(output) ? pixels / output->shape[0] : 1;
  tn_operand sums = {.data = output->data,
                     .shape = (const int64_t[]){pixels / inner, channels, inner},
                     .strides = (const int64_t[]){channels * inner, inner, 1},
                     .ndim = inner == 1 ? 2 : 3,
                     .dtype = output->dtype};
  tn_operand offsets = sums;
  offsets.data = bias->data;
  offsets.strides = (const int64_t[]){0, 1, 0};
  return gpu_run(call, "add", &(tn_binary_args){&sums, &sums, &offsets});
}

static tn_status convolution(gpu_call *call, const void *arguments) {
  const tn_convolution_args *args = arguments;
  struct convolution conv = {CUDA_OUTPUT, {args->input, args->weight, args->output}, WINDOWS(args)};
  tn_status status = solve(call, &conv);
  return status == TN_OK && args->bias ? add_bias(call, args->output, args->bias) : status;
}

static tn_status backward_input(gpu_call *call, const void *arguments) {
  const tn_convolution_backward_input_args *args = arguments;
  struct convolution conv = {
      CUDA_IMAGES, {args->grad_input, args->weight, args->grad_output}, WINDOWS(args)};
  return solve(call, &conv);
}

static tn_status backward_weight(gpu_call *call, const void *arguments) {
  const tn_convolution_backward_weight_args *args = arguments;
  struct convolution conv = {
      CUDA_WEIGHT, {args->input, args->grad_weight, args->grad_output}, WINDOWS(args)};
  return solve(call, &conv);
}

const gpu_kernel cuda_convolution_kernels[] = {
    {"convolution", convolution, NULL},
    {"convolution_backward_input", backward_input, NULL},
    {"convolution_backward_weight", backward_weight, NULL},
    {0},
};
