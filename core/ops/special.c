#include "ops/pointwise.h"

/* The error functions. */

static tn_tensor *erf_slope(tn_context *cx, tn_tensor *x) {
  return scaled(cx, tn_exp(cx, tn_neg(cx, tn_square(cx, x))), M_2_SQRTPI);
}

static tn_tensor *erf_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, erf_slope(cx, at->x));
}

tn_tensor *op_erf(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_ERF, {erf_gradient}});
}

static tn_tensor *erfc_gradient(tn_context *cx, const point *at) {
  return tn_neg(cx, erf_gradient(cx, at));
}

tn_tensor *op_erfc(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_ERFC, {erfc_gradient}});
}

/* Winitzki's estimate of erfinv, for y in [0, 1), which is good to three digits. */
static tn_tensor *rough_erfinv(tn_context *cx, tn_tensor *y) {
  const double a = 0.147;
  tn_tensor *logarithm = tn_log1p(cx, tn_neg(cx, tn_square(cx, y)));
  tn_tensor *t = shifted(cx, scaled(cx, logarithm, 0.5), 2 / (M_PI * a));
  tn_tensor *root = tn_sqrt(cx, tn_sub(cx, tn_square(cx, t), logarithm, real(cx, 1 / a)));
  return tn_sqrt(cx, tn_abs(cx, minus(cx, root, t)));
}

/* Each step of Halley's method triples the digits. Near 1, only erfc can still tell the error. */
static tn_tensor *erfinv_value(tn_context *cx, const point *at) {
  tn_tensor *y = tn_abs(cx, at->x), *z = rough_erfinv(cx, y);
  tn_tensor *in_tail = tn_gt(cx, y, real(cx, 0.5)), *rest = one_minus(cx, y);
  for (int steps = at->x->dtype == TN_FLOAT64 ? 3 : 2; steps > 0; steps--) {
    tn_scope_open(cx);
    tn_tensor *error =
        tn_where(cx, in_tail, minus(cx, rest, tn_erfc(cx, z)), minus(cx, tn_erf(cx, z), y));
    tn_tensor *step = over(cx, error, plus(cx, erf_slope(cx, z), times(cx, z, error)));
    z = tn_scope_close_keep(cx, minus(cx, z, step));
  }
  return tn_copysign(cx, tn_where(cx, is_zero(cx, rest), real(cx, INFINITY), z), at->x);
}

static tn_tensor *erfinv_gradient(tn_context *cx, const point *at) {
  return over(cx, at->grad, erf_slope(cx, tn_erfinv(cx, at->x)));
}

tn_tensor *op_erfinv(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input),
                    &(function){.gradients = {erfinv_gradient}, .value = erfinv_value});
}

/* The gamma functions. */

static tn_tensor *lgamma_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_digamma(cx, at->x));
}

tn_tensor *op_lgamma(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_LGAMMA, {lgamma_gradient}});
}

/* The sum of (q + k)^-s over k = 0, 1, ... for a large q, by the Euler-Maclaurin formula. */
static tn_tensor *zeta_tail(tn_context *cx, double s, tn_tensor *q) {
  static const double bernoulli[] = {1. / 6,  -1. / 30,     1. / 42, -1. / 30,
                                     5. / 66, -691. / 2730, 7. / 6};
  tn_tensor *inverse_square = tn_reciprocal(cx, tn_square(cx, q));
  tn_tensor *total =
      s == 1 ? tn_neg(cx, tn_log(cx, q)) : scaled(cx, tn_pow(cx, q, real(cx, 1 - s)), 1 / (s - 1));
  tn_tensor *power = tn_pow(cx, q, real(cx, -s));
  tn_add_(cx, total, power, real(cx, 0.5));
  tn_div_(cx, power, q, TN_ROUNDING_NONE);
  double factor = s / 2; /* s (s + 1) ... (s + 2j) / (2j + 2)! */
  for (size_t j = 0; j < sizeof bernoulli / sizeof *bernoulli; j++) {
    tn_add_(cx, total, power, real(cx, bernoulli[j] * factor));
    tn_mul_(cx, power, inverse_square);
    double next = 2 * (double)j + 1;
    factor *= (s + next) * (s + next + 1) / ((next + 2) * (next + 3));
  }
  return total;
}

/* Hurwitz's zeta function: that sum for any q >= 0. For s = 1, which diverges, -digamma(q). */
static tn_tensor *zeta(tn_context *cx, double s, tn_tensor *q) {
  enum { TERMS_BEFORE_TAIL = 9 };
  tn_tensor *total = zeta_tail(cx, s, shifted(cx, q, TERMS_BEFORE_TAIL));
  for (int k = TERMS_BEFORE_TAIL - 1; k >= 0; k--) {
    tn_scope_open(cx);
    tn_add_(cx, total, tn_pow(cx, k > 0 ? shifted(cx, q, k) : q, real(cx, -s)), NULL);
    tn_scope_close(cx);
  }
  return total;
}

/* The sum of (x + k)^-s over every integer k, which has a period of 1. */
static tn_tensor *two_sided_zeta(tn_context *cx, double s, tn_tensor *x) {
  tn_tensor *r = minus(cx, x, tn_round(cx, x, 0));
  if (s == 1) {
    tn_tensor *cotangent = over(cx, real(cx, M_PI), tn_tan(cx, scaled(cx, r, M_PI)));
    return tn_where(cx, is_zero(cx, r), real(cx, NAN), cotangent);
  }
  tn_tensor *sides = tn_add(cx, zeta(cx, s, shifted(cx, r, 1)), zeta(cx, s, one_minus(cx, r)),
                            real(cx, pow(-1, s)));
  return plus(cx, tn_pow(cx, r, real(cx, -s)), sides);
}

/* (-1)^(n + 1) n! zeta(n + 1, x), where a negative x is reflected to 1 - x. */
static tn_tensor *polygamma_value(tn_context *cx, const point *at) {
  double s = at->settings[0] + 1, sign = pow(-1, s);
  tn_tensor *x = cast(cx, at->x, widest_float(at->x->device)), *negative = is_negative(cx, x);
  tn_tensor *sum = zeta(cx, s, tn_where(cx, negative, one_minus(cx, x), x));
  tn_tensor *reflected = tn_sub(cx, two_sided_zeta(cx, s, x), sum, real(cx, sign));
  return scaled(cx, tn_where(cx, negative, reflected, sum), sign * tgamma(s));
}

static tn_tensor *polygamma_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_polygamma(cx, (int64_t)at->settings[0] + 1, at->x));
}

tn_tensor *op_polygamma(tn_context *cx, int64_t n, tn_tensor *input) {
  enum { LARGEST_FACTORIAL = 170 }; /* that a double holds */
  if (!require_between(cx, (double)n, 0, LARGEST_FACTORIAL, "n")) return NULL;
  return apply_real(
      cx, TENSORS(input),
      &(function){
          .gradients = {polygamma_gradient}, .value = polygamma_value, .settings = {(double)n}});
}

tn_tensor *op_digamma(tn_context *cx, tn_tensor *input) {
  return op_polygamma(cx, 0, input);
}
