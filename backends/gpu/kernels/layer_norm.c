/* Layer norm, and RMS norm as the same without means. */
#include "device/layer_norm.h"

#include "sharing.h"

#define PROGRAM(instance) {"layer_norm.cu", "layer_norm_params", instance}

static layer_norm_params params_of(const gpu_call *call, const tn_operand *input,
                                   const tn_operand *mean, const tn_operand *rstd,
                                   const tn_operand *weight) {
  return (layer_norm_params){
      .input = input->data,
      .mean = gpu_data(mean),
      .rstd = rstd->data,
      .weight = gpu_data(weight),
      .rows = gpu_share_dense_rows(call, input->shape[0], input->shape[1], input->dtype),
  };
}

static tn_status forward(gpu_call *call, const void *arguments) {
  static const gpu_program program = PROGRAM("layer_norm<%t>");
  const tn_layer_norm_args *args = arguments;
  layer_norm_params params = params_of(call, args->input, args->mean, args->rstd, args->weight);
  params.result = args->output->data;
  params.bias = gpu_data(args->bias);
  params.eps = args->eps;
  return gpu_launch(call, &program, GPU_VARIANT(args->input->dtype),
                    gpu_grid_for_rows(&params.rows), &params);
}

static tn_status backward(gpu_call *call, const void *arguments) {
  static const gpu_program of_input = PROGRAM("layer_norm_input_gradient<%t>");
  static const gpu_program of_parameters = PROGRAM("layer_norm_parameter_gradients<%t>");
  const tn_layer_norm_backward_args *args = arguments;
  tn_dtype dtype = args->input->dtype;
  layer_norm_params params = params_of(call, args->input, args->mean, args->rstd, args->weight);
  params.result = gpu_data(args->grad_input);
  params.grad_weight = gpu_data(args->grad_weight);
  params.grad_bias = gpu_data(args->grad_bias);
  params.grad_output = args->grad_output->data;
  if (args->grad_input) {
    gpu_launch(call, &of_input, GPU_VARIANT(dtype), gpu_grid_for_rows(&params.rows), &params);
  }
  if (args->grad_weight || args->grad_bias) {
    params.columns = gpu_channels_of(params.rows.count, params.rows.length, 1, dtype);
    gpu_grid grid = gpu_share_sums(call, &params.columns, dtype, 2);
    gpu_launch(call, &of_parameters, GPU_VARIANT(dtype), grid, &params);
  }
  return call->status;
}

static tn_status rms_forward(gpu_call *call, const void *arguments) {
  const tn_rms_norm_args *args = arguments;
  tn_layer_norm_args uncentered = {.output = args->output,
                                   .rstd = args->rstd,
                                   .input = args->input,
                                   .weight = args->weight,
                                   .eps = args->eps};
  return forward(call, &uncentered);
}

static tn_status rms_backward(gpu_call *call, const void *arguments) {
  const tn_rms_norm_backward_args *args = arguments;
  tn_layer_norm_backward_args uncentered = {.grad_input = args->grad_input,
                                            .grad_weight = args->grad_weight,
                                            .grad_output = args->grad_output,
                                            .input = args->input,
                                            .rstd = args->rstd,
                                            .weight = args->weight};
  return backward(call, &uncentered);
}

const gpu_kernel gpu_layer_norm_kernels[] = {
    {"layer_norm", forward, NULL},
    {"layer_norm_backward", backward, NULL},
    {"rms_norm", rms_forward, NULL},
    {"rms_norm_backward", rms_backward, NULL},
    {0},
};
