/* The element-wise kernels: each maps one loop over the rows of its operands. */
#include <string.h>

#include "elementwise/loops.h"
#include "runtime/pool.h"
#include "strided/convert.h"
#include "strided/copy.h"
#include "strided/walk.h"

typedef struct {
  cpu_function function;
  int64_t grain;
} function_info;

/* Operand 0 is the output, and the others are the inputs. */
typedef struct {
  cpu_loop *loop;
  int operand_count;
  const tn_operand *operands[CPU_WALK_OPERANDS];
  tn_dtype dtypes[CPU_WALK_OPERANDS]; /* that the loop takes */
} mapping;

typedef struct {
  const mapping *map;
  cpu_walk walk;
} map_job;

static void map_in_place(const mapping *map, const cpu_walk *walk, int64_t begin, int64_t end) {
  cpu_row row;
  for (cpu_first_row(&row, walk, begin, end); row.length; cpu_next_row(&row)) {
    void *data[CPU_WALK_OPERANDS] = {0};
    for (int k = 0; k < map->operand_count; k++) data[k] = cpu_at(map->operands[k], row.offsets[k]);
    map->loop(row.length, data[0], data[1], data[2], data[3]);
  }
}

/* `direct` says which operands the loop can use where they lie. */
static void map_through_tiles(const mapping *map, const cpu_walk *walk, const bool *direct,
                              int64_t begin, int64_t end) {
  cpu_tile tiles[CPU_WALK_OPERANDS];
  /* What each tile holds, so that a broadcast input is converted once. */
  const void *held[CPU_WALK_OPERANDS] = {0};
  int64_t held_count[CPU_WALK_OPERANDS] = {0};
  cpu_row row;
  for (cpu_first_row(&row, walk, begin, end); row.length; cpu_next_row(&row)) {
    for (int64_t i = 0; i < row.length; i += CPU_TILE) {
      int64_t count = cpu_min(CPU_TILE, row.length - i);
      void *data[CPU_WALK_OPERANDS] = {0}, *output = NULL;
      for (int k = 0; k < map->operand_count; k++) {
        void *first = cpu_at(map->operands[k], row.offsets[k] + i * row.strides[k]);
        data[k] = direct[k] ? first : &tiles[k];
        if (k == 0) {
          output = first;
        } else if (!direct[k] && (first != held[k] || count > held_count[k])) {
          cpu_convert(map->dtypes[k], data[k], 1, map->operands[k]->dtype, first, row.strides[k],
                      count);
          held[k] = first;
          held_count[k] = count;
        }
      }
      map->loop(count, data[0], data[1], data[2], data[3]);
      if (direct[0]) continue;
      cpu_convert(map->operands[0]->dtype, output, row.strides[0], map->dtypes[0], data[0], 1,
                  count);
    }
  }
}

static void map_range(void *context, int64_t begin, int64_t end) {
  const map_job *job = context;
  const mapping *map = job->map;
  bool direct[CPU_WALK_OPERANDS] = {0}, all_direct = true;
  for (int k = 0; k < map->operand_count; k++) {
    direct[k] =
        map->operands[k]->dtype == map->dtypes[k] && job->walk.strides[job->walk.last][k] == 1;
    all_direct &= direct[k];
  }
  if (all_direct) {
    map_in_place(map, &job->walk, begin, end);
  } else {
    map_through_tiles(map, &job->walk, direct, begin, end);
  }
}

static void map_strided(const mapping *map, int64_t grain) {
  map_job job;
  job.map = map;
  cpu_walk_init(&job.walk);
  const tn_operand *output = map->operands[0];
  for (int32_t dim = 0; dim < output->ndim; dim++) {
    int64_t strides[CPU_WALK_OPERANDS] = {0};
    for (int k = 0; k < map->operand_count; k++) strides[k] = map->operands[k]->strides[dim];
    cpu_walk_add(&job.walk, output->shape[dim], strides);
  }
  cpu_parallel_for(job.walk.count, grain, map_range, &job);
}

/* Inline, so that a small contiguous call costs a few comparisons and the loop. `dtype` is the
 * kernel's, and `bool_operand` the one that is bool whatever that is, or -1. */
static inline __attribute__((always_inline)) tn_status run(const tn_launch *launch, mapping map,
                                                           tn_dtype dtype, int bool_operand) {
  const function_info *info = launch->data;
  if (dtype != TN_BOOL || !cpu_find_loop(info->function, dtype)) dtype = cpu_compute_dtype(dtype);
  map.loop = cpu_find_loop(info->function, dtype);
  int64_t count = map.operands[0]->shape[0];
  bool simple = map.operands[0]->ndim == 1 && count < info->grain;
  void *data[CPU_WALK_OPERANDS] = {0};
#pragma GCC unroll 4
  for (int k = 0; k < map.operand_count; k++) {
    const tn_operand *operand = map.operands[k];
    map.dtypes[k] = k == bool_operand ? TN_BOOL : dtype;
    simple &= operand->dtype == map.dtypes[k] && (operand->strides[0] == 1 || count == 1);
    data[k] = operand->data;
  }
  if (simple) {
    map.loop(count, data[0], data[1], data[2], data[3]);
  } else {
    map_strided(&map, info->grain);
  }
  return TN_OK;
}

/* Whether an integer or bool operand has an element that is 0. */
static bool has_zero(const tn_operand *operand) {
  cpu_walk walk;
  cpu_walk_stored(&walk, operand);
  cpu_tile tile;
  cpu_row row;
  for (cpu_first_row(&row, &walk, 0, walk.count); row.length; cpu_next_row(&row)) {
    for (int64_t i = 0; i < row.length; i += CPU_TILE) {
      int64_t count = cpu_min(CPU_TILE, row.length - i), stride = row.strides[0];
      const void *truths =
          cpu_read_row(operand, row.offsets[0] + i * stride, stride, count, TN_BOOL, &tile);
      if (memchr(truths, 0, count)) return true;
    }
  }
  return false;
}

static tn_status unary(const tn_launch *launch, const void *arguments) {
  const tn_unary_args *args = arguments;
  mapping map = {.operand_count = 2, .operands = {args->output, args->input}};
  return run(launch, map, args->output->dtype, -1);
}

static tn_status binary(const tn_launch *launch, const void *arguments) {
  const tn_binary_args *args = arguments;
  mapping map = {.operand_count = 3, .operands = {args->output, args->left, args->right}};
  return run(launch, map, args->output->dtype, -1);
}

static tn_status division(const tn_launch *launch, const void *arguments) {
  const tn_binary_args *args = arguments;
  if (cpu_is_floating(args->output->dtype) || !has_zero(args->right)) return binary(launch, args);
  cpu_fault(launch, TN_FAULT_ZERO_DIVISION, 0, 0);
  return TN_OK;
}

static tn_status compare(const tn_launch *launch, const void *arguments) {
  const tn_compare_args *args = arguments;
  mapping map = {.operand_count = 3, .operands = {args->output, args->left, args->right}};
  return run(launch, map, args->left->dtype, 0);
}

static tn_status ternary(const tn_launch *launch, const void *arguments) {
  const tn_ternary_args *args = arguments;
  mapping map = {.operand_count = 4,
                 .operands = {args->output, args->first, args->second, args->third}};
  return run(launch, map, args->output->dtype, args->first->dtype == TN_BOOL ? 1 : -1);
}

static tn_status copy(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_copy_args *args = arguments;
  cpu_copy(args->output, args->input);
  return TN_OK;
}

static tn_status check(const tn_launch *launch, const void *arguments) {
  const tn_check_args *args = arguments;
  if (has_zero(args->condition)) cpu_fault(launch, TN_FAULT_CHECK, args->reason, 0);
  return TN_OK;
}

#define ROW(name, kind, cost) \
  CPU_KERNEL(#name, kind, (&(const function_info){CPU_FUNCTION_##name, CPU_GRAIN / (cost)})),
const tn_kernel cpu_elementwise_kernels[] = {
    CPU_KERNEL("copy", copy, NULL),
    CPU_KERNEL("check", check, NULL),
    CPU_FUNCTIONS(ROW){0},
};
