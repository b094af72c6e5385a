/* softmax, log_softmax and their gradients over [outer, length, inner]. With an inner extent of 1
 * the vectors run along a lane; otherwise each holds one element of several lanes. */
#include "nn/nn.h"
#include "nn/rows.h"
#include "runtime/pool.h"

typedef struct {
  real *result;
  const real *x;    /* the input or, going backward, the forward output */
  const real *grad; /* NULL going forward */
  int64_t length, inner;
  bool logarithm;
} softmax_job;

VEC_INLINE vec store_and_return(real *target, vec value, int64_t lanes) {
  vec_store_part(target, value, lanes);
  return value;
}

static void forward_rows(void *context, int64_t begin, int64_t end) {
  const softmax_job job = *(const softmax_job *)context;
  for (int64_t row = begin; row < end; row++) {
    const real *x = job.x + row * job.length;
    real *y = job.result + row * job.length, largest = row_largest(x, job.length);
    if (job.logarithm) {
      real log_sum = REAL_MATH(log)(row_sum_exp(x, job.length, largest));
      VEC_FOR(i, lanes, job.length,
              vec_store_part(y + i, vec_load_part(x + i, lanes) - largest - log_sum, lanes));
    } else if (job.length < VEC_LANES) { /* reading back part of a vector would stall */
      vec e = vec_keep(vec_exp(vec_load_part(x, job.length) - largest), job.length, 0);
      vec_store_part(y, e * (1 / vec_sum(e)), job.length);
    } else {
      double total = 0;
      VEC_SUM(total, i, lanes, job.length,
              store_and_return(y + i, vec_exp(vec_load_part(x + i, lanes) - largest), lanes));
      real scale = 1 / (real)total;
      VEC_FOR(i, lanes, job.length,
              vec_store_part(y + i, vec_load_part(y + i, lanes) * scale, lanes));
    }
  }
}

/* The gradient needs the sum of these terms over the lane. */
VEC_INLINE vec gradient_term(const softmax_job *job, int64_t at, int64_t lanes) {
  vec grad = vec_load_part(job->grad + at, lanes);
  return job->logarithm ? grad : grad * vec_load_part(job->x + at, lanes);
}

VEC_INLINE void store_gradient(const softmax_job *job, int64_t at, int64_t lanes, vec sum) {
  vec grad = vec_load_part(job->grad + at, lanes), y = vec_load_part(job->x + at, lanes);
  vec_store_part(job->result + at, job->logarithm ? grad - vec_exp(y) * sum : y * (grad - sum),
                 lanes);
}

static void backward_rows(void *context, int64_t begin, int64_t end) {
  const softmax_job job = *(const softmax_job *)context;
  for (int64_t at = begin * job.length; at < end * job.length; at += job.length) {
    double total = 0;
    VEC_SUM(total, i, lanes, job.length, gradient_term(&job, at + i, lanes));
    VEC_FOR(i, lanes, job.length, store_gradient(&job, at + i, lanes, vec_splat((real)total)));
  }
}

/* A block of neighbouring lanes, wide enough that its rows stream from memory. */
enum { BLOCK_LANES = 256, BLOCK_VECTORS = BLOCK_LANES / VEC_LANES };

/* Sums for each lane of a block, whose error does not grow with the length. */
typedef struct {
  vec recent[BLOCK_VECTORS];
  double totals[BLOCK_LANES];
} block_sums;

/* Call it after adding row `row` to `recent`. After the last row, `recent` has the whole sums. */
static void settle(block_sums *sums, int64_t row, int64_t length, int64_t width) {
  if (row + 1 < length ? (row + 1) % VEC_SUM_TERMS != 0 : row < VEC_SUM_TERMS) return;
  for (int64_t j = 0; j < width; j += VEC_LANES) {
    vec_accumulate(sums->totals + j, sums->recent[j / VEC_LANES], VEC_LANES);
    sums->recent[j / VEC_LANES] = (vec){0};
  }
  if (row + 1 < length) return;
  for (int64_t j = 0; j < width; j++)
    sums->recent[j / VEC_LANES][j % VEC_LANES] = (real)sums->totals[j];
}

static void clear(block_sums *sums, int64_t width) {
  memset(sums->recent, 0, cpu_round_up(width, VEC_LANES) * sizeof(real));
  memset(sums->totals, 0, cpu_round_up(width, VEC_LANES) * sizeof(double));
}

static void forward_block(softmax_job job, int64_t start, int64_t width) {
  int64_t vectors = cpu_divide_up(width, VEC_LANES);
  const real *x = job.x + start;
  real *y = job.result + start;
  vec largest[BLOCK_VECTORS];
  for (int64_t v = 0; v < vectors; v++) largest[v] = vec_splat(-INFINITY);
  for (int64_t at = 0; at < job.length * job.inner; at += job.inner) {
    VEC_FOR(
        j, lanes, width,
        largest[j / VEC_LANES] = vec_max(vec_load_part(x + at + j, lanes), largest[j / VEC_LANES]));
  }
  block_sums sums;
  clear(&sums, width);
  for (int64_t row = 0, at = 0; row < job.length; row++, at += job.inner) {
    VEC_FOR(j, lanes, width, {
      vec shifted = vec_load_part(x + at + j, lanes) - largest[j / VEC_LANES], e = vec_exp(shifted);
      vec_store_part(y + at + j, job.logarithm ? shifted : e, lanes);
      sums.recent[j / VEC_LANES] += e;
    });
    settle(&sums, row, job.length, width);
  }
  vec *scales = sums.recent;
  for (int64_t v = 0; v < vectors; v++)
    scales[v] = job.logarithm ? vec_log(scales[v]) : 1 / scales[v];
  for (int64_t at = 0; at < job.length * job.inner; at += job.inner) {
    VEC_FOR(j, lanes, width, {
      vec value = vec_load_part(y + at + j, lanes), scale = scales[j / VEC_LANES];
      vec_store_part(y + at + j, job.logarithm ? value - scale : value * scale, lanes);
    });
  }
}

static void backward_block(softmax_job job, int64_t start, int64_t width) {
  block_sums sums;
  clear(&sums, width);
  for (int64_t row = 0, at = start; row < job.length; row++, at += job.inner) {
    VEC_FOR(j, lanes, width, sums.recent[j / VEC_LANES] += gradient_term(&job, at + j, lanes));
    settle(&sums, row, job.length, width);
  }
  for (int64_t row = 0, at = start; row < job.length; row++, at += job.inner) {
    VEC_FOR(j, lanes, width, store_gradient(&job, at + j, lanes, sums.recent[j / VEC_LANES]));
  }
}

static void blocks(void *context, int64_t begin, int64_t end) {
  const softmax_job *job = context;
  for (int64_t lane = begin, width; lane < end; lane += width) {
    int64_t outer = lane / job->inner, column = lane % job->inner;
    width = cpu_min(BLOCK_LANES, cpu_min(end - lane, job->inner - column));
    (job->grad ? backward_block : forward_block)(*job, outer * job->length * job->inner + column,
                                                 width);
  }
}

static tn_status run(const tn_operand *result, const tn_operand *x, const tn_operand *grad,
                     bool logarithm) {
  softmax_job job = {result->data, x->data, cpu_data(grad), x->shape[1], x->shape[2], logarithm};
  int64_t grain = cpu_grain(4 * (job.length + VEC_LANES));
  if (job.inner == 1) {
    cpu_parallel_for(x->shape[0], grain, grad ? backward_rows : forward_rows, &job);
  } else {
    cpu_parallel_for(x->shape[0] * job.inner, cpu_max(grain, 32), blocks, &job);
  }
  return TN_OK;
}

tn_status CPU_VARIANT(cpu_softmax)(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_softmax_args *args = arguments;
  return run(args->output, args->input, NULL, false);
}

tn_status CPU_VARIANT(cpu_log_softmax)(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_softmax_args *args = arguments;
  return run(args->output, args->input, NULL, true);
}

tn_status CPU_VARIANT(cpu_softmax_backward)(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_softmax_backward_args *args = arguments;
  return run(args->grad_input, args->output, args->grad_output, false);
}

tn_status CPU_VARIANT(cpu_log_softmax_backward)(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_softmax_backward_args *args = arguments;
  return run(args->grad_input, args->output, args->grad_output, true);
}
