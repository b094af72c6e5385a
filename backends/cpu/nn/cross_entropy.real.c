/* Cross-entropy from logits. The probabilities are never stored: the backward pass rebuilds them
 * from two statistics for each row. */
#include "nn/nn.h"
#include "nn/rows.h"
#include "runtime/pool.h"

enum { MAX_PIECES = 128 };

typedef struct {
  const real *input, *weight;
  const int64_t *target;
  real *statistics;
  int64_t rows, classes, ignore_index;
  real smoothing;
} problem;

typedef struct {
  problem of;
  real *row_losses; /* NULL if only their sum is wanted */
  int64_t pieces;
  double *sums; /* for each piece */
} forward_job;

typedef struct {
  problem of;
  real *grad_input;
  const real *grad_loss;
  int64_t grad_stride; /* 0 if the rows share one gradient */
  real divisor, weight_sum;
} backward_job;

/* Both kernels' arguments have these fields. */
#define PROBLEM(args)                                                               \
  {(args)->input->data,      cpu_data((args)->weight),     (args)->target->data,    \
   (args)->statistics->data, (args)->input->shape[0],      (args)->input->shape[1], \
   (args)->ignore_index,     (real)(args)->label_smoothing}

VEC_INLINE real class_weight(const problem *of, int64_t class) {
  return of->weight ? of->weight[class] : 1;
}

VEC_INLINE vec class_weights(const problem *of, int64_t first, int64_t lanes) {
  return of->weight ? vec_load_part(of->weight + first, lanes) : vec_splat(1);
}

static int64_t row_grain(const problem *of) {
  return cpu_grain(4 * (of->classes + VEC_LANES));
}

/* Sums the targets' weights, or reports the first target that is not a class. */
static bool weigh_targets(const tn_launch *launch, const problem *of, double *total) {
  double sum = 0;
  for (int64_t row = 0; row < of->rows; row++) {
    int64_t target = of->target[row];
    if (target == of->ignore_index) continue;
    if (target < 0 || target >= of->classes) {
      cpu_fault(launch, TN_FAULT_INDEX, target, of->classes);
      return false;
    }
    sum += class_weight(of, target);
  }
  *total = sum;
  return true;
}

/* Finds the statistics of up to VEC_LANES rows, pass by pass, so that the processor can overlap the
 * work on short ones. */
static void measure_rows(const problem *of, int64_t first, int64_t count) {
  const real *x = of->input + first * of->classes;
  real *statistics = of->statistics + 2 * first, sums[VEC_LANES];
  for (int64_t k = 0; k < count; k++)
    statistics[2 * k] = row_largest(x + k * of->classes, of->classes);
  vec_store(sums, vec_splat(1));
  for (int64_t k = 0; k < count; k++)
    sums[k] = row_sum_exp(x + k * of->classes, of->classes, statistics[2 * k]);
  vec_store(sums, vec_log(vec_load(sums)));
  for (int64_t k = 0; k < count; k++) statistics[2 * k + 1] = sums[k];
}

VEC_INLINE real row_loss(const problem *of, int64_t row) {
  const real *x = of->input + row * of->classes;
  real largest = of->statistics[2 * row], log_sum = of->statistics[2 * row + 1];
  int64_t target = of->target[row];
  if (target == of->ignore_index) return 0;
  real loss = class_weight(of, target) * (log_sum - (x[target] - largest));
  if (of->smoothing == 0) return loss;
  double all = 0;
  VEC_SUM(all, i, lanes, of->classes,
          class_weights(of, i, lanes) * (log_sum - (vec_load_part(x + i, lanes) - largest)));
  return (1 - of->smoothing) * loss + of->smoothing * (real)(all / (double)of->classes);
}

static void forward_piece(void *context, int64_t piece) {
  const forward_job *job = context;
  const problem of = job->of;
  double sum = 0;
  int64_t end = cpu_piece_begin(of.rows, job->pieces, piece + 1);
  int64_t group = of.classes > 1024 ? 1 : VEC_LANES;
  for (int64_t first = cpu_piece_begin(of.rows, job->pieces, piece); first < end; first += group) {
    int64_t count = cpu_min(group, end - first);
    measure_rows(&of, first, count);
    for (int64_t row = first; row < first + count; row++) {
      real loss = row_loss(&of, row);
      if (job->row_losses) job->row_losses[row] = loss;
      sum += loss;
    }
  }
  job->sums[piece] = sum;
}

tn_status CPU_VARIANT(cpu_cross_entropy)(const tn_launch *launch, const void *arguments) {
  const tn_cross_entropy_args *args = arguments;
  real *loss = args->loss->data;
  double sums[MAX_PIECES], total_weight, sum = 0;
  forward_job job = {PROBLEM(args), args->reduction == TN_REDUCTION_NONE ? loss : NULL, 0, sums};
  if (!weigh_targets(launch, &job.of, &total_weight)) return TN_OK;
  *(real *)args->total_weight->data = (real)total_weight;
  job.pieces = cpu_min(MAX_PIECES, cpu_piece_count(job.of.rows, row_grain(&job.of)));
  cpu_parallel(job.pieces, forward_piece, &job);
  for (int64_t piece = 0; piece < job.pieces; piece++) sum += sums[piece];
  if (args->reduction == TN_REDUCTION_MEAN) *loss = (real)(sum / total_weight);
  if (args->reduction == TN_REDUCTION_SUM) *loss = (real)sum;
  return TN_OK;
}

/* The loss is -sum(share * log_softmax), where the target and the smoothing each give the classes a
 * share. Its gradient is softmax * sum(share) - share. */
static void backward_rows(void *context, int64_t begin, int64_t end) {
  const backward_job job = *(const backward_job *)context;
  const problem *of = &job.of;
  for (int64_t row = begin; row < end; row++) {
    const real *x = of->input + row * of->classes;
    real *grad_x = job.grad_input + row * of->classes;
    int64_t target = of->target[row];
    if (target == of->ignore_index) {
      memset(grad_x, 0, of->classes * sizeof(real));
      continue;
    }
    real largest = of->statistics[2 * row], log_sum = of->statistics[2 * row + 1];
    real grad = job.grad_loss[row * job.grad_stride] / job.divisor;
    real target_share = grad * (1 - of->smoothing) * class_weight(of, target);
    real even_share = of->smoothing == 0 ? 0 : grad * (of->smoothing / (real)of->classes);
    real all_shares = target_share + even_share * job.weight_sum;
    VEC_FOR(i, lanes, of->classes, {
      ivec is_target = vec_lane_numbers() == (real_bits)cpu_max(-1, cpu_min(target - i, VEC_LANES));
      vec share = vec_select(is_target, vec_splat(target_share), vec_splat(0));
      if (even_share != 0) share += even_share * class_weights(of, i, lanes);
      vec probability = vec_exp(vec_load_part(x + i, lanes) - largest - log_sum);
      vec_store_part(grad_x + i, probability * all_shares - share, lanes);
    });
  }
}

tn_status CPU_VARIANT(cpu_cross_entropy_backward)(const tn_launch *launch, const void *arguments) {
  const tn_cross_entropy_backward_args *args = arguments;
  backward_job job = {
      .of = PROBLEM(args),
      .grad_input = args->grad_input->data,
      .grad_loss = args->grad_loss->data,
      .grad_stride = args->reduction == TN_REDUCTION_NONE,
      .divisor = args->reduction == TN_REDUCTION_MEAN ? *(const real *)args->total_weight->data : 1,
  };
  double total_weight, weight_sum = 0;
  if (!weigh_targets(launch, &job.of, &total_weight)) return TN_OK;
  if (job.of.smoothing != 0) {
    VEC_SUM(weight_sum, i, lanes, job.of.classes, class_weights(&job.of, i, lanes));
  }
  job.weight_sum = (real)weight_sum;
  cpu_parallel_for(job.of.rows, row_grain(&job.of), backward_rows, &job);
  return TN_OK;
}
