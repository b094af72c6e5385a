/* Running sums and products. */
#include "device/scan.h"

#include "kernel.h"

enum {
  THREADS_PER_MULTIPROCESSOR = 1024,
  FEWEST_ROUNDS = 8, /* a chunk that its threads finish sooner does not repay two more launches */
};

static const gpu_program scan = {"scan.cu", "scan_params", "scan<op::%s, %t>"};

static tn_status launch_scan(gpu_call *call, const scan_params *params, tn_dtype dtype) {
  gpu_grid grid = {.blocks = gpu_min(params->tiles, GPU_MOST_BLOCKS), .threads = GPU_THREADS};
  return gpu_launch(call, &scan, GPU_VARIANT(GPU_TEXT(call->data), dtype), grid, params);
}

/* Where there are too few lanes to fill the device, it takes the totals of chunks, scans those in
 * the same way, and then scans each chunk from its predecessor's result. */
static tn_status scan_into(gpu_call *call, void *output, const tn_operand *input) {
  int64_t outer = input->shape[0], length = input->shape[1], inner = input->shape[2];
  int64_t runs = gpu_divide_up(length, SCAN_RUN);
  int64_t width = inner >= 8 ? 1 : gpu_min(gpu_power_of_two(runs), call->device->lanes);
  int64_t rounds = gpu_divide_up(runs, width);
  int64_t to_fill =
      (int64_t)call->device->multiprocessors * THREADS_PER_MULTIPROCESSOR / (outer * inner * width);
  int64_t wanted_chunks = gpu_max(gpu_min(to_fill, rounds / FEWEST_ROUNDS), 1);
  int64_t chunk_length = gpu_divide_up(rounds, wanted_chunks) * width * SCAN_RUN;
  int64_t chunks = gpu_divide_up(length, chunk_length), chunk_count = outer * chunks * inner;
  scan_params params = {.input = input->data,
                        .strides = {input->strides[0], input->strides[1], input->strides[2]},
                        .length = length,
                        .chunk_length = chunk_length,
                        .inner = gpu_divisor_of(inner),
                        .chunks = gpu_divisor_of(chunks),
                        .chunk_count = chunk_count,
                        .tiles = gpu_divide_up(chunk_count, GPU_THREADS / width),
                        .width = width};
  if (chunks > 1) {
    tn_operand totals = {.data = gpu_scratch(call, chunk_count * (int64_t)sizeof(int64_t)),
                         .shape = (int64_t[]){outer, chunks, inner},
                         .strides = (int64_t[]){chunks * inner, inner, 1},
                         .ndim = 3,
                         .dtype = gpu_is_floating(input->dtype) ? TN_FLOAT64 : TN_INT64};
    params.totals = totals.data;
    launch_scan(call, &params, input->dtype);
    scan_into(call, totals.data, &totals);
  }
  params.output = output;
  return launch_scan(call, &params, input->dtype);
}

static tn_status run_scan(gpu_call *call, const void *arguments) {
  const tn_scan_args *args = arguments;
  return scan_into(call, args->output->data, args->input);
}

const gpu_kernel gpu_scan_kernels[] = {
    {"cumsum", run_scan, "add"},
    {"cumprod", run_scan, "mul"},
    {0},
};
