/* arange, gather and the scatters. Every index is checked before anything is written. */
#include <stdatomic.h>

#include "indexing/pick.h"
#include "runtime/pool.h"
#include "strided/stand_in.h"
#include "strided/walk.h"

enum { INDEXED, PLAIN, INDEX };

/* `plain` has the index's shape, and `indexed` differs from it along `dim`. */
typedef struct {
  const tn_operand *indexed, *plain, *index;
  int64_t dim;
  const cpu_function *combine; /* how a scatter combines; NULL if it replaces */
  int64_t shared_dim;          /* along which a scatter's threads divide the work */
} index_job;

static void arange_range(void *context, int64_t begin, int64_t end) {
  const tn_arange_args *args = context;
  uint64_t *output = args->output->data, start = args->start, step = args->step;
  for (int64_t i = begin; i < end; i++) output[i] = start + i * step;
}

static tn_status arange(const tn_launch *launch, const void *arguments) {
  (void)launch;
  tn_arange_args args = *(const tn_arange_args *)arguments;
  cpu_parallel_for(args.output->shape[0], CPU_GRAIN, arange_range, &args);
  return TN_OK;
}

typedef struct {
  const tn_operand *index;
  cpu_walk walk;
  uint64_t extent;
  atomic_bool failed;
} check_job;

static const int64_t *find_bad_index(const check_job *job, int64_t begin, int64_t end) {
  cpu_row row;
  for (cpu_first_row(&row, &job->walk, begin, end); row.length; cpu_next_row(&row)) {
    const int64_t *index = cpu_at(job->index, row.offsets[0]);
#pragma GCC unroll 4
    for (int64_t i = 0; i < row.length; i++) {
      if ((uint64_t)index[i * row.strides[0]] >= job->extent) return index + i * row.strides[0];
    }
  }
  return NULL;
}

static void check_range(void *context, int64_t begin, int64_t end) {
  check_job *job = context;
  if (find_bad_index(job, begin, end)) job->failed = true;
}

/* Reports the first index that is out of range. */
static bool check_indices(const tn_launch *launch, const index_job *job) {
  check_job check;
  check.index = job->index;
  check.extent = job->indexed->shape[job->dim];
  atomic_init(&check.failed, false);
  cpu_walk_stored(&check.walk, job->index);
  cpu_parallel_for(check.walk.count, CPU_GRAIN, check_range, &check);
  const int64_t *bad = check.failed ? find_bad_index(&check, 0, check.walk.count) : NULL;
  if (bad) cpu_fault(launch, TN_FAULT_INDEX, *bad, (int64_t)check.extent);
  return !bad;
}

static void strides_along(const index_job *job, int64_t dim, int64_t strides[CPU_WALK_OPERANDS]) {
  strides[INDEXED] = dim == job->dim ? 0 : job->indexed->strides[dim];
  strides[PLAIN] = job->plain->strides[dim];
  strides[INDEX] = job->index->strides[dim];
}

static void make_walk(cpu_walk *walk, const index_job *job, const int64_t *shape) {
  cpu_walk_init(walk);
  for (int32_t dim = 0; dim < job->index->ndim; dim++) {
    int64_t strides[CPU_WALK_OPERANDS] = {0};
    strides_along(job, dim, strides);
    cpu_walk_add(walk, shape[dim], strides);
  }
}

static inline cpu_indexed_row indexed_row(const index_job *job, const cpu_row *row) {
  return (cpu_indexed_row){
      .indexed = cpu_at(job->indexed, row->offsets[INDEXED]),
      .plain = cpu_at(job->plain, row->offsets[PLAIN]),
      .index = cpu_at(job->index, row->offsets[INDEX]),
      .indexed_stride = row->strides[INDEXED],
      .plain_stride = row->strides[PLAIN],
      .index_stride = row->strides[INDEX],
      .scale = job->indexed->strides[job->dim],
      .length = row->length,
  };
}

static void gather_range(void *context, int64_t begin, int64_t end) {
  const index_job *job = context;
  cpu_walk walk;
  make_walk(&walk, job, job->index->shape);
  cpu_row row;
  for (cpu_first_row(&row, &walk, begin, end); row.length; cpu_next_row(&row)) {
    cpu_indexed_row pairs = indexed_row(job, &row);
    cpu_pick(job->plain->dtype, &pairs);
  }
}

static tn_status gather(const tn_launch *launch, const void *arguments) {
  const tn_gather_args *args = arguments;
  index_job job = {
      .indexed = args->input, .plain = args->output, .index = args->index, .dim = args->dim};
  if (check_indices(launch, &job)) {
    cpu_parallel_for(cpu_numel(args->output), CPU_GRAIN, gather_range, &job);
  }
  return TN_OK;
}

/* Scatters the slice [begin, end) of the shared dimension. Slices write to different elements, and
 * each goes in order, so the result is that of a single thread. */
static void scatter_slice(void *context, int64_t begin, int64_t end) {
  const index_job *job = context;
  int64_t shape[TN_MAX_DIMS], strides[CPU_WALK_OPERANDS] = {0};
  for (int32_t dim = 0; dim < job->index->ndim; dim++) shape[dim] = job->index->shape[dim];
  shape[job->shared_dim] = end - begin;
  strides_along(job, job->shared_dim, strides);
  cpu_walk walk;
  make_walk(&walk, job, shape);
  cpu_row row;
  cpu_first_row(&row, &walk, 0, walk.count);
  for (int k = 0; k < CPU_WALK_OPERANDS; k++) row.offsets[k] += begin * strides[k];
  for (; row.length; cpu_next_row(&row)) {
    cpu_indexed_row pairs = indexed_row(job, &row);
    if (job->combine) {
      cpu_place_combined(job->plain->dtype, *job->combine, &pairs);
    } else {
      cpu_place(job->plain->dtype, &pairs);
    }
  }
}

static tn_status scatter_in_slices(const tn_launch *launch, const void *arguments) {
  (void)launch;
  index_job job = *(const index_job *)arguments;
  const tn_operand *index = job.index;
  for (int32_t dim = 0; dim < index->ndim; dim++) {
    if (dim == job.dim || index->shape[dim] == 1) continue;
    /* Slices of the rows themselves must be wide enough that prefetching stays out of the next. */
    int64_t least = job.indexed->strides[dim] == 1 ? 512 : 1;
    int64_t grain = cpu_max(least, cpu_grain(cpu_numel(index) / index->shape[dim]));
    job.shared_dim = dim;
    cpu_parallel_for(index->shape[dim], grain, scatter_slice, &job);
    return TN_OK;
  }
  job.shared_dim = job.dim;
  scatter_slice(&job, 0, index->shape[job.dim]);
  return TN_OK;
}

static tn_status scatter(const tn_launch *launch, const void *arguments) {
  const tn_scatter_args *args = arguments;
  index_job job = {.indexed = args->output,
                   .plain = args->source,
                   .index = args->index,
                   .dim = args->dim,
                   .combine = launch->data};
  if (!check_indices(launch, &job)) return TN_OK;
  if (!job.combine) return scatter_in_slices(launch, &job);
  return cpu_update_widened(launch, scatter_in_slices, &job, OPERANDS(&job.indexed),
                            OPERANDS(&job.plain));
}

const tn_kernel cpu_indexing_kernels[] = {
    CPU_KERNEL("arange", arange, NULL),
    CPU_KERNEL("gather", gather, NULL),
    CPU_KERNEL("scatter", scatter, NULL),
    CPU_KERNEL("scatter_add", scatter, &(const cpu_function){CPU_FUNCTION_add}),
    CPU_KERNEL("scatter_mul", scatter, &(const cpu_function){CPU_FUNCTION_mul}),
    CPU_KERNEL("scatter_max", scatter, &(const cpu_function){CPU_FUNCTION_maximum}),
    CPU_KERNEL("scatter_min", scatter, &(const cpu_function){CPU_FUNCTION_minimum}),
    {0},
};
