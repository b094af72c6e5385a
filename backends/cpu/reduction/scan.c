/* cumsum and cumprod, with running totals in double or int64. */
#include "elementwise/loops.h"
#include "reduction/lanes.h"
#include "runtime/pool.h"
#include "strided/convert.h"

typedef struct {
  const tn_operand *output, *input;
  cpu_function combine;
  tn_dtype dtype; /* of the totals */
} scan_job;

/* Replaces the elements from the second on with running totals. */
static void scan_tile(const scan_job *job, cpu_tile *tile, int64_t count) {
  double real = tile->doubles[0];
  uint64_t integer = tile->integers[0];
  if (job->dtype == TN_FLOAT64 && job->combine == CPU_FUNCTION_add) {
    for (int64_t i = 1; i < count; i++) tile->doubles[i] = real += tile->doubles[i];
  } else if (job->dtype == TN_FLOAT64) {
    for (int64_t i = 1; i < count; i++) tile->doubles[i] = real *= tile->doubles[i];
  } else if (job->combine == CPU_FUNCTION_add) {
    for (int64_t i = 1; i < count; i++) tile->integers[i] = (int64_t)(integer += tile->integers[i]);
  } else {
    for (int64_t i = 1; i < count; i++) tile->integers[i] = (int64_t)(integer *= tile->integers[i]);
  }
}

static void scan_along(void *context, int64_t begin, int64_t end) {
  const scan_job *job = context;
  const tn_operand *input = job->input, *output = job->output;
  int64_t length = input->shape[1], in_stride = input->strides[1], out_stride = output->shape[2];
  cpu_tile tile;
  for (int64_t lane = begin; lane < end; lane++) {
    int64_t from = cpu_lane_offset(input, lane), to = cpu_lane_offset(output, lane);
    int64_t carried = 0; /* 1 once the tile starts with the total so far */
    for (int64_t i = 0, count; i < length; i += count, carried = 1) {
      count = cpu_min(CPU_TILE - 1, length - i);
      void *values = tile.integers + carried;
      cpu_convert(job->dtype, values, 1, input->dtype, cpu_at(input, from + i * in_stride),
                  in_stride, count);
      scan_tile(job, &tile, carried + count);
      cpu_convert(output->dtype, cpu_at(output, to + i * out_stride), out_stride, job->dtype,
                  values, 1, count);
      tile.integers[0] = tile.integers[carried + count - 1];
    }
  }
}

static void scan_across(void *context, int64_t begin, int64_t end) {
  const scan_job *job = context;
  const tn_operand *input = job->input, *output = job->output;
  cpu_loop *combine = cpu_find_loop(job->combine, job->dtype);
  cpu_tile totals, tile;
  for (int64_t lane = begin, count; lane < end; lane += count) {
    count = cpu_lanes_beside(input, lane, end, CPU_TILE);
    int64_t from = cpu_lane_offset(input, lane), to = cpu_lane_offset(output, lane);
    for (int64_t i = 0; i < input->shape[1]; i++) {
      cpu_convert(job->dtype, i ? &tile : &totals, 1, input->dtype,
                  cpu_at(input, from + i * input->strides[1]), input->strides[2], count);
      if (i) combine(count, &totals, &totals, &tile, NULL);
      cpu_convert(output->dtype, cpu_at(output, to + i * output->shape[2]), 1, job->dtype, &totals,
                  1, count);
    }
  }
}

static tn_status scan(const tn_launch *launch, const void *arguments) {
  const tn_scan_args *args = arguments;
  const tn_operand *input = args->input;
  scan_job job = {args->output, input, *(const cpu_function *)launch->data,
                  cpu_is_floating(input->dtype) ? TN_FLOAT64 : TN_INT64};
  bool across = cpu_lanes_interleave(input);
  int64_t grain = cpu_max(cpu_grain(2 * input->shape[1]), input->shape[2] > 1 ? 32 : 1);
  cpu_parallel_for(cpu_lane_count(input), grain, across ? scan_across : scan_along, &job);
  return TN_OK;
}

const tn_kernel cpu_scan_kernels[] = {
    CPU_KERNEL("cumsum", scan, &(const cpu_function){CPU_FUNCTION_add}),
    CPU_KERNEL("cumprod", scan, &(const cpu_function){CPU_FUNCTION_mul}),
    {0},
};
