/* Reductions to a value or to a position. Their arithmetic is in device/folds.cuh. */
#include "device/reduction.h"

#include "kernel.h"

enum {
  LARGEST_STATE = 16, /* bytes */
  BLOCKS_PER_MULTIPROCESSOR = 4,
  TERMS_PER_THREAD = 8, /* fewer do not repay a further split */
};

static const gpu_program reduce_rows = {"reduction.cu", "reduce_params",
                                        "reduce_rows<fold::%s, %d, %t, %t>"};
static const gpu_program reduce_columns = {"reduction.cu", "reduce_params",
                                           "reduce_columns<fold::%s, %d, %t, %t>"};

static int64_t blocks_to_fill(const gpu_device *device) {
  return (int64_t)device->multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
}

/* Short rows get few threads each, unless that leaves the device idle. */
static int64_t row_width(const reduce_params *params, const gpu_device *device) {
  int64_t widest = gpu_min(gpu_power_of_two(params->terms), GPU_THREADS);
  int64_t to_fill = gpu_divide_up(blocks_to_fill(device) * GPU_THREADS, params->results);
  int64_t wanted = gpu_max(gpu_max(params->terms / TERMS_PER_THREAD, 8), to_fill);
  return gpu_min(gpu_power_of_two(wanted), widest);
}

/* Eight runs are a cache line. More are better, while there are tiles for the whole device. */
static int64_t column_width(const reduce_params *params, const gpu_device *device) {
  int64_t width = params->results / 32 >= device->multiprocessors ? 32 : 8;
  int64_t useful_height = gpu_power_of_two(gpu_divide_up(params->terms, 4));
  return gpu_min(gpu_max(width, GPU_THREADS / useful_height), gpu_power_of_two(params->results));
}

/* Sorts the dimensions before `row` into the kept and the reduced. */
static void describe_dims(reduce_params *params, const tn_operand *output, const tn_operand *input,
                          int row) {
  for (int dim = row - 1; dim >= 0; dim--) {
    int64_t extent = input->shape[dim];
    bool is_kept = output->shape[dim] == extent;
    int64_t strides[GPU_LAYOUT_OPERANDS] = {input->strides[dim],
                                            is_kept ? output->strides[dim] : 0};
    gpu_layout_add(is_kept ? &params->kept : &params->reduced, extent, strides);
    *(is_kept ? &params->results : &params->terms) *= extent;
  }
}

static tn_status reduce(gpu_call *call, const tn_operand *output, const tn_operand *input,
                        int64_t longest_run) {
  int row = input->ndim - 1;
  while (row > 0 && input->shape[row] == 1) row--;
  bool along_rows = output->shape[row] == 1;
  int64_t run_length = gpu_min(GPU_PACK_BYTES / gpu_dtype_size(input->dtype), longest_run);
  int64_t runs_in_row = gpu_divide_up(input->shape[row], run_length);
  reduce_params params = {.input = input->data,
                          .output = output->data,
                          .tickets = call->tickets,
                          .results = along_rows ? 1 : runs_in_row,
                          .terms = along_rows ? runs_in_row : 1,
                          .count = gpu_numel(input) / gpu_numel(output),
                          .row_length = input->shape[row],
                          .input_step = input->strides[row],
                          .output_step = output->strides[row],
                          .runs_in_row = gpu_divisor_of(runs_in_row)};
  describe_dims(&params, output, input, row);

  params.width = (along_rows ? row_width : column_width)(&params, call->device);
  int64_t results_in_tile = along_rows ? GPU_THREADS / params.width : params.width;
  int64_t threads_per_result = GPU_THREADS / results_in_tile;
  params.tiles = gpu_divide_up(params.results, results_in_tile);
  int64_t most_splits = params.terms / (threads_per_result * TERMS_PER_THREAD);
  params.splits = gpu_max(gpu_min(2 * blocks_to_fill(call->device) / params.tiles, most_splits), 1);
  if (params.tiles > GPU_TICKETS || (along_rows && params.width < GPU_THREADS)) params.splits = 1;
  if (params.splits > 1) {
    int64_t states = params.tiles * params.splits * (along_rows ? 1 : params.width * run_length);
    params.partials = gpu_scratch(call, states * LARGEST_STATE);
  }
  gpu_grid grid = {.blocks = gpu_min(params.tiles, GPU_MOST_BLOCKS),
                   .blocks_y = params.splits,
                   .threads = GPU_THREADS};
  return gpu_launch(call, along_rows ? &reduce_rows : &reduce_columns,
                    GPU_VARIANT(GPU_TEXT(call->data), run_length, output->dtype, input->dtype),
                    grid, &params);
}

static tn_status run_reduce(gpu_call *call, const void *arguments) {
  const tn_reduce_args *args = arguments;
  return reduce(call, args->output, args->input, 8);
}

/* A position beside each value takes registers, so the runs are shorter. */
static tn_status run_arg_reduce(gpu_call *call, const void *arguments) {
  const tn_arg_reduce_args *args = arguments;
  return reduce(call, args->indices, args->input, 4);
}

const gpu_kernel gpu_reduction_kernels[] = {
    {"sum", run_reduce, "sum"},           {"mean", run_reduce, "mean"},
    {"prod", run_reduce, "prod"},         {"amax", run_reduce, "amax"},
    {"amin", run_reduce, "amin"},         {"argmax", run_arg_reduce, "argmax"},
    {"argmin", run_arg_reduce, "argmin"}, {0},
};
