#include "device/softmax.h"

#include "sharing.h"

/* Neighbouring lanes are neighbours in memory, so strided ones want a thread each, or few. */
enum { STRIDED_RUNS_EACH = 32 };

static const bool plain = false, logarithmic = true;

static tn_status launch(gpu_call *call, const gpu_program *program, const tn_operand *result,
                        const tn_operand *values, const tn_operand *grad_output) {
  int64_t length = result->shape[1], inner = result->shape[2], count = result->shape[0] * inner;
  softmax_params params = {
      .result = result->data,
      .values = values->data,
      .grad_output = gpu_data(grad_output),
      .rows = inner == 1 ? gpu_share_dense_rows(call, count, length, result->dtype)
                         : gpu_share_rows(count, length, result->dtype, STRIDED_RUNS_EACH),
      .inner = gpu_divisor_of(inner),
      .logarithmic = *(const bool *)call->data,
  };
  return gpu_launch(call, program, GPU_VARIANT(result->dtype), gpu_grid_for_rows(&params.rows),
                    &params);
}

static tn_status forward(gpu_call *call, const void *arguments) {
  static const gpu_program program = {"softmax.cu", "softmax_params", "softmax<%t>"};
  const tn_softmax_args *args = arguments;
  return launch(call, &program, args->output, args->input, NULL);
}

static tn_status backward(gpu_call *call, const void *arguments) {
  static const gpu_program program = {"softmax.cu", "softmax_params", "softmax_backward<%t>"};
  const tn_softmax_backward_args *args = arguments;
  return launch(call, &program, args->grad_input, args->output, args->grad_output);
}

const gpu_kernel gpu_softmax_kernels[] = {
    {"softmax", forward, &plain},
    {"log_softmax", forward, &logarithmic},
    {"softmax_backward", backward, &plain},
    {"log_softmax_backward", backward, &logarithmic},
    {0},
};
