#include <tenon/autograd.h>
#include <tenon/init.h>

#include "ops/entry.h"
#include "ops/op.h"

/* A call that records nothing. */
typedef struct {
  call_frame call;
  bool grad_enabled;
} init_frame;

/* Starts an initialiser, unless the tensor is not one, or has the wrong number of dimensions. */
static bool init_begin(tn_context *cx, init_frame *frame, const char *name, tn_tensor *tensor,
                       int64_t fewest_dims, int64_t most_dims) {
  if (!op_begin(cx, &frame->call, name)) return false;
  if (!read_tensor(cx, tensor, "tensor") ||
      !require_ndim(cx, tensor, "tensor", fewest_dims, most_dims)) {
    call_end(cx, &frame->call, NULL);
    return false;
  }
  frame->grad_enabled = tn_set_grad_enabled(cx, false);
  return true;
}

static void init_end(tn_context *cx, const init_frame *frame) {
  tn_set_grad_enabled(cx, frame->grad_enabled);
  call_end(cx, &frame->call, NULL);
}

/* Constants. */

static void fill(tn_context *cx, const char *name, tn_tensor *tensor, double value) {
  init_frame frame;
  if (!init_begin(cx, &frame, name, tensor, 0, TN_MAX_DIMS)) return;
  tn_fill_(cx, tensor, real(cx, value));
  init_end(cx, &frame);
}

void tn_nn_init_constant_(tn_context *cx, tn_tensor *tensor, double val) {
  fill(cx, "nn_init_constant_", tensor, val);
}

void tn_nn_init_ones_(tn_context *cx, tn_tensor *tensor) {
  fill(cx, "nn_init_ones_", tensor, 1);
}

void tn_nn_init_zeros_(tn_context *cx, tn_tensor *tensor) {
  fill(cx, "nn_init_zeros_", tensor, 0);
}

/* Zeros, but for an identity matrix for each group at the centre of the window. */
static void pass_channels(tn_context *cx, tn_tensor *weight, int64_t groups) {
  if (failed(cx) || weight->numel == 0) return;
  tn_tensor *centre = weight;
  for (int64_t d = weight->ndim - 1; d >= 2; d--) {
    centre = tn_select(cx, centre, d, weight->shape[d] / 2);
  }
  tn_tensor *ones = tn_diagonal(cx, tn_unflatten(cx, centre, 0, TN_INTS(groups, -1)), 0, 1, 2);
  tn_zero_(cx, weight);
  tn_fill_(cx, ones, whole(cx, 1));
}

void tn_nn_init_eye_(tn_context *cx, tn_tensor *tensor) {
  init_frame frame;
  if (!init_begin(cx, &frame, "nn_init_eye_", tensor, 2, 2)) return;
  pass_channels(cx, tensor, 1);
  init_end(cx, &frame);
}

void tn_nn_init_dirac_(tn_context *cx, tn_tensor *tensor, int64_t groups) {
  init_frame frame;
  if (!init_begin(cx, &frame, "nn_init_dirac_", tensor, 3, 5)) return;
  if (require_at_least(cx, groups, 1, "groups") && tensor->shape[0] % groups != 0) {
    store_error(cx, TN_ERROR_SHAPE, "groups (%" PRId64 ") must divide the first extent of %s",
                groups, SHAPE_TEXT(tensor));
  }
  pass_channels(cx, tensor, groups);
  init_end(cx, &frame);
}

/* Independent draws. */

void tn_nn_init_uniform_(tn_context *cx, tn_tensor *tensor, double a, double b,
                         tn_generator *generator) {
  init_frame frame;
  if (!init_begin(cx, &frame, "nn_init_uniform_", tensor, 0, TN_MAX_DIMS)) return;
  tn_uniform_(cx, tensor, a, b, generator);
  init_end(cx, &frame);
}

void tn_nn_init_normal_(tn_context *cx, tn_tensor *tensor, double mean, double std,
                        tn_generator *generator) {
  init_frame frame;
  if (!init_begin(cx, &frame, "nn_init_normal_", tensor, 0, TN_MAX_DIMS)) return;
  tn_normal_(cx, tensor, mean, std, generator);
  init_end(cx, &frame);
}

struct truncation {
  double mean, std, a, b;
  tn_generator *generator;
};

/* Each proposal gives candidates in the shape of `like`, and says which of them to draw again. */
static tn_tensor *propose_normal(tn_context *cx, const struct truncation *cut, tn_tensor *like,
                                 tn_tensor **rejected) {
  tn_tensor *z =
      tn_randn_like(cx, like, cut->generator, wide_dtype(like->dtype), NULL, TN_CONTIGUOUS_FORMAT);
  tn_tensor *x = shifted(cx, scaled(cx, z, cut->std), cut->mean);
  *rejected = tn_logical_or(cx, tn_lt(cx, x, real(cx, cut->a)), tn_gt(cx, x, real(cx, cut->b)));
  return x;
}

/* For an interval that normal draws would mostly miss: an exponential that falls away from the
 * bound nearer the mean, at the rate that is best for a tail. It counts from that bound, in
 * standard deviations, and so stays precise however far out it is. */
static tn_tensor *propose_exponential(tn_context *cx, const struct truncation *cut, tn_tensor *like,
                                      tn_tensor **rejected) {
  bool upward = fabs(cut->a - cut->mean) <= fabs(cut->b - cut->mean);
  double bound = upward ? cut->a : cut->b, step = upward ? cut->std : -cut->std;
  double start = (bound - cut->mean) / step, width = (cut->b - cut->a) / cut->std;
  double rate = (start + hypot(start, 2)) / 2, best = 1 / rate;
  tn_tensor *uniforms[2];
  for (int i = 0; i < 2; i++) {
    uniforms[i] =
        tn_rand_like(cx, like, cut->generator, wide_dtype(like->dtype), NULL, TN_CONTIGUOUS_FORMAT);
  }
  tn_tensor *distance =
      scaled(cx, tn_log1p(cx, scaled(cx, uniforms[0], expm1(-rate * width))), -best);
  double least_miss = fmax(best - width, 0);
  tn_tensor *miss =
      shifted(cx, tn_square(cx, shifted(cx, distance, -best)), -least_miss * least_miss);
  *rejected = tn_gt(cx, uniforms[1], tn_exp(cx, scaled(cx, miss, -0.5)));
  tn_tensor *x = shifted(cx, scaled(cx, distance, step), bound);
  return tn_clamp(cx, x, real(cx, cut->a), real(cx, cut->b));
}

static void draw_truncated(tn_context *cx, tn_tensor *tensor, const struct truncation *cut) {
  double unit = cut->std * M_SQRT2;
  double mass = (erf((cut->b - cut->mean) / unit) - erf((cut->a - cut->mean) / unit)) / 2;
  __typeof__(&propose_normal) propose = mass > 0.3 ? propose_normal : propose_exponential;
  tn_tensor *pending, *draws = propose(cx, cut, tensor, &pending);
  while (tn_item_i64(cx, tn_any(cx, pending, TN_NONE, false))) {
    tn_scope_open(cx);
    tn_tensor *rejected, *fresh = propose(cx, cut, tensor, &rejected);
    tn_copy_(cx, draws, tn_where(cx, pending, fresh, draws), false);
    tn_logical_and_(cx, pending, rejected);
    tn_scope_close(cx);
  }
  tn_copy_(cx, tensor, draws, false);
}

void tn_nn_init_trunc_normal_(tn_context *cx, tn_tensor *tensor, double mean, double std, double a,
                              double b, tn_generator *generator) {
  init_frame frame;
  if (!init_begin(cx, &frame, "nn_init_trunc_normal_", tensor, 0, TN_MAX_DIMS)) return;
  /* Within these limits neither proposal can overflow or vanish, and so reject for ever. */
  require_between(cx, mean, -1e30, 1e30, "mean");
  require_between(cx, std, 1e-30, 1e30, "std");
  require_between(cx, a, -INFINITY, 1e30, "a");
  require_between(cx, b, fmax(a, -1e30), INFINITY, "b");
  if (require_floating(cx, tensor, "tensor")) {
    if (mean < a - 2 * std || mean > b + 2 * std) {
      warn(
          "nn_init_trunc_normal_: mean is more than 2 std from [a, b], whose ends are values, not "
          "numbers of standard deviations");
    }
    draw_truncated(cx, tensor, &(struct truncation){mean, std, a, b, generator});
  }
  init_end(cx, &frame);
}

/* Draws that preserve a variance. */

static double gain_of(tn_context *cx, tn_nonlinearity nonlinearity, double negative_slope) {
  require_constant(cx, nonlinearity, 0, TN_NONLINEARITY_SELU, "nonlinearity");
  switch (nonlinearity) {
    case TN_NONLINEARITY_LEAKY_RELU: return sqrt(2 / (1 + negative_slope * negative_slope));
    case TN_NONLINEARITY_RELU: return sqrt(2);
    case TN_NONLINEARITY_TANH: return 5.0 / 3;
    case TN_NONLINEARITY_SELU: return 3.0 / 4;
    default: return 1;
  }
}

double tn_nn_init_calculate_gain(tn_context *cx, tn_nonlinearity nonlinearity,
                                 const double *param) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_init_calculate_gain")) return NAN;
  double gain = gain_of(cx, nonlinearity, param ? *param : 0.01);
  call_end(cx, &frame, NULL);
  return failed(cx) ? NAN : gain;
}

/* How many inputs feed one output, or how many outputs one input feeds. */
static double fan_of(const tn_tensor *weight, tn_fan_mode mode) {
  int64_t window = product(sublist(shape_of(weight), 2, weight->ndim));
  return (double)(weight->shape[mode == TN_FAN_IN ? 1 : 0] * window);
}

enum distribution { UNIFORM, NORMAL };

static void draw_centred(tn_context *cx, tn_tensor *tensor, enum distribution distribution,
                         double std, tn_generator *generator) {
  if (tensor->numel == 0) return;
  if (distribution == NORMAL) {
    tn_normal_(cx, tensor, 0, std, generator);
  } else {
    tn_uniform_(cx, tensor, -sqrt(3) * std, sqrt(3) * std, generator);
  }
}

static void xavier(tn_context *cx, const char *name, enum distribution distribution,
                   tn_tensor *tensor, double gain, tn_generator *generator) {
  init_frame frame;
  if (!init_begin(cx, &frame, name, tensor, 2, TN_MAX_DIMS)) return;
  require_between(cx, gain, 0, INFINITY, "gain");
  double fan = (fan_of(tensor, TN_FAN_IN) + fan_of(tensor, TN_FAN_OUT)) / 2;
  draw_centred(cx, tensor, distribution, gain / sqrt(fan), generator);
  init_end(cx, &frame);
}

void tn_nn_init_xavier_uniform_(tn_context *cx, tn_tensor *tensor, double gain,
                                tn_generator *generator) {
  xavier(cx, "nn_init_xavier_uniform_", UNIFORM, tensor, gain, generator);
}

void tn_nn_init_xavier_normal_(tn_context *cx, tn_tensor *tensor, double gain,
                               tn_generator *generator) {
  xavier(cx, "nn_init_xavier_normal_", NORMAL, tensor, gain, generator);
}

static void kaiming(tn_context *cx, const char *name, enum distribution distribution,
                    tn_tensor *tensor, double a, tn_fan_mode mode, tn_nonlinearity nonlinearity,
                    tn_generator *generator) {
  init_frame frame;
  if (!init_begin(cx, &frame, name, tensor, 2, TN_MAX_DIMS)) return;
  require_constant(cx, mode, TN_FAN_IN, TN_FAN_OUT, "mode");
  double gain = gain_of(cx, nonlinearity, a);
  draw_centred(cx, tensor, distribution, gain / sqrt(fan_of(tensor, mode)), generator);
  init_end(cx, &frame);
}

void tn_nn_init_kaiming_uniform_(tn_context *cx, tn_tensor *tensor, double a, tn_fan_mode mode,
                                 tn_nonlinearity nonlinearity, tn_generator *generator) {
  kaiming(cx, "nn_init_kaiming_uniform_", UNIFORM, tensor, a, mode, nonlinearity, generator);
}

void tn_nn_init_kaiming_normal_(tn_context *cx, tn_tensor *tensor, double a, tn_fan_mode mode,
                                tn_nonlinearity nonlinearity, tn_generator *generator) {
  kaiming(cx, "nn_init_kaiming_normal_", NORMAL, tensor, a, mode, nonlinearity, generator);
}

/* Matrices with a structure. */

/* Gram-Schmidt on the rows, in place, and by halves so that the work is in matrix products. */
static void orthonormalise(tn_context *cx, tn_tensor *rows) {
  if (failed(cx)) return;
  int64_t count = rows->shape[0], half = count / 2;
  tn_scope_open(cx);
  if (count == 1) {
    tn_tensor *length = tn_vector_norm(cx, rows, 2, TN_NONE, false, TN_DTYPE_DEFAULT);
    tn_div_(cx, rows, length, TN_ROUNDING_NONE);
  } else {
    tn_tensor *first = tn_narrow(cx, rows, 0, 0, half);
    tn_tensor *rest = tn_narrow(cx, rows, 0, half, count - half);
    orthonormalise(cx, first);
    tn_sub_(cx, rest, tn_matmul(cx, tn_linear(cx, rest, first, NULL), first), NULL);
    orthonormalise(cx, rest);
  }
  tn_scope_close(cx);
}

void tn_nn_init_orthogonal_(tn_context *cx, tn_tensor *tensor, double gain,
                            tn_generator *generator) {
  init_frame frame;
  if (!init_begin(cx, &frame, "nn_init_orthogonal_", tensor, 2, TN_MAX_DIMS)) return;
  if (require_floating(cx, tensor, "tensor") && tensor->numel > 0) {
    int64_t rows = tensor->shape[0], columns = tensor->numel / rows;
    int_list shape = rows <= columns ? INTS(rows, columns) : INTS(columns, rows);
    tn_tensor *basis =
        tn_randn(cx, ITEMS(shape), generator, widest_float(tensor->device), tensor->device->name);
    /* The second pass removes what rounding left in the first. */
    for (int pass = 0; pass < 2; pass++) orthonormalise(cx, basis);
    if (rows > columns) basis = tn_t(cx, basis);
    tn_copy_(cx, tensor, scaled(cx, tn_reshape_as(cx, basis, tensor), gain), false);
  }
  init_end(cx, &frame);
}

void tn_nn_init_sparse_(tn_context *cx, tn_tensor *tensor, double sparsity, double std,
                        tn_generator *generator) {
  init_frame frame;
  if (!init_begin(cx, &frame, "nn_init_sparse_", tensor, 2, 2)) return;
  require_between(cx, sparsity, 0, 1, "sparsity");
  tn_tensor *keys = tn_rand_like(cx, tensor, generator, TN_FLOAT32, NULL, TN_CONTIGUOUS_FORMAT);
  tn_tensor *zeros = real(cx, ceil(sparsity * (double)tensor->shape[0]));
  tn_tensor *chosen = tn_lt(cx, tn_argsort(cx, keys, 0, false, true), zeros);
  tn_normal_(cx, tensor, 0, std, generator);
  tn_masked_fill_(cx, tensor, chosen, whole(cx, 0));
  init_end(cx, &frame);
}
