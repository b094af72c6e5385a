#include "device/cross_entropy.h"

#include <tenon/op_modes.h>

#include "sharing.h"

enum { MOST_PARTIAL_SUMS = 4096 };

/* Both kernels' arguments have these fields. */
#define PROBLEM(call, args)                                                           \
  .total_weight = (args)->total_weight->data, .statistics = (args)->statistics->data, \
  .input = (args)->input->data, .weight = gpu_data((args)->weight),                   \
  .target = (args)->target->data, .rows = rows_of(call, (args)->input),               \
  .ignore_index = (args)->ignore_index, .smoothing = (args)->label_smoothing,         \
  .reduces = (args)->reduction != TN_REDUCTION_NONE,                                  \
  .averages = (args)->reduction == TN_REDUCTION_MEAN, .faults = gpu_faults_of(call)

static gpu_rows rows_of(const gpu_call *call, const tn_operand *input) {
  return gpu_share_dense_rows(call, input->shape[0], input->shape[1], input->dtype);
}

static tn_status forward(gpu_call *call, const void *arguments) {
  static const gpu_program program = {"cross_entropy.cu", "cross_entropy_params",
                                      "cross_entropy<%t>"};
  const tn_cross_entropy_args *args = arguments;
  cross_entropy_params params = {
      .loss = args->loss->data, .ticket = call->tickets, PROBLEM(call, args)};
  gpu_grid grid = gpu_grid_for_rows(&params.rows);
  grid.blocks = gpu_min(grid.blocks, MOST_PARTIAL_SUMS);
  if (grid.blocks > 1) params.partial_sums = gpu_scratch(call, grid.blocks * 2 * sizeof(double));
  return gpu_launch(call, &program, GPU_VARIANT(args->input->dtype), grid, &params);
}

static tn_status backward(gpu_call *call, const void *arguments) {
  static const gpu_program program = {"cross_entropy.cu", "cross_entropy_params",
                                      "cross_entropy_backward<%t>"};
  const tn_cross_entropy_backward_args *args = arguments;
  cross_entropy_params params = {
      .loss = args->grad_loss->data, .grad_input = args->grad_input->data, PROBLEM(call, args)};
  return gpu_launch(call, &program, GPU_VARIANT(args->input->dtype),
                    gpu_grid_for_rows(&params.rows), &params);
}

const gpu_kernel gpu_cross_entropy_kernels[] = {
    {"cross_entropy", forward, NULL},
    {"cross_entropy_backward", backward, NULL},
    {0},
};
