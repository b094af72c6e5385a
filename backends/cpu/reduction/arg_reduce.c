/* argmax and argmin: the position of the first largest key in each lane. */
#include "reduction/keys.h"
#include "reduction/lanes.h"
#include "runtime/pool.h"
#include "strided/convert.h"

typedef struct {
  const tn_operand *input;
  int64_t *positions;
  cpu_ordering ordering;
} search_job;

static void search_along(void *context, int64_t begin, int64_t end) {
  const search_job *job = context;
  const cpu_key_functions *keys = CPU_CHOOSE(cpu_keys);
  int64_t length = job->input->shape[1], stride = job->input->strides[1];
  cpu_tile tile;
  for (int64_t lane = begin; lane < end; lane++) {
    int64_t offset = cpu_lane_offset(job->input, lane), best = INT64_MIN, position = 0;
    for (int64_t start = 0; start < length; start += CPU_TILE) {
      int64_t count = cpu_min(CPU_TILE, length - start);
      keys->make(tile.integers, job->input, offset + start * stride, stride, count, job->ordering);
      int64_t found = keys->find_best(tile.integers, count);
      if (tile.integers[found] <= best) continue;
      best = tile.integers[found];
      position = start + found;
    }
    job->positions[lane] = position;
  }
}

static void search_across(void *context, int64_t begin, int64_t end) {
  const search_job *job = context;
  const tn_operand *input = job->input;
  const cpu_key_functions *keys = CPU_CHOOSE(cpu_keys);
  cpu_tile best, tile;
  for (int64_t lane = begin, count; lane < end; lane += count) {
    count = cpu_lanes_beside(input, lane, end, CPU_TILE);
    int64_t offset = cpu_lane_offset(input, lane), *positions = job->positions + lane;
    keys->make(best.integers, input, offset, input->strides[2], count, job->ordering);
    for (int64_t i = 0; i < count; i++) positions[i] = 0;
    for (int64_t i = 1; i < input->shape[1]; i++) {
      keys->make(tile.integers, input, offset + i * input->strides[1], input->strides[2], count,
                 job->ordering);
      keys->keep_best(best.integers, positions, tile.integers, i, count);
    }
  }
}

static tn_status arg_reduce(const tn_launch *launch, const void *arguments) {
  const tn_arg_reduce_args *args = arguments;
  const tn_operand *input = args->input;
  search_job job = {input, args->indices->data, *(const cpu_ordering *)launch->data};
  bool across = cpu_lanes_interleave(input);
  int64_t grain = cpu_max(cpu_grain(2 * input->shape[1]), across ? 32 : 1);
  cpu_parallel_for(cpu_lane_count(input), grain, across ? search_across : search_along, &job);
  return TN_OK;
}

const tn_kernel cpu_arg_reduce_kernels[] = {
    CPU_KERNEL("argmax", arg_reduce, &(const cpu_ordering){.reversed = false}),
    CPU_KERNEL("argmin", arg_reduce, &(const cpu_ordering){.reversed = true}),
    {0},
};
