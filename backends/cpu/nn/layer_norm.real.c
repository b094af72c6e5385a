/* Layer normalisation, and RMS normalisation as the same without means. Each row comes from memory
 * once, and is reread from the cache. */
#include "nn/nn.h"
#include "runtime/pool.h"
#include "simd/vec.h"

VEC_INLINE vec load_or(const real *source, int64_t i, int64_t lanes, real absent) {
  return source ? vec_load_part(source + i, lanes) : vec_splat(absent);
}

VEC_INLINE vec square(vec x) {
  return x * x;
}

VEC_INLINE real mean_of(const real *means, int64_t row) {
  return means ? means[row] : 0;
}

/* Rows are taken a few at a time, pass by pass, so that the processor can overlap the sums and
 * square roots of short ones. */
static int64_t rows_together(int64_t width) {
  return width > 512 ? 1 : 4;
}

static void forward_rows(void *context, int64_t begin, int64_t end) {
  const tn_layer_norm_args *args = context;
  const int64_t width = args->input->shape[1], group = rows_together(width);
  const real *input = args->input->data, *weight = cpu_data(args->weight),
             *bias = cpu_data(args->bias);
  real *output = args->output->data, *means = cpu_data(args->mean), *rstds = args->rstd->data;
  const double share = 1 / (double)width, eps = args->eps;
  for (int64_t first = begin; first < end; first += group) {
    int64_t last = cpu_min(first + group, end);
    for (int64_t row = first; means && row < last; row++) {
      const real *x = input + row * width;
      /* Summing distances from one element keeps the mean of a constant row exact. */
      real pivot = isfinite(x[0]) ? x[0] : 0;
      double sum = 0;
      VEC_SUM(sum, i, lanes, width, vec_stream(x + i, lanes) - pivot);
      means[row] = (real)(pivot + sum * share);
    }
    for (int64_t row = first; row < last; row++) {
      const real *x = input + row * width, mean = mean_of(means, row);
      double sum = 0;
      VEC_SUM(sum, i, lanes, width, square(vec_load_part(x + i, lanes) - mean));
      rstds[row] = 1 / REAL_MATH(sqrt)((real)(sum * share + eps));
    }
    for (int64_t row = first; row < last; row++) {
      const real *x = input + row * width, mean = mean_of(means, row), rstd = rstds[row];
      VEC_FOR(i, lanes, width, {
        vec normalized = (vec_load_part(x + i, lanes) - mean) * rstd;
        vec y = normalized * load_or(weight, i, lanes, 1) + load_or(bias, i, lanes, 0);
        vec_prefetch(output + row * width + i);
        vec_store_part(output + row * width + i, y, lanes);
      });
    }
  }
}

tn_status CPU_VARIANT(cpu_layer_norm)(const tn_launch *launch, const void *arguments) {
  (void)launch;
  tn_layer_norm_args args = *(const tn_layer_norm_args *)arguments;
  cpu_parallel_for(args.input->shape[0], cpu_grain(2 * (args.input->shape[1] + VEC_LANES)),
                   forward_rows, &args);
  return TN_OK;
}

typedef struct {
  real *grad_input;
  const real *grad_output, *input, *means, *rstds, *weight;
  int64_t rows, width, pieces;
  int64_t padded_width;
  double *totals; /* [pieces, 2, padded_width]: the gradients of the weight and the bias; or NULL */
} backward_job;

static void input_gradient(const backward_job *job, int64_t row) {
  const int64_t width = job->width;
  const real *x = job->input + row * width, *grad = job->grad_output + row * width;
  const real *weight = job->weight, mean = mean_of(job->means, row), rstd = job->rstds[row];
  real *grad_x = job->grad_input + row * width;
  double sum = 0, moment = 0;
  for (int64_t start = 0; start < width; start += VEC_SUM_TERMS * VEC_LANES) {
    vec sums = {0}, moments = {0};
    VEC_FOR(j, lanes, cpu_min(VEC_SUM_TERMS * VEC_LANES, width - start), {
      int64_t i = start + j;
      vec g = vec_stream(grad + i, lanes) * load_or(weight, i, lanes, 1);
      sums += g;
      moments += g * (vec_stream(x + i, lanes) - mean);
    });
    sum += vec_sum(sums);
    moment += vec_sum(moments);
  }
  real share = 1 / (real)width, offset = job->means ? (real)sum * share : 0;
  real slope = (real)moment * share * rstd * rstd;
  VEC_FOR(i, lanes, width, {
    vec g = vec_load_part(grad + i, lanes) * load_or(weight, i, lanes, 1);
    vec_prefetch(grad_x + i);
    vec_store_part(grad_x + i, (g - offset - (vec_load_part(x + i, lanes) - mean) * slope) * rstd,
                   lanes);
  });
}

static void parameter_gradients(const backward_job *job, double *totals, int64_t begin,
                                int64_t end) {
  VEC_FOR(i, lanes, job->width, {
    vec of_weight = {0}, of_bias = {0};
    for (int64_t row = begin; row < end; row++) {
      vec grad = vec_load_part(job->grad_output + row * job->width + i, lanes);
      vec x = vec_load_part(job->input + row * job->width + i, lanes);
      of_weight += grad * ((x - mean_of(job->means, row)) * job->rstds[row]);
      of_bias += grad;
    }
    vec_accumulate(totals + i, of_weight, VEC_LANES);
    vec_accumulate(totals + job->padded_width + i, of_bias, VEC_LANES);
  });
}

static void backward_piece(void *context, int64_t piece) {
  const backward_job *job = context;
  double *totals = job->totals ? job->totals + 2 * piece * job->padded_width : NULL;
  if (totals) memset(totals, 0, 2 * job->padded_width * sizeof *totals);
  enum { GROUP = 16 }; /* rows that are still in the cache for the second use */
  int64_t end = cpu_piece_begin(job->rows, job->pieces, piece + 1);
  for (int64_t first = cpu_piece_begin(job->rows, job->pieces, piece); first < end;
       first += GROUP) {
    int64_t last = cpu_min(first + GROUP, end);
    for (int64_t row = first; job->grad_input && row < last; row++) input_gradient(job, row);
    if (totals) parameter_gradients(job, totals, first, last);
  }
}

static void write_total(const backward_job *job, const tn_operand *gradient, double *totals) {
  if (!gradient) return;
  for (int64_t piece = 1; piece < job->pieces; piece++) {
    for (int64_t i = 0; i < job->width; i++) totals[i] += totals[2 * piece * job->padded_width + i];
  }
  for (int64_t i = 0; i < job->width; i++) ((real *)gradient->data)[i] = (real)totals[i];
}

tn_status CPU_VARIANT(cpu_layer_norm_backward)(const tn_launch *launch, const void *arguments) {
  const tn_layer_norm_backward_args *args = arguments;
  int64_t rows = args->input->shape[0], width = args->input->shape[1];
  backward_job job = {
      .grad_input = cpu_data(args->grad_input),
      .grad_output = args->grad_output->data,
      .input = args->input->data,
      .means = cpu_data(args->mean),
      .rstds = args->rstd->data,
      .weight = cpu_data(args->weight),
      .rows = rows,
      .width = width,
      .pieces = cpu_piece_count(rows, cpu_grain(4 * (width + VEC_LANES))),
      .padded_width = cpu_round_up(width, 16),
  };
  if (args->grad_weight || args->grad_bias) {
    job.totals = launch->scratch(launch, 2 * job.pieces * job.padded_width * sizeof(double));
    if (!job.totals) return TN_ERROR_MEMORY;
  }
  cpu_parallel(job.pieces, backward_piece, &job);
  if (job.totals) {
    write_total(&job, args->grad_weight, job.totals);
    write_total(&job, args->grad_bias, job.totals + job.padded_width);
  }
  return TN_OK;
}

tn_status CPU_VARIANT(cpu_rms_norm)(const tn_launch *launch, const void *arguments) {
  const tn_rms_norm_args *args = arguments;
  tn_layer_norm_args uncentered = {.output = args->output,
                                   .rstd = args->rstd,
                                   .input = args->input,
                                   .weight = args->weight,
                                   .eps = args->eps};
  return CPU_VARIANT(cpu_layer_norm)(launch, &uncentered);
}

tn_status CPU_VARIANT(cpu_rms_norm_backward)(const tn_launch *launch, const void *arguments) {
  const tn_rms_norm_backward_args *args = arguments;
  tn_layer_norm_backward_args uncentered = {.grad_input = args->grad_input,
                                            .grad_weight = args->grad_weight,
                                            .grad_output = args->grad_output,
                                            .input = args->input,
                                            .rstd = args->rstd,
                                            .weight = args->weight};
  return CPU_VARIANT(cpu_layer_norm_backward)(launch, &uncentered);
}
