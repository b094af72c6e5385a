#include "device/batch_norm.h"

#include "sharing.h"

#define PROGRAM(instance) {"batch_norm.cu", "batch_norm_params", instance}

/* Both kernels' arguments have these fields. */
#define PROBLEM(args)                                                                   \
  .input = (args)->input->data, .mean = (args)->mean->data, .rstd = (args)->rstd->data, \
  .weight = gpu_data((args)->weight), .training = (args)->training,                     \
  .channels = channels_of((args)->input)

static gpu_channels channels_of(const tn_operand *input) {
  int64_t batch = input->shape[0], count = input->shape[1], length = input->shape[2];
  return gpu_is_contiguous(input) ? gpu_channels_of(batch, count, length, input->dtype)
                                  : gpu_channels_of(batch * length, count, 1, input->dtype);
}

static void sum_channels(gpu_call *call, const gpu_program *program, tn_dtype dtype, int terms,
                         batch_norm_params *params) {
  gpu_grid grid = gpu_share_sums(call, &params->channels, dtype, terms);
  gpu_launch(call, program, GPU_VARIANT(dtype, params->channels.inner == 1), grid, params);
}

static tn_status forward(gpu_call *call, const void *arguments) {
  static const gpu_program measure = PROGRAM("batch_norm_statistics<%t, %d>");
  static const gpu_program recall = PROGRAM("batch_norm_running_statistics<%t>");
  static const gpu_program normalize = PROGRAM("batch_norm<%t>");
  const tn_batch_norm_args *args = arguments;
  tn_dtype dtype = args->input->dtype;
  batch_norm_params params = {.result = args->output->data,
                              .running_mean = gpu_data(args->running_mean),
                              .running_var = gpu_data(args->running_var),
                              .bias = gpu_data(args->bias),
                              .momentum = args->momentum,
                              .eps = args->eps,
                              PROBLEM(args)};
  if (args->training) {
    sum_channels(call, &measure, dtype, 3, &params);
  } else {
    gpu_launch(call, &recall, GPU_VARIANT(args->mean->dtype), gpu_grid_for(args->input->shape[1]),
               &params);
  }
  return gpu_launch(call, &normalize, GPU_VARIANT(dtype), gpu_grid_for(params.channels.run_count),
                    &params);
}

/* The input's gradient needs both of the parameters', whether or not they are asked for. */
static void *room_for(gpu_call *call, const tn_operand *gradient, const tn_operand *like) {
  return gradient ? gradient->data
                  : gpu_scratch(call, like->shape[0] * gpu_dtype_size(like->dtype));
}

static tn_status backward(gpu_call *call, const void *arguments) {
  static const gpu_program of_parameters = PROGRAM("batch_norm_parameter_gradients<%t, %d>");
  static const gpu_program of_input = PROGRAM("batch_norm_input_gradient<%t>");
  const tn_batch_norm_backward_args *args = arguments;
  tn_dtype dtype = args->input->dtype;
  batch_norm_params params = {
      .result = gpu_data(args->grad_input), .grad_output = args->grad_output->data, PROBLEM(args)};
  if (args->training || args->grad_weight || args->grad_bias) {
    params.grad_weight = room_for(call, args->grad_weight, args->mean);
    params.grad_bias = room_for(call, args->grad_bias, args->mean);
    sum_channels(call, &of_parameters, dtype, 2, &params);
  }
  if (!args->grad_input) return call->status;
  return gpu_launch(call, &of_input, GPU_VARIANT(dtype), gpu_grid_for(params.channels.run_count),
                    &params);
}

const gpu_kernel gpu_batch_norm_kernels[] = {
    {"batch_norm", forward, NULL},
    {"batch_norm_backward", backward, NULL},
    {0},
};
