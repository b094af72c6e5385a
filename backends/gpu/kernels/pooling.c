#include "device/pooling.h"

#include "sharing.h"

#define PROGRAM(instance) {"pooling.cu", "pool_params", instance}

/* Device code counts within an image in 32 bits. */
enum { LONGEST_AXIS = 1 << 29 };

struct pooling {
  const tn_operand *input, *output; /* or their gradients */
  bool backward;
  const int64_t *window, *stride, *padding, *dilation;
};

#define WINDOWS(args) .window = (args)->window, .stride = (args)->stride, .padding = (args)->padding

static bool describe_axes(const struct pooling *pool, pool_params *params) {
  params->input_pixels = params->output_pixels = 1;
  for (int a = 0; a < POOL_AXES; a++) {
    int i = a - POOL_AXES + pool->input->ndim - 2;
    if (i < 0) {
      gpu_divisor one = gpu_divisor_of(1);
      params->axes[a] = (pool_axis){one, one, one, .window = 1, .dilation = 1};
      continue;
    }
    int64_t input = pool->input->shape[i + 2], output = pool->output->shape[i + 2];
    int64_t window = pool->window[i], dilation = pool->dilation ? pool->dilation[i] : 1;
    int64_t longest = gpu_max(gpu_max(input, pool->stride[i]), pool->padding[i]);
    if (longest > LONGEST_AXIS || window > LONGEST_AXIS / dilation) return false;
    params->axes[a] = (pool_axis){gpu_divisor_of(input),           gpu_divisor_of(output),
                                  gpu_divisor_of(pool->stride[i]), (int32_t)window,
                                  (int32_t)pool->padding[i],       (int32_t)dilation};
    params->input_pixels *= input;
    params->output_pixels *= output;
  }
  return params->input_pixels <= INT32_MAX;
}

static tn_status launch(gpu_call *call, const struct pooling *pool, pool_params *params) {
  if (!describe_axes(pool, params)) return TN_DECLINED;
  const tn_operand *result = pool->backward ? pool->input : pool->output;
  bool planar = gpu_is_contiguous(pool->input) && gpu_is_contiguous(pool->output);
  params->result = result->data;
  params->source = pool->backward ? pool->output->data : pool->input->data;
  params->channels = planar ? 1 : result->shape[1];
  params->runs_in_pixel = gpu_divisor_of(gpu_runs_in(params->channels, result->dtype));
  params->run_count = gpu_numel(result) / params->channels * params->runs_in_pixel.value;
  int64_t run_length = planar ? 1 : GPU_PACK_BYTES / gpu_dtype_size(result->dtype);
  return gpu_launch(call, call->data, GPU_VARIANT(result->dtype, run_length),
                    gpu_grid_for(params->run_count), params);
}

static tn_status max_pool(gpu_call *call, const void *arguments) {
  const tn_max_pool_args *args = arguments;
  struct pooling pool = {args->input, args->output, WINDOWS(args), .dilation = args->dilation};
  return launch(call, &pool, &(pool_params){.indices = args->indices->data});
}

static tn_status max_pool_backward(gpu_call *call, const void *arguments) {
  const tn_max_pool_backward_args *args = arguments;
  struct pooling pool = {args->grad_input, args->grad_output, .backward = true, WINDOWS(args),
                         .dilation = args->dilation};
  return launch(call, &pool, &(pool_params){.indices = args->indices->data});
}

static tn_status avg_pool(gpu_call *call, const void *arguments) {
  const tn_avg_pool_args *args = arguments;
  struct pooling pool = {args->input, args->output, WINDOWS(args)};
  pool_params params = {.count_include_pad = args->count_include_pad, .divisor = args->divisor};
  return launch(call, &pool, &params);
}

static tn_status avg_pool_backward(gpu_call *call, const void *arguments) {
  const tn_avg_pool_backward_args *args = arguments;
  struct pooling pool = {args->grad_input, args->grad_output, .backward = true, WINDOWS(args)};
  pool_params params = {.count_include_pad = args->count_include_pad, .divisor = args->divisor};
  return launch(call, &pool, &params);
}

#define KERNEL(name) {#name, name, &(const gpu_program)PROGRAM(#name "<%t, %d>")}

const gpu_kernel gpu_pooling_kernels[] = {
    KERNEL(max_pool), KERNEL(max_pool_backward), KERNEL(avg_pool), KERNEL(avg_pool_backward), {0},
};
