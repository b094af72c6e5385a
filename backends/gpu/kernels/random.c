#include "device/random.h"

#include "kernel.h"

static const gpu_program fill_random = {"random.cu", "random_params",
                                        "fill_random<distribution::%s, %t>"};

static tn_status fill(gpu_call *call, const tn_operand *output, const tn_operand *state,
                      uint64_t low, uint64_t high) {
  random_params params = {output->data, output->shape[0], gpu_control_of(state), low, high - low};
  int64_t blocks = gpu_divide_up(params.count, gpu_dtype_size(output->dtype) == 8 ? 2 : 4);
  return gpu_launch(call, &fill_random, GPU_VARIANT(GPU_TEXT(call->data), output->dtype),
                    gpu_grid_for(blocks), &params);
}

static tn_status run_random(gpu_call *call, const void *arguments) {
  const tn_random_args *args = arguments;
  return fill(call, args->output, args->state, 0, 0);
}

static tn_status run_random_integer(gpu_call *call, const void *arguments) {
  const tn_random_integer_args *args = arguments;
  return fill(call, args->output, args->state, args->low, args->high);
}

const gpu_kernel gpu_random_kernels[] = {
    {"uniform", run_random, "uniform"},
    {"normal", run_random, "normal"},
    {"random_integer", run_random_integer, "integer"},
    {0},
};
