#include "device/dropout.h"

#include "kernel.h"

static tn_status dropout(gpu_call *call, const void *arguments) {
  static const gpu_program program = {"dropout.cu", "dropout_params", "dropout<%t>"};
  const tn_dropout_args *args = arguments;
  dropout_params params = {.output = args->output->data,
                           .mask = args->mask->data,
                           .input = args->input->data,
                           .length = args->input->shape[0],
                           .state = gpu_control_of(args->state),
                           .boost = 1 / (1 - args->p),
                           .p = (float)args->p};
  return gpu_launch(call, &program, GPU_VARIANT(args->input->dtype),
                    gpu_grid_for(gpu_divide_up(params.length, 4)), &params);
}

const gpu_kernel gpu_dropout_kernels[] = {{"dropout", dropout, NULL}, {0}};
