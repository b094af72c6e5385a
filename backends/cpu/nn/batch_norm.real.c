/* Batch normalisation, forward and backward, each in two passes over memory. The first gathers two
 * sums for every channel, and the second applies a linear map whose coefficients come from those.
 *
 * Either layout is a matrix. Channels-last, its columns are the channels; contiguous, each row is a
 * plane that belongs to one channel. */
#include "nn/nn.h"
#include "runtime/pool.h"
#include "simd/vec.h"

typedef struct {
  const real *x, *grad; /* `grad` is NULL going forward */
  real *result;
  int64_t rows, columns, channels, pieces;
  int64_t padded; /* the distance between the arrays below, which have an item for each channel */
  bool channels_last;
  /* With d = x - center: the sums of d and d * d or, going backward, of grad and grad * d. */
  double *sums; /* [pieces, 2, padded] */
  real *center;
  /* result = d * slope + offset, plus grad * grad_scale going backward */
  real *slope, *offset, *grad_scale;
} norm_job;

typedef struct {
  vec first, second;
} pair;

VEC_INLINE void add_terms(pair *sums, const norm_job *job, int64_t at, int64_t lanes, vec center) {
  vec d = vec_keep(vec_load_part(job->x + at, lanes) - center, lanes, 0);
  vec factor = job->grad ? vec_load_part(job->grad + at, lanes) : d;
  sums->first += factor;
  sums->second += factor * d;
}

/* Going forward, the mean is not known yet, and `center` is merely a channel's first element. Each
 * short run therefore measures from its own first element, which cannot be many of the run's
 * deviations from its mean, and this moves its sums to `center` in double. */
VEC_INLINE void add_run(double *first, double *second, double run_first, double run_second,
                        double shift, int64_t count) {
  *second += run_second + shift * (2 * run_first + (double)count * shift);
  *first += run_first + (double)count * shift;
}

VEC_INLINE void sum_columns(const norm_job *job, double *restrict first, double *restrict second,
                            int64_t begin, int64_t end) {
  const int64_t last = job->rows * job->columns;
  VEC_FOR(j, lanes, job->columns, {
    const real *pivots = job->grad ? job->center + j : job->x + begin * job->columns + j;
    vec pivot = vec_load_part(pivots, lanes);
    pair sums = {{0}, {0}};
    for (int64_t row = begin; row < end; row++) {
      int64_t at = row * job->columns + j, next_run = at + (end - begin) * job->columns;
      vec_prefetch(job->x + cpu_min(next_run, last));
      if (job->grad) vec_prefetch(job->grad + cpu_min(next_run, last));
      add_terms(&sums, job, at, lanes, pivot);
    }
    if (job->grad) {
      vec_accumulate(first + j, sums.first, VEC_LANES);
      vec_accumulate(second + j, sums.second, VEC_LANES);
    } else {
      real run[3][VEC_LANES];
      vec_store(run[0], sums.first);
      vec_store(run[1], sums.second);
      vec_store(run[2], pivot);
      _Pragma("GCC unroll 1") for (int64_t k = 0; k < VEC_LANES; k++) {
        add_run(first + j + k, second + j + k, run[0][k], run[1][k],
                (double)run[2][k] - job->center[j + k], end - begin);
      }
    }
  });
}

VEC_INLINE void sum_plane(const norm_job *job, double *first, double *second, int64_t row,
                          real center) {
  enum { RUN = 256 };
  for (int64_t start = 0; start < job->columns; start += RUN) {
    int64_t at = row * job->columns + start, count = cpu_min(RUN, job->columns - start);
    real pivot = job->grad ? center : job->x[at];
    pair sums = {{0}, {0}};
    VEC_FOR(i, lanes, count, add_terms(&sums, job, at + i, lanes, vec_splat(pivot)));
    add_run(first, second, vec_sum(sums.first), vec_sum(sums.second),
            job->grad ? 0 : (double)pivot - center, count);
  }
}

static void sum_piece(void *context, int64_t piece) {
  const norm_job job = *(const norm_job *)context;
  double *first = job.sums + 2 * piece * job.padded, *second = first + job.padded;
  memset(first, 0, 2 * job.padded * sizeof *first);
  int64_t begin = cpu_piece_begin(job.rows, job.pieces, piece);
  int64_t end = cpu_piece_begin(job.rows, job.pieces, piece + 1);
  if (job.channels_last) {
    int64_t run = job.columns < 128 ? VEC_SUM_TERMS : VEC_SUM_TERMS / 2;
    for (int64_t row = begin; row < end; row += run) {
      sum_columns(&job, first, second, row, cpu_min(row + run, end));
    }
    return;
  }
  for (int64_t row = begin, c = begin % job.channels; row < end; row++) {
    sum_plane(&job, first + c, second + c, row, job.center[c]);
    if (++c == job.channels) c = 0;
  }
}

/* Leaves the whole sums where the first piece's were. */
static void sum_channels(norm_job *job) {
  cpu_parallel(job->pieces, sum_piece, job);
  int64_t count = 2 * job->padded;
  for (int64_t piece = 1; piece < job->pieces; piece++) {
    for (int64_t i = 0; i < count; i++) job->sums[i] += job->sums[piece * count + i];
  }
}

VEC_INLINE void apply(const norm_job *job, int64_t at, int64_t lanes, vec center, vec slope,
                      vec offset, vec grad_scale) {
  vec_prefetch(job->result + at);
  vec result = (vec_stream(job->x + at, lanes) - center) * slope + offset;
  if (job->grad) result += vec_stream(job->grad + at, lanes) * grad_scale;
  vec_store_part(job->result + at, result, lanes);
}

static void apply_rows(void *context, int64_t begin, int64_t end) {
  const norm_job job = *(const norm_job *)context;
  for (int64_t row = begin, c = begin % job.channels; row < end; row++) {
    int64_t at = row * job.columns;
    if (job.channels_last) {
      VEC_FOR(j, lanes, job.columns,
              apply(&job, at + j, lanes, vec_load(job.center + j), vec_load(job.slope + j),
                    vec_load(job.offset + j), vec_load(job.grad_scale + j)));
    } else {
      vec center = vec_splat(job.center[c]), slope = vec_splat(job.slope[c]);
      vec offset = vec_splat(job.offset[c]), grad_scale = vec_splat(job.grad_scale[c]);
      VEC_FOR(j, lanes, job.columns, apply(&job, at + j, lanes, center, slope, offset, grad_scale));
      if (++c == job.channels) c = 0;
    }
  }
}

static void apply_all(norm_job *job) {
  cpu_parallel_for(job->rows, cpu_grain(job->columns), apply_rows, job);
}

/* False if memory ran out. */
static bool prepare(const tn_launch *launch, norm_job *job, const tn_operand *input) {
  int64_t batch = input->shape[0], channels = input->shape[1], length = input->shape[2];
  bool channels_last = length == 1 || !cpu_is_contiguous(input);
  *job = (norm_job){
      .x = input->data,
      .rows = batch * (channels_last ? length : channels),
      .columns = channels_last ? channels : length,
      .channels = channels,
      .padded = cpu_round_up(channels, 16),
      .channels_last = channels_last,
  };
  job->pieces = cpu_piece_count(job->rows, cpu_grain(job->columns));
  int64_t sum_count = 2 * job->pieces * job->padded,
          coefficient_bytes = 4 * job->padded * sizeof(real);
  job->sums = launch->scratch(launch, sum_count * sizeof(double) + coefficient_bytes);
  if (!job->sums) return false;
  job->center = memset(job->sums + sum_count, 0, coefficient_bytes);
  job->slope = job->center + job->padded;
  job->offset = job->slope + job->padded;
  job->grad_scale = job->offset + job->padded;
  return true;
}

/* Distances from an infinite element are NaN, where the mean itself may be infinite. */
static double plain_mean(const tn_operand *input, int64_t channel) {
  const real *x = (const real *)input->data + channel * input->strides[1];
  double sum = 0;
  for (int64_t n = 0; n < input->shape[0]; n++) {
    for (int64_t i = 0; i < input->shape[2]; i++) {
      sum += x[n * input->strides[0] + i * input->strides[2]];
    }
  }
  return sum / (double)(input->shape[0] * input->shape[2]);
}

static void measure_batch(norm_job *job, const tn_batch_norm_args *args) {
  real *means = args->mean->data, *rstds = args->rstd->data;
  real *running_mean = cpu_data(args->running_mean), *running_var = cpu_data(args->running_var);
  for (int64_t c = 0; c < job->channels; c++) job->center[c] = job->x[c * args->input->strides[1]];
  sum_channels(job);
  double count = (double)(args->input->shape[0] * args->input->shape[2]), momentum = args->momentum;
  for (int64_t c = 0; c < job->channels; c++) {
    double shift = job->sums[c] / count, mean = job->center[c] + shift;
    double variance = job->sums[job->padded + c] / count - shift * shift;
    if (variance < 0) variance = 0;
    if (isnan(mean)) mean = plain_mean(args->input, c);
    means[c] = (real)mean;
    rstds[c] = (real)(1 / sqrt(variance + args->eps));
    if (running_mean) running_mean[c] = (real)(momentum * mean + (1 - momentum) * running_mean[c]);
    double unbiased = variance * (count / (count - 1));
    if (running_var) running_var[c] = (real)(momentum * unbiased + (1 - momentum) * running_var[c]);
  }
}

tn_status CPU_VARIANT(cpu_batch_norm)(const tn_launch *launch, const void *arguments) {
  const tn_batch_norm_args *args = arguments;
  norm_job job;
  if (!prepare(launch, &job, args->input)) return TN_ERROR_MEMORY;
  real *means = args->mean->data, *rstds = args->rstd->data;
  if (args->training) {
    measure_batch(&job, args);
  } else {
    const real *running_mean = args->running_mean->data, *running_var = args->running_var->data;
    for (int64_t c = 0; c < job.channels; c++) {
      means[c] = running_mean[c];
      rstds[c] = (real)(1 / sqrt(running_var[c] + args->eps));
    }
  }
  const real *weight = cpu_data(args->weight), *bias = cpu_data(args->bias);
  for (int64_t c = 0; c < job.channels; c++) {
    job.center[c] = means[c];
    job.slope[c] = weight ? rstds[c] * weight[c] : rstds[c];
    job.offset[c] = bias ? bias[c] : 0;
  }
  job.result = args->output->data;
  apply_all(&job);
  return TN_OK;
}

tn_status CPU_VARIANT(cpu_batch_norm_backward)(const tn_launch *launch, const void *arguments) {
  const tn_batch_norm_backward_args *args = arguments;
  norm_job job;
  if (!prepare(launch, &job, args->input)) return TN_ERROR_MEMORY;
  const real *rstds = args->rstd->data, *weight = cpu_data(args->weight);
  real *grad_weight = cpu_data(args->grad_weight), *grad_bias = cpu_data(args->grad_bias);
  job.grad = args->grad_output->data;
  memcpy(job.center, args->mean->data, job.channels * sizeof(real));
  if (args->training || grad_weight || grad_bias) sum_channels(&job);

  const double *sums = job.sums, *moments = job.sums + job.padded;
  double share = 1 / (double)(args->input->shape[0] * args->input->shape[2]);
  for (int64_t c = 0; c < job.channels; c++) {
    double rstd = rstds[c], scale = weight ? rstd * weight[c] : rstd;
    if (grad_weight) grad_weight[c] = (real)(moments[c] * rstd);
    if (grad_bias) grad_bias[c] = (real)sums[c];
    if (args->training) {
      job.slope[c] = (real)(-moments[c] * share * rstd * rstd * scale);
      job.offset[c] = (real)(-sums[c] * share * scale);
      job.grad_scale[c] = (real)scale;
    } else {
      job.center[c] = 0;
      job.slope[c] = (real)scale;
    }
  }
  if (!args->training) { /* the input has no part in it: the gradient is only scaled */
    job.x = job.grad;
    job.grad = NULL;
  }
  job.result = cpu_data(args->grad_input);
  if (job.result) apply_all(&job);
  return TN_OK;
}
