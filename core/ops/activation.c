#include "ops/pointwise.h"

/* The sigmoid, and what is gated by it. */

static tn_tensor *sigmoid_value(tn_context *cx, const point *at) {
  return tn_reciprocal(cx, shifted(cx, tn_exp(cx, tn_neg(cx, at->x)), 1));
}

static tn_tensor *sigmoid_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, times(cx, at->result, one_minus(cx, at->result)));
}

tn_tensor *op_sigmoid(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input),
                    &(function){KERNEL_SIGMOID,
                                {sigmoid_gradient},
                                KEEPS_RESULT,
                                sigmoid_value,
                                KERNEL_SIGMOID_BACKWARD});
}

static tn_tensor *logsigmoid_value(tn_context *cx, const point *at) {
  tn_tensor *shortfall = tn_log1p(cx, tn_exp(cx, tn_neg(cx, tn_abs(cx, at->x))));
  return minus(cx, tn_clamp_max(cx, at->x, whole(cx, 0)), shortfall);
}

static tn_tensor *logsigmoid_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_sigmoid(cx, tn_neg(cx, at->x)));
}

tn_tensor *op_logsigmoid(tn_context *cx, tn_tensor *input) {
  return apply_floating(cx, TENSORS(input),
                        &(function){.gradients = {logsigmoid_gradient}, .value = logsigmoid_value});
}

static tn_tensor *silu_value(tn_context *cx, const point *at) {
  return times(cx, at->x, tn_sigmoid(cx, at->x));
}

static tn_tensor *silu_gradient(tn_context *cx, const point *at) {
  tn_tensor *gate = tn_sigmoid(cx, at->x);
  tn_tensor *slope = times(cx, gate, shifted(cx, times(cx, at->x, one_minus(cx, gate)), 1));
  return times(cx, at->grad, slope);
}

tn_tensor *op_silu(tn_context *cx, tn_tensor *input) {
  return apply_floating(
      cx, TENSORS(input),
      &(function){KERNEL_SILU, {silu_gradient}, KEEPS_OPERANDS, silu_value, KERNEL_SILU_BACKWARD});
}

tn_tensor *op_glu(tn_context *cx, tn_tensor *input, int64_t dim) {
  dim = wrap_dim(cx, dim, input->ndim);
  if (!require_floating(cx, input, "input")) return NULL;
  if (extent_of(input, dim) % 2 != 0) {
    return fail(cx, TN_ERROR_SHAPE, "dimension %" PRId64 " of the shape %s cannot be halved", dim,
                SHAPE_TEXT(input));
  }
  int64_t half = input->shape[dim] / 2;
  tensor_list halves =
      tensors_in(tn_split_with_sizes(cx, widened(cx, input), TN_INTS(half, half), dim));
  if (halves.count == 0) return NULL;
  return cast(cx, times(cx, halves.at[0], tn_sigmoid(cx, halves.at[1])), input->dtype);
}

/* gelu is x times a gate: the normal distribution function, or a tanh that is close to it. */

static tn_tensor *normal_gate(tn_context *cx, tn_tensor *x) {
  return scaled(cx, shifted(cx, tn_erf(cx, scaled(cx, x, M_SQRT1_2)), 1), 0.5);
}

static tn_tensor *gelu_value(tn_context *cx, const point *at) {
  return times(cx, at->x, normal_gate(cx, at->x));
}

static const double ROOT_OF_2_OVER_PI = M_2_SQRTPI * M_SQRT1_2, GELU_CUBIC = 0.044715;

static tn_tensor *gelu_gradient(tn_context *cx, const point *at) {
  tn_tensor *bell = tn_exp(cx, scaled(cx, tn_square(cx, at->x), -0.5));
  tn_tensor *slope =
      tn_addcmul(cx, normal_gate(cx, at->x), at->x, bell, real(cx, ROOT_OF_2_OVER_PI / 2));
  return times(cx, at->grad, slope);
}

/* 2 sqrt(2 / pi) (x + cubic x^3). */
static tn_tensor *gelu_cubic(tn_context *cx, tn_tensor *x, double cubic) {
  tn_tensor *sum = tn_addcmul(cx, x, x, tn_square(cx, x), real(cx, cubic));
  return scaled(cx, sum, 2 * ROOT_OF_2_OVER_PI);
}

/* (1 + tanh(u)) / 2 is sigmoid(2u). */
static tn_tensor *tanh_gate(tn_context *cx, tn_tensor *x) {
  return tn_sigmoid(cx, gelu_cubic(cx, x, GELU_CUBIC));
}

static tn_tensor *gelu_tanh_value(tn_context *cx, const point *at) {
  return times(cx, at->x, tanh_gate(cx, at->x));
}

static tn_tensor *gelu_tanh_gradient(tn_context *cx, const point *at) {
  tn_tensor *gate = tanh_gate(cx, at->x);
  tn_tensor *growth = times(cx, one_minus(cx, gate), gelu_cubic(cx, at->x, 3 * GELU_CUBIC));
  return times(cx, at->grad, times(cx, gate, shifted(cx, growth, 1)));
}

tn_tensor *op_gelu(tn_context *cx, tn_tensor *input, tn_approximation approximate) {
  static const function forms[] = {
      [TN_APPROXIMATION_NONE] =
          {KERNEL_GELU, {gelu_gradient}, KEEPS_OPERANDS, gelu_value, KERNEL_GELU_BACKWARD},
      [TN_APPROXIMATION_TANH] = {KERNEL_GELU_TANH,
                                 {gelu_tanh_gradient},
                                 KEEPS_OPERANDS,
                                 gelu_tanh_value,
                                 KERNEL_GELU_TANH_BACKWARD},
  };
  return apply_floating(cx, TENSORS(input), &forms[approximate]);
}

/* softplus, and mish, which is built on it. */

enum { BETA, THRESHOLD };

static tn_tensor *softplus_value(tn_context *cx, const point *at) {
  tn_tensor *z = scaled(cx, at->x, at->settings[BETA]);
  tn_tensor *curve = over(cx, tn_log1p(cx, tn_exp(cx, z)), real(cx, at->settings[BETA]));
  return tn_where(cx, tn_gt(cx, z, real(cx, at->settings[THRESHOLD])), at->x, curve);
}

static tn_tensor *softplus_gradient(tn_context *cx, const point *at) {
  tn_tensor *z = scaled(cx, at->x, at->settings[BETA]);
  return tn_where(cx, tn_gt(cx, z, real(cx, at->settings[THRESHOLD])), at->grad,
                  times(cx, at->grad, tn_sigmoid(cx, z)));
}

tn_tensor *op_softplus(tn_context *cx, tn_tensor *input, double beta, double threshold) {
  return apply_floating(cx, TENSORS(input),
                        &(function){.gradients = {softplus_gradient},
                                    .value = softplus_value,
                                    .settings = {[BETA] = beta, [THRESHOLD] = threshold}});
}

static tn_tensor *mish_gate(tn_context *cx, tn_tensor *x) {
  return tn_tanh(cx, tn_softplus(cx, x, 1, INFINITY));
}

static tn_tensor *mish_value(tn_context *cx, const point *at) {
  return times(cx, at->x, mish_gate(cx, at->x));
}

static tn_tensor *mish_gradient(tn_context *cx, const point *at) {
  tn_tensor *gate = mish_gate(cx, at->x);
  tn_tensor *slope =
      tn_addcmul(cx, gate, tn_silu(cx, at->x), one_minus(cx, tn_square(cx, gate)), NULL);
  return times(cx, at->grad, slope);
}

tn_tensor *op_mish(tn_context *cx, tn_tensor *input) {
  return apply_floating(cx, TENSORS(input),
                        &(function){.gradients = {mish_gradient}, .value = mish_value});
}

/* The exponential linear units: slope * x above zero, and depth * expm1(rate * x) below it. */

enum { SLOPE, DEPTH, RATE };

/* Most units have settings of 1, each of which would cost a pass. */
static tn_tensor *scaled_by(tn_context *cx, tn_tensor *x, const point *at, int setting) {
  return at->settings[setting] == 1 ? x : scaled(cx, x, at->settings[setting]);
}

static tn_tensor *elu_value(tn_context *cx, const point *at) {
  tn_tensor *below = scaled_by(cx, tn_expm1(cx, scaled_by(cx, at->x, at, RATE)), at, DEPTH);
  return tn_where(cx, is_positive(cx, at->x), scaled_by(cx, at->x, at, SLOPE), below);
}

static tn_tensor *elu_gradient(tn_context *cx, const point *at) {
  /* Above zero the exponential could overflow, and spoil the second derivative. */
  tn_tensor *above = is_positive(cx, at->x), *x = except_where(cx, above, at->x);
  tn_tensor *below =
      scaled_by(cx, scaled_by(cx, tn_exp(cx, scaled_by(cx, x, at, RATE)), at, RATE), at, DEPTH);
  return times(cx, at->grad, tn_where(cx, above, real(cx, at->settings[SLOPE]), below));
}

static tn_tensor *exponential_unit(tn_context *cx, tn_tensor *input, double slope, double depth,
                                   double rate) {
  return apply_floating(cx, TENSORS(input),
                        &(function){.gradients = {elu_gradient},
                                    .value = elu_value,
                                    .settings = {[SLOPE] = slope, [DEPTH] = depth, [RATE] = rate}});
}

tn_tensor *op_elu(tn_context *cx, tn_tensor *input, double alpha) {
  return exponential_unit(cx, input, 1, alpha, 1);
}

tn_tensor *op_celu(tn_context *cx, tn_tensor *input, double alpha) {
  if (alpha == 0) return fail(cx, TN_ERROR_ARGUMENT, "alpha cannot be 0");
  return exponential_unit(cx, input, 1, alpha, 1 / alpha);
}

tn_tensor *op_selu(tn_context *cx, tn_tensor *input) {
  const double alpha = 1.6732632423543772, scale = 1.0507009873554805;
  return exponential_unit(cx, input, scale, scale * alpha, 1);
}

/* Plain compositions. */

tn_tensor *op_softsign(tn_context *cx, tn_tensor *input) {
  tn_tensor *x = widened(cx, input);
  return cast(cx, over(cx, x, plus(cx, tn_abs(cx, x), whole(cx, 1))),
              float_result_type(TENSORS(input)));
}

tn_tensor *op_tanhshrink(tn_context *cx, tn_tensor *input) {
  if (!require_not_bool(cx, input, "input")) return NULL;
  tn_tensor *x = widened(cx, input);
  return cast(cx, minus(cx, x, tn_tanh(cx, x)), float_result_type(TENSORS(input)));
}
