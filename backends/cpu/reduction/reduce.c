/* sum, prod, amax, amin and mean.
 *
 * The outputs are taken a tile at a time. A tile's totals fold one matrix after another, each
 * spanned by the innermost kept and the innermost reduced dimension. Threads share the outputs if
 * there are many, and otherwise the reduced elements. */
#include <math.h>

#include "elementwise/loops.h"
#include "reduction/folds.h"
#include "runtime/pool.h"
#include "strided/convert.h"
#include "strided/walk.h"

enum { INPUT, OUTPUT };

typedef struct {
  cpu_fold_kind kind;
  cpu_function merge; /* combines two totals */
  double real_identity;
  int64_t integer_identity;
  bool averages;
} reduction;

typedef struct {
  const reduction *what;
  const tn_operand *input, *output;
  cpu_walk kept, reduced;
  bool by_rows; /* whether the reduced dimension is the inner one of the matrices */
  cpu_fold *fold;
  tn_dtype total_dtype;
  int64_t shares;    /* into which the reduced elements are split */
  int64_t *partials; /* [shares, outputs] totals, if there are several shares */
} reduce_job;

/* Folds the elements of `kept` outputs and `reduced` positions, from the input's `offset` on. */
static void fold_matrix(const reduce_job *job, int64_t *totals, int64_t offset, int64_t kept,
                        int64_t reduced) {
  int64_t kept_stride = job->kept.strides[job->kept.last][INPUT];
  int64_t reduced_stride = job->reduced.strides[job->reduced.last][INPUT];
  int64_t rows = job->by_rows ? kept : reduced, columns = job->by_rows ? reduced : kept;
  int64_t row_stride = job->by_rows ? kept_stride : reduced_stride;
  int64_t column_stride = job->by_rows ? reduced_stride : kept_stride;
  const tn_operand *input = job->input;
  tn_dtype dtype = cpu_compute_dtype(input->dtype);
  if (input->dtype == dtype && (column_stride == 1 || columns == 1)) {
    job->fold(totals, cpu_at(input, offset), rows, row_stride, columns);
    return;
  }
  cpu_tile tiles[8];
  int64_t capacity = sizeof tiles / cpu_dtype_size(dtype);
  int64_t width = cpu_min(columns, capacity), height = capacity / width;
  for (int64_t i = 0; i < rows; i += height) {
    for (int64_t j = 0; j < columns; j += width) {
      int64_t tile_rows = cpu_min(height, rows - i), tile_columns = cpu_min(width, columns - j);
      /* Rows that follow each other without a gap convert as one. */
      int64_t joined = row_stride == columns * column_stride ? tile_rows : 1;
      for (int64_t k = 0; k < tile_rows; k += joined) {
        cpu_convert(dtype, (char *)tiles + k * width * cpu_dtype_size(dtype), 1, input->dtype,
                    cpu_at(input, offset + (i + k) * row_stride + j * column_stride), column_stride,
                    joined * tile_columns);
      }
      job->fold(totals + (job->by_rows ? i : j), tiles, tile_rows, width, tile_columns);
    }
  }
}

/* Sets `count` totals from the reduced positions [begin, end). */
static void fold_positions(const reduce_job *job, void *totals, int64_t offset, int64_t count,
                           int64_t begin, int64_t end) {
  const void *identity = job->total_dtype == TN_INT64 ? (const void *)&job->what->integer_identity
                                                      : &job->what->real_identity;
  cpu_convert(job->total_dtype, totals, 1, job->total_dtype, identity, 0, count);
  cpu_row row;
  for (cpu_first_row(&row, &job->reduced, begin, end); row.length; cpu_next_row(&row)) {
    fold_matrix(job, totals, offset + row.offsets[INPUT], count, row.length);
  }
}

static void write_totals(const reduce_job *job, void *totals, int64_t offset, int64_t stride,
                         int64_t count) {
  if (job->what->averages) {
    for (int64_t i = 0; i < count; i++) ((double *)totals)[i] /= (double)job->reduced.count;
  }
  cpu_convert(job->output->dtype, cpu_at(job->output, offset), stride, job->total_dtype, totals, 1,
              count);
}

static void reduce_outputs(void *context, int64_t begin, int64_t end) {
  const reduce_job *job = context;
  enum { CAPACITY = 2048 };
  union {
    alignas(TN_MEMORY_ALIGNMENT) int64_t integers[CAPACITY];
    double doubles[CAPACITY];
  } tile;
  void *totals = &tile;
  cpu_row row;
  for (cpu_first_row(&row, &job->kept, begin, end); row.length; cpu_next_row(&row)) {
    for (int64_t i = 0; i < row.length; i += CAPACITY) {
      int64_t count = cpu_min(CAPACITY, row.length - i);
      fold_positions(job, totals, row.offsets[INPUT] + i * row.strides[INPUT], count, 0,
                     job->reduced.count);
      write_totals(job, totals, row.offsets[OUTPUT] + i * row.strides[OUTPUT], row.strides[OUTPUT],
                   count);
    }
  }
}

/* Shares lie whole cache lines apart. */
static int64_t *partials_of(const reduce_job *job, int64_t share) {
  return job->partials + share * cpu_round_up(job->kept.count, 16);
}

static void reduce_share(void *context, int64_t share) {
  const reduce_job *job = context;
  int64_t begin = cpu_piece_begin(job->reduced.count, job->shares, share);
  int64_t end = cpu_piece_begin(job->reduced.count, job->shares, share + 1);
  int64_t *totals = partials_of(job, share);
  cpu_row row;
  for (cpu_first_row(&row, &job->kept, 0, job->kept.count); row.length; cpu_next_row(&row)) {
    fold_positions(job, totals, row.offsets[INPUT], row.length, begin, end);
    totals += row.length;
  }
}

static tn_status reduce_in_shares(const tn_launch *launch, reduce_job *job) {
  int64_t outputs = job->kept.count;
  job->partials =
      launch->scratch(launch, job->shares * cpu_round_up(outputs, 16) * sizeof(int64_t));
  if (!job->partials) return TN_ERROR_MEMORY;
  cpu_parallel(job->shares, reduce_share, job);
  int64_t *totals = job->partials;
  cpu_loop *merge = cpu_find_loop(job->what->merge, job->total_dtype);
  for (int64_t share = 1; share < job->shares; share++) {
    merge(outputs, totals, totals, partials_of(job, share), NULL);
  }
  cpu_row row;
  for (cpu_first_row(&row, &job->kept, 0, outputs); row.length; cpu_next_row(&row)) {
    write_totals(job, totals, row.offsets[OUTPUT], row.strides[OUTPUT], row.length);
    totals += row.length;
  }
  return TN_OK;
}

static void plan(reduce_job *job) {
  const tn_operand *input = job->input, *output = job->output;
  cpu_walk_init(&job->kept);
  cpu_walk_init(&job->reduced);
  for (int32_t dim = 0; dim < input->ndim; dim++) {
    bool reduces = output->shape[dim] == 1;
    cpu_walk_add(
        reduces ? &job->reduced : &job->kept, input->shape[dim],
        (int64_t[CPU_WALK_OPERANDS]){input->strides[dim], reduces ? 0 : output->strides[dim]});
  }
  int64_t kept_stride = job->kept.strides[job->kept.last][INPUT];
  int64_t reduced_stride = job->reduced.strides[job->reduced.last][INPUT];
  job->by_rows = kept_stride == 0 || (reduced_stride != 0 && reduced_stride < kept_stride);
  bool floating = cpu_is_floating(input->dtype);
  const cpu_fold_table *folds =
      floating ? CPU_CHOOSE_REAL(cpu_real_folds, input->dtype) : CPU_CHOOSE(cpu_int64_folds);
  job->fold = (job->by_rows ? folds->rows : folds->columns)[job->what->kind];
  job->total_dtype = floating ? TN_FLOAT64 : TN_INT64;
}

static tn_status reduce(const tn_launch *launch, const void *arguments) {
  const tn_reduce_args *args = arguments;
  reduce_job job;
  job.what = launch->data;
  job.input = args->input;
  job.output = args->output;
  plan(&job);

  int64_t outputs = job.kept.count, positions = job.reduced.count;
  int64_t pieces =
      outputs * positions < CPU_GRAIN ? 1 : cpu_piece_count(outputs * positions, CPU_GRAIN);
  if (pieces == 1) {
    reduce_outputs(&job, 0, outputs);
    return TN_OK;
  }
  /* Threads that share the columns of a matrix should each have a long run of every row. */
  int64_t outputs_per_piece = job.by_rows ? 8 : 1024;
  if (outputs < pieces * outputs_per_piece && positions >= pieces * 8) {
    job.shares = pieces;
    return reduce_in_shares(launch, &job);
  }
  cpu_parallel_for(outputs, cpu_grain(positions), reduce_outputs, &job);
  return TN_OK;
}

static const reduction sum = {CPU_SUM, CPU_FUNCTION_add, 0, 0, false};
static const reduction mean = {CPU_SUM, CPU_FUNCTION_add, 0, 0, true};
static const reduction prod = {CPU_PRODUCT, CPU_FUNCTION_mul, 1, 1, false};
static const reduction amax = {CPU_LARGEST, CPU_FUNCTION_maximum, -INFINITY, INT64_MIN, false};
static const reduction amin = {CPU_SMALLEST, CPU_FUNCTION_minimum, INFINITY, INT64_MAX, false};

const tn_kernel cpu_reduce_kernels[] = {
    CPU_KERNEL("sum", reduce, &sum),   CPU_KERNEL("mean", reduce, &mean),
    CPU_KERNEL("prod", reduce, &prod), CPU_KERNEL("amax", reduce, &amax),
    CPU_KERNEL("amin", reduce, &amin), {0},
};
