/* The three convolution kernels, stated as problems for cuDNN. */
#include <string.h>

#include "cudnn/engines.h"
#include "families.h"
#include "plans.h"

/* A convolution relates three tensors, and each of the three kernels finds one from the others. */
enum { IMAGES, WEIGHT, OUTPUT, BIAS, RELATED = BIAS };

/* The problem's settings. Each of the last three has an item for each spatial dimension. */
enum { UNKNOWN, STRIDE, PADDING = STRIDE + 3, DILATION = PADDING + 3 };

/* What the three kernels' arguments have in common. */
struct convolution {
  int unknown;
  const tn_operand *operands[RELATED];
  const int64_t *stride, *padding, *dilation;
  const tn_operand *bias; /* or NULL */
};

#define WINDOWS(args) (args)->stride, (args)->padding, .dilation = (args)->dilation

/* What cuDNN calls each operation and its parts, by the tensor that it finds. */
#define NAME(operation, part) CUDNN_ATTR_OPERATION_CONVOLUTION_##operation##_##part
#define NAMES(operation, x, w, y)                                                         \
  NAME(operation, x), NAME(operation, w), NAME(operation, y), NAME(operation, CONV_DESC), \
      NAME(operation, ALPHA), NAME(operation, BETA)
static const struct operation {
  cudnnBackendDescriptorType_t type;
  cudnnBackendAttributeName_t images, weight, output, windows, alpha, beta;
} operations[RELATED] = {
    [IMAGES] = {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
                NAMES(BWD_DATA, DX, W, DY)},
    [WEIGHT] = {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
                NAMES(BWD_FILTER, X, DW, DY)},
    [OUTPUT] = {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, NAMES(FORWARD, X, W, Y)},
};

/* cuDNN works out the groups from the channels of the images and of the weight. */
static void add_convolution(dnn_graph *graph, dnn_value output) {
  const int64_t *settings = graph->problem->settings, rank = graph->problem->ndim - 2;
  bool is_double = output.tensor.type == CUDNN_DATA_DOUBLE;
  cudnnDataType_t compute = is_double ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
  cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
  descriptor windows =
      BUILD(graph->builder, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR,
            {CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &compute},
            {CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, 1, &mode},
            {CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, 1, &rank},
            {CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, rank, settings + PADDING},
            {CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, rank, settings + PADDING},
            {CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, rank, settings + DILATION},
            {CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, rank, settings + STRIDE});
  descriptor images = dnn_given(graph, IMAGES).descriptor;
  descriptor weight = dnn_given(graph, WEIGHT).descriptor;
  cudnnBackendAttributeType_t scalar = is_double ? CUDNN_TYPE_DOUBLE : CUDNN_TYPE_FLOAT;
  const void *one = is_double ? (const void *)&(double){1} : &(float){1};
  const void *zero = is_double ? (const void *)&(double){0} : &(float){0};
  const struct operation *names = &operations[settings[UNKNOWN]];
  dnn_add_operation(
      graph,
      BUILD(graph->builder, names->type, PART(names->images, images), PART(names->weight, weight),
            PART(names->output, output.descriptor), PART(names->windows, windows),
            {names->alpha, scalar, 1, one}, {names->beta, scalar, 1, zero}));
}

static void describe_alone(dnn_graph *graph) {
  add_convolution(graph, dnn_given(graph, OUTPUT));
}

static void describe_with_bias(dnn_graph *graph) {
  dnn_value output = dnn_given(graph, OUTPUT);
  dnn_value sums = dnn_virtual_like(graph, output, CUDNN_DATA_FLOAT);
  add_convolution(graph, sums);
  dnn_pointwise(graph, output, CUDNN_POINTWISE_ADD, sums, dnn_given(graph, BIAS));
}

/* cuDNN tells the format from the strides, so those of extent 1 must agree with it too. It has no
 * convolution of one spatial dimension, which therefore gains a height of 1. */
static dnn_tensor dense_tensor(const tn_operand *operand, bool channels_last) {
  int ndim = (int)gpu_max(operand->ndim, 4), spatial = operand->ndim - 2;
  dnn_tensor tensor = {dnn_type(operand->dtype),
                       .shape = {operand->shape[0], operand->shape[1], 1}};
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
static bool state_windows(const struct convolution *conv, dnn_problem *problem) {
  int64_t added = problem->ndim - conv->operands[IMAGES]->ndim;
  const dnn_tensor *tensors = problem->tensors;
  int64_t *settings = problem->settings;
  for (int64_t i = 0; i < problem->ndim - 2; i++) {
    settings[STRIDE + i] = i < added ? 1 : conv->stride[i - added];
    settings[PADDING + i] = i < added ? 0 : conv->padding[i - added];
    settings[DILATION + i] = i < added ? 1 : conv->dilation[i - added];
    int64_t reach = (tensors[WEIGHT].shape[i + 2] - 1) * settings[DILATION + i] + 1;
    int64_t room = tensors[IMAGES].shape[i + 2] + 2 * settings[PADDING + i] - reach;
    if (room < 0 || room / settings[STRIDE + i] + 1 != tensors[OUTPUT].shape[i + 2]) return false;
  }
  return true;
}

/* The weight in the images' format: itself, or else room for it in scratch. */
static tn_operand weight_in_format(gpu_call *call, const tn_operand *weight,
                                   const dnn_tensor *format, int64_t *strides) {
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
  return !gpu_is_contiguous(conv->operands[IMAGES]) || !gpu_is_contiguous(conv->operands[OUTPUT]);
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

/* A half type should be rounded once, after its bias is added. Where no engine does that, it is
 * rounded before too, as in PyTorch. */
static tn_status solve_with_bias(gpu_call *call, const struct convolution *conv,
                                 const dnn_problem *problem, void *const *data) {
  if (!gpu_is_half(conv->bias->dtype)) return TN_DECLINED;
  dnn_problem fused = *problem;
  fused.describe = describe_with_bias;
  tn_operand channels = *conv->operands[OUTPUT];
  channels.shape = (const int64_t[]){1, channels.shape[1], 1, 1, 1};
  fused.tensors[BIAS] = dense_tensor(&channels, is_channels_last(conv));
  fused.tensors[BIAS].alignment = cuda_alignment(conv->bias->data, GPU_PACK_BYTES);
  void *all[DNN_MOST_TENSORS] = {data[IMAGES], data[WEIGHT], data[OUTPUT], conv->bias->data};
  return dnn_solve(call, &fused, all);
}

static tn_status solve(gpu_call *call, const struct convolution *conv) {
  const tn_operand *weight = conv->operands[WEIGHT], *output = conv->operands[OUTPUT];
  dnn_problem problem = {
      .describe = describe_alone,
      .ndim = gpu_max(weight->ndim, 4),
      .multiplications = gpu_numel(output) * (gpu_numel(weight) / weight->shape[0]),
      .settings = {[UNKNOWN] = conv->unknown}};
  for (int i = 0; i < RELATED; i++) {
    problem.tensors[i] = dense_tensor(conv->operands[i], is_channels_last(conv));
  }
  if (!state_windows(conv, &problem) || !dnn_is_present()) return TN_DECLINED;

  int64_t strides[DNN_MOST_DIMS];
  tn_operand formatted = weight_in_format(call, weight, &problem.tensors[WEIGHT], strides);
  bool is_copy = formatted.data != weight->data, finds_weight = conv->unknown == WEIGHT;
  if (is_copy && !finds_weight) gpu_run(call, "copy", &(tn_copy_args){&formatted, weight});
  if (call->status != TN_OK) return call->status;

  void *data[DNN_MOST_TENSORS] = {conv->operands[IMAGES]->data, formatted.data, output->data};
  for (int i = 0; i < RELATED; i++) {
    problem.tensors[i].alignment = cuda_alignment(data[i], GPU_PACK_BYTES);
  }
  tn_status status = conv->bias ? solve_with_bias(call, conv, &problem, data) : TN_DECLINED;
  if (status != TN_DECLINED) return status;
  status = dnn_solve(call, &problem, data);
  if (status != TN_OK) return status;
  if (is_copy && finds_weight) return gpu_run(call, "copy", &(tn_copy_args){weight, &formatted});
  return conv->bias ? add_bias(call, output, conv->bias) : TN_OK;
}

static tn_status convolution(gpu_call *call, const void *arguments) {
  const tn_convolution_args *args = arguments;
  struct convolution conv = {
      OUTPUT, {args->input, args->weight, args->output}, WINDOWS(args), args->bias};
  return solve(call, &conv);
}

static tn_status backward_input(gpu_call *call, const void *arguments) {
  const tn_convolution_backward_input_args *args = arguments;
  struct convolution conv = {
      IMAGES, {args->grad_input, args->weight, args->grad_output}, WINDOWS(args)};
  return solve(call, &conv);
}

static tn_status backward_weight(gpu_call *call, const void *arguments) {
  const tn_convolution_backward_weight_args *args = arguments;
  struct convolution conv = {
      WEIGHT, {args->input, args->grad_weight, args->grad_output}, WINDOWS(args)};
  return solve(call, &conv);
}

const gpu_kernel cuda_convolution_kernels[] = {
    {"convolution", convolution, NULL},
    {"convolution_backward_input", backward_input, NULL},
    {"convolution_backward_weight", backward_weight, NULL},
    {0},
};
