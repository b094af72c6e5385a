#include "ops/pointwise.h"

static tn_tensor *square_plus(tn_context *cx, tn_tensor *x, double addend) {
  return shifted(cx, tn_square(cx, x), addend);
}

static tn_tensor *one_minus_square(tn_context *cx, tn_tensor *x) {
  return one_minus(cx, tn_square(cx, x));
}

/* Circular functions. */

static tn_tensor *sin_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_cos(cx, at->x));
}

tn_tensor *op_sin(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_SIN, {sin_gradient}});
}

static tn_tensor *cos_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_neg(cx, tn_sin(cx, at->x)));
}

tn_tensor *op_cos(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_COS, {cos_gradient}});
}

static tn_tensor *tan_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, square_plus(cx, at->result, 1));
}

tn_tensor *op_tan(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_TAN, {tan_gradient}, KEEPS_RESULT});
}

static tn_tensor *asin_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_rsqrt(cx, one_minus_square(cx, at->x)));
}

tn_tensor *op_asin(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_ASIN, {asin_gradient}});
}

static tn_tensor *acos_gradient(tn_context *cx, const point *at) {
  return tn_neg(cx, asin_gradient(cx, at));
}

tn_tensor *op_acos(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_ACOS, {acos_gradient}});
}

static tn_tensor *atan_gradient(tn_context *cx, const point *at) {
  return over(cx, at->grad, square_plus(cx, at->x, 1));
}

tn_tensor *op_atan(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_ATAN, {atan_gradient}});
}

/* The gradient over the squared distance from the origin, where the angle has no slope. */
static tn_tensor *per_squared_radius(tn_context *cx, const point *at) {
  tn_tensor *squared = plus(cx, tn_square(cx, at->x), tn_square(cx, at->y));
  return except_where(cx, is_zero(cx, squared), over(cx, at->grad, squared));
}

static tn_tensor *atan2_x_gradient(tn_context *cx, const point *at) {
  return times(cx, per_squared_radius(cx, at), at->y);
}

static tn_tensor *atan2_y_gradient(tn_context *cx, const point *at) {
  return times(cx, per_squared_radius(cx, at), tn_neg(cx, at->x));
}

tn_tensor *op_atan2(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return apply_real(cx, TENSORS(input, other),
                    &(function){KERNEL_ATAN2, {atan2_x_gradient, atan2_y_gradient}});
}

static tn_tensor *sinc_value(tn_context *cx, const point *at) {
  tn_tensor *angle = scaled(cx, at->x, M_PI);
  return tn_where(cx, is_zero(cx, at->x), whole(cx, 1), over(cx, tn_sin(cx, angle), angle));
}

/* At 0 the slope is the first term of its series, which gives the second derivative too. */
static tn_tensor *sinc_gradient(tn_context *cx, const point *at) {
  tn_tensor *origin = is_zero(cx, at->x), *x = tn_where(cx, origin, whole(cx, 1), at->x);
  tn_tensor *slope = over(cx, minus(cx, tn_cos(cx, scaled(cx, x, M_PI)), tn_sinc(cx, x)), x);
  return times(cx, at->grad, tn_where(cx, origin, scaled(cx, at->x, -M_PI * M_PI / 3), slope));
}

tn_tensor *op_sinc(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input),
                    &(function){.gradients = {sinc_gradient}, .value = sinc_value});
}

tn_tensor *op_deg2rad(tn_context *cx, tn_tensor *input) {
  return scaled(cx, input, M_PI / 180);
}

tn_tensor *op_rad2deg(tn_context *cx, tn_tensor *input) {
  return scaled(cx, input, 180 / M_PI);
}

/* Hyperbolic functions. */

static tn_tensor *sinh_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_cosh(cx, at->x));
}

tn_tensor *op_sinh(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_SINH, {sinh_gradient}});
}

static tn_tensor *cosh_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_sinh(cx, at->x));
}

tn_tensor *op_cosh(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_COSH, {cosh_gradient}});
}

static tn_tensor *tanh_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, one_minus_square(cx, at->result));
}

tn_tensor *op_tanh(tn_context *cx, tn_tensor *input) {
  return apply_real(
      cx, TENSORS(input),
      &(function){
          KERNEL_TANH, {tanh_gradient}, KEEPS_RESULT, .gradient_kernel = KERNEL_TANH_BACKWARD});
}

static tn_tensor *asinh_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_rsqrt(cx, square_plus(cx, at->x, 1)));
}

tn_tensor *op_asinh(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_ASINH, {asinh_gradient}});
}

static tn_tensor *acosh_gradient(tn_context *cx, const point *at) {
  return times(cx, at->grad, tn_rsqrt(cx, square_plus(cx, at->x, -1)));
}

tn_tensor *op_acosh(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_ACOSH, {acosh_gradient}});
}

static tn_tensor *atanh_gradient(tn_context *cx, const point *at) {
  return over(cx, at->grad, one_minus_square(cx, at->x));
}

tn_tensor *op_atanh(tn_context *cx, tn_tensor *input) {
  return apply_real(cx, TENSORS(input), &(function){KERNEL_ATANH, {atanh_gradient}});
}
