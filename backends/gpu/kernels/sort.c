#include "kernels/sort.h"

static const gpu_program sort_tiles = {"sort.cu", "sort_params", "sort_tiles<%t>"};
static const gpu_program sort_merge = {"sort.cu", "sort_params", "sort_merge"};
static const gpu_program sort_results = {"sort.cu", "sort_params", "sort_results<%t>"};

static sort_params describe(const tn_operand *input, const gpu_layout *lanes, int64_t length,
                            int64_t step) {
  sort_params params = {.input = input->data,
                        .run_length = gpu_min(gpu_power_of_two(length), SORT_TILE),
                        .lane_count = 1,
                        .length = gpu_divisor_of(length),
                        .input_step = step,
                        .lanes = *lanes};
  for (int dim = 0; dim < lanes->ndim; dim++) params.lane_count *= lanes->dims[dim].extent.value;
  params.runs_in_lane = gpu_divisor_of(gpu_divide_up(length, params.run_length));
  params.tiles =
      gpu_divide_up(params.lane_count * params.runs_in_lane.value, SORT_TILE / params.run_length);
  return params;
}

static tn_status launch_tiles(gpu_call *call, const sort_params *params, tn_dtype dtype) {
  gpu_grid grid = {.blocks = gpu_min(params->tiles, GPU_MOST_BLOCKS), .threads = SORT_TILE / 2};
  return gpu_launch(call, &sort_tiles, GPU_VARIANT(dtype), grid, params);
}

static void sort_into_entries(gpu_call *call, sort_params *params, tn_dtype dtype) {
  int64_t length = params->length.value, count = params->lane_count * length;
  int64_t bytes = count * (int64_t)sizeof(sort_entry);
  params->entries = gpu_scratch(call, bytes);
  sort_entry *spare = length > SORT_TILE ? gpu_scratch(call, bytes) : NULL;
  launch_tiles(call, params, dtype);
  for (; params->run_length < length; params->run_length *= 2) {
    sort_entry *runs = params->entries;
    params->runs = runs;
    params->entries = spare;
    spare = runs;
    gpu_launch(call, &sort_merge, GPU_VARIANT(0), gpu_grid_for(count), params);
  }
}

const sort_entry *gpu_sorted_entries(gpu_call *call, const tn_operand *input,
                                     const gpu_layout *lanes, int64_t length, int64_t step) {
  sort_params params = describe(input, lanes, length, step);
  sort_into_entries(call, &params, input->dtype);
  return params.entries;
}

static tn_status run_sort(gpu_call *call, const void *arguments) {
  const tn_sort_args *args = arguments;
  const tn_operand *input = args->input;
  int64_t length = input->shape[1], inner = input->shape[2];
  gpu_layout lanes = {0};
  gpu_layout_add(&lanes, inner, (int64_t[GPU_LAYOUT_OPERANDS]){input->strides[2], 1});
  gpu_layout_add(&lanes, input->shape[0],
                 (int64_t[GPU_LAYOUT_OPERANDS]){input->strides[0], length * inner});
  sort_params params = describe(input, &lanes, length, input->strides[1]);
  params.values = args->values->data;
  params.indices = args->indices->data;
  params.output_step = inner;
  params.descending = args->descending;
  if (length <= SORT_TILE) return launch_tiles(call, &params, input->dtype);

  sort_into_entries(call, &params, input->dtype);
  return gpu_launch(call, &sort_results, GPU_VARIANT(input->dtype), gpu_grid_for(gpu_numel(input)),
                    &params);
}

const gpu_kernel gpu_sort_kernels[] = {
    {"sort", run_sort, NULL},
    {0},
};
