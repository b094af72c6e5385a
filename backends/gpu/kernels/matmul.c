/* Matrix products, for the dtypes and the machines that no vendor's library serves. */
#include "device/matmul.h"

#include "kernel.h"

enum { SMALL_TILE = 4 * MATMUL_THREADS_ACROSS, LARGE_TILE = 2 * SMALL_TILE };

static const gpu_program matmul = {"matmul.cu", "matmul_params", "matmul<%t, %d>"};

static matmul_params describe(const tn_operand *output, const tn_operand *left,
                              const tn_operand *right) {
  return (matmul_params){
      .left = {left->data, left->shape[1], left->strides[0], left->strides[1], left->strides[2]},
      .right = {right->data, right->shape[2], right->strides[0], right->strides[2],
                right->strides[1]},
      .depth = left->shape[2],
      .output = output->data};
}

static void cut_into_tiles(matmul_params *params, int64_t batch, int64_t side) {
  params->tiles_down = gpu_divisor_of(gpu_divide_up(params->left.lines, side));
  params->tiles_across = gpu_divisor_of(gpu_divide_up(params->right.lines, side));
  params->tiles = batch * params->tiles_down.value * params->tiles_across.value;
}

/* Large tiles read less, if they are full, enough for the device, and fit in its registers. */
static tn_status multiply(gpu_call *call, matmul_params *params, const tn_operand *output) {
  cut_into_tiles(params, output->shape[0], LARGE_TILE);
  bool large = gpu_min(params->left.lines, params->right.lines) >= LARGE_TILE &&
               params->tiles >= call->device->multiprocessors &&
               gpu_wide_dtype(output->dtype) == TN_FLOAT32;
  if (!large) cut_into_tiles(params, output->shape[0], SMALL_TILE);
  gpu_grid grid = {.blocks = gpu_min(params->tiles, GPU_MOST_BLOCKS),
                   .threads = MATMUL_THREADS_ACROSS * MATMUL_THREADS_ACROSS};
  return gpu_launch(call, &matmul, GPU_VARIANT(output->dtype, large ? 2 : 1), grid, params);
}

static tn_status run_matmul(gpu_call *call, const void *arguments) {
  const tn_matmul_args *args = arguments;
  matmul_params params = describe(args->output, args->left, args->right);
  return multiply(call, &params, args->output);
}

static tn_status run_addmm(gpu_call *call, const void *arguments) {
  const tn_addmm_args *args = arguments;
  matmul_params params = describe(args->output, args->left, args->right);
  params.addend = args->addend->data;
  for (int dim = 0; dim < 3; dim++) params.addend_strides[dim] = args->addend->strides[dim];
  params.alpha = args->alpha;
  params.beta = args->beta;
  return multiply(call, &params, args->output);
}

const gpu_kernel gpu_matmul_kernels[] = {
    {"matmul", run_matmul, NULL},
    {"addmm", run_addmm, NULL},
    {0},
};
