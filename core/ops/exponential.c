#include "ops/pointwise.h"

/* d/dx exp(x) is the result itself, so the result is kept and x may be overwritten. */
static tn_tensor *exp_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, at->result);
}

tn_tensor *op_exp(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_EXP, {exp_gradient}, KEEPS_RESULT});
}

static tn_tensor *exp2_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, scaled(cx, at->result, M_LN2));
}

tn_tensor *op_exp2(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_EXP2, {exp2_gradient}, KEEPS_RESULT});
}

static tn_tensor *expm1_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, shifted(cx, at->result, 1));
}

tn_tensor *op_expm1(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_EXPM1, {expm1_gradient}, KEEPS_RESULT});
}

static tn_tensor *log_gradient(tn_context *cx, const point *at) {
  return over(cx, at->grad, at->x);
}

tn_tensor *op_log(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_LOG, {log_gradient}});
}

static tn_tensor *log2_gradient(tn_context *cx, const point *at) {
  return over(cx, at->grad, scaled(cx, at->x, M_LN2));
}

tn_tensor *op_log2(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_LOG2, {log2_gradient}});
}

static tn_tensor *log10_gradient(tn_context *cx, const point *at) {
  return over(cx, at->grad, scaled(cx, at->x, M_LN10));
}

tn_tensor *op_log10(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_LOG10, {log10_gradient}});
}

static tn_tensor *log1p_gradient(tn_context *cx, const point *at) {
  return over(cx, at->grad, shifted(cx, at->x, 1));
}

tn_tensor *op_log1p(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_LOG1P, {log1p_gradient}});
}

/* logaddexp in any base, whose natural logarithm is the setting. */

static tn_tensor *logaddexp_value(tn_context *cx, const point *at) {
  double log_base = at->settings[0];
  /* Equal infinities are no distance apart, though their difference is NaN. */
  tn_tensor *gap = except_where(cx, tn_eq(cx, at->x, at->y), tn_abs(cx, minus(cx, at->x, at->y)));
  tn_tensor *excess = tn_log1p(cx, tn_exp(cx, scaled(cx, gap, -log_base)));
  return tn_add(cx, tn_maximum(cx, at->x, at->y), excess, real(cx, 1 / log_base));
}

static tn_tensor *logaddexp_x_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_sigmoid(cx, scaled(cx, minus(cx, at->x, at->y), at->settings[0])));
}

static tn_tensor *logaddexp_y_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_sigmoid(cx, scaled(cx, minus(cx, at->y, at->x), at->settings[0])));
}

static tn_tensor *add_in_logs(tn_context *cx, tn_tensor *input, tn_tensor *other, double log_base) {
  return apply_floating(cx, TENSORS(input, other),
                        &(function){.gradients = {logaddexp_x_gradient, logaddexp_y_gradient},
                                    .value = logaddexp_value,
                                    .settings = {log_base}});
}

tn_tensor *op_logaddexp(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return add_in_logs(cx, input, other, 1);
}

tn_tensor *op_logaddexp2(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return add_in_logs(cx, input, other, M_LN2);
}

static tn_tensor *xlogy_value(tn_context *cx, const point *at) {
  tn_tensor *vanishes = tn_logical_and(cx, is_zero(cx, at->x), tn_eq(cx, at->y, at->y));
  return except_where(cx, vanishes, times(cx, at->x, tn_log(cx, at->y)));
}

static tn_tensor *xlogy_x_gradient(tn_context *cx, const point *at) {
  tn_tensor *undefined = tn_logical_and(cx, is_zero(cx, at->x), tn_le(cx, at->y, whole(cx, 0)));
  return except_where(cx, undefined, tn_xlogy(cx, at->grad, at->y));
}

static tn_tensor *xlogy_y_gradient(tn_context *cx, const point *at) {
  return over(cx, times(cx, at->grad, at->x), at->y);
}

tn_tensor *op_xlogy(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return apply_real(
      cx, TENSORS(input, other),
      &(function){.gradients = {xlogy_x_gradient, xlogy_y_gradient}, .value = xlogy_value});
}

/* logit's setting is eps, which is negative if there is none. */

static tn_tensor *logit_value(tn_context *cx, const point *at) {
  tn_tensor *p = at->x, *eps = real(cx, at->settings[0]);
  if (at->settings[0] >= 0) {
    p = tn_where(cx, tn_lt(cx, p, eps), eps, tn_clamp_max(cx, p, real(cx, 1 - at->settings[0])));
  }
  return tn_log(cx, over(cx, p, one_minus(cx, p)));
}

static tn_tensor *logit_gradient(tn_context *cx, const point *at) {
  double eps = at->settings[0], margin = fmax(eps, 0);
  tn_tensor *outside =
      tn_logical_or(cx, tn_lt(cx, at->x, real(cx, margin)), tn_gt(cx, at->x, real(cx, 1 - margin)));
  return tn_where(cx, outside, real(cx, eps >= 0 ? 0 : NAN),
                  over(cx, at->grad, times(cx, at->x, one_minus(cx, at->x))));
}

tn_tensor *op_logit(tn_context *cx, tn_tensor *input, const double *eps) {
  return apply_real(
      cx, TENSORS(input),
      &(function){
          .gradients = {logit_gradient}, .value = logit_value, .settings = {eps ? *eps : -1}});
}
