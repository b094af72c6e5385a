#include "ops/op.h"

/* Addition and subtraction. Each `_into` function writes into a target, or with NULL a new tensor.
 */

static void add_backward(tn_context *cx, const grad_call *call) {
  const double *factor = call->attributes;
  tn_tensor *grad = call->output_grads[0];
  call->input_grads[0] = grad;
  if (call->wanted[1]) call->input_grads[1] = *factor == 1 ? grad : scaled(cx, grad, *factor);
}

static bool alpha_suits(tn_context *cx, const tn_tensor *alpha, tn_dtype dtype) {
  if (alpha->dtype == TN_FLOAT64 ? is_floating(dtype)
                                 : alpha->dtype == TN_INT64 || dtype == TN_BOOL) {
    return true;
  }
  return refuse(cx, TN_ERROR_DTYPE, "alpha cannot be a %s for %s tensors",
                alpha->dtype == TN_BOOL ? "bool" : "float", tn_dtype_name(dtype));
}

static tn_tensor *add_into(tn_context *cx, tn_tensor *target, kernel_id kernel, tn_tensor *input,
                           tn_tensor *other, tn_tensor *alpha) {
  tn_dtype dtype = result_type(TENSORS(input, other));
  if (!alpha_suits(cx, alpha, dtype)) return NULL;
  double factor = scalar_f64(alpha), signed_factor = kernel == KERNEL_SUB ? -factor : factor;
  tn_tensor *result = NULL;
  if (factor != 1 && is_floating(dtype)) {
    result = elementwise_into(cx, target, KERNEL_ADD_SCALED, dtype,
                              TENSORS(input, other, real(cx, signed_factor)));
  }
  if (!result) {
    tn_tensor *term = other;
    if (factor != 1) term = elementwise(cx, KERNEL_MUL, dtype, TENSORS(other, alpha));
    /* A scalar times alpha is on the default device, which need not be the input's. */
    if (term && term != other && term->ndim == 0 && !is_scalar(input)) {
      term = tensor_converted(cx, term, input->device, dtype, TN_PRESERVE_FORMAT);
    }
    result = elementwise_into(cx, target, kernel, dtype, TENSORS(input, term));
  }
  return record(
      cx, result,
      &(derivative){add_backward, TENSORS(input, other), .attributes = ATTRIBUTES(signed_factor)});
}

static tn_tensor *sub_into(tn_context *cx, tn_tensor *target, tn_tensor *input, tn_tensor *other,
                           tn_tensor *alpha) {
  if (input->dtype == TN_BOOL || other->dtype == TN_BOOL) {
    return fail(cx, TN_ERROR_DTYPE, "it is not defined for bools; use logical_xor or logical_not");
  }
  return add_into(cx, target, KERNEL_SUB, input, other, alpha);
}

tn_tensor *op_add(tn_context *cx, tn_tensor *input, tn_tensor *other, tn_tensor *alpha) {
  return add_into(cx, NULL, KERNEL_ADD, input, other, alpha);
}

void op_add_(tn_context *cx, tn_tensor *input, tn_tensor *other, tn_tensor *alpha) {
  if (begin_write(cx, input)) add_into(cx, input, KERNEL_ADD, input, other, alpha);
}

tn_tensor *op_sub(tn_context *cx, tn_tensor *input, tn_tensor *other, tn_tensor *alpha) {
  return sub_into(cx, NULL, input, other, alpha);
}

void op_sub_(tn_context *cx, tn_tensor *input, tn_tensor *other, tn_tensor *alpha) {
  if (begin_write(cx, input)) sub_into(cx, input, input, other, alpha);
}

/* Multiplication and division. */

static void mul_backward(tn_context *cx, const grad_call *call) {
  for (int i = 0; i < 2; i++) {
    if (call->wanted[i])
      call->input_grads[i] = times(cx, call->output_grads[0], saved(cx, call, i));
  }
}

static tn_tensor *mul_into(tn_context *cx, tn_tensor *target, tn_tensor *input, tn_tensor *other) {
  tensor_list operands = TENSORS(input, other);
  tn_tensor *result = elementwise_into(cx, target, KERNEL_MUL, result_type(operands), operands);
  return record(
      cx, result,
      &(derivative){mul_backward, operands,
                    .saved = TENSORS(needed_by(cx, input, other), needed_by(cx, other, input))});
}

tn_tensor *op_mul(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return mul_into(cx, NULL, input, other);
}

void op_mul_(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  if (!begin_write(cx, input)) return;
  if (!tracked(cx, other)) {
    mul_into(cx, input, input, other);
    return;
  }
  tn_tensor *before = value_before_write(cx, TENSORS(input, other));
  write_result(cx, input, times(cx, before, other == input ? before : other));
}

static void div_backward(tn_context *cx, const grad_call *call) {
  tn_tensor *grad = call->output_grads[0], *other = saved(cx, call, 1);
  if (call->wanted[0]) call->input_grads[0] = over(cx, grad, other);
  if (call->wanted[1]) {
    /* Dividing twice avoids other * other, which overflows sooner. */
    tn_tensor *slope = over(cx, over(cx, saved(cx, call, 0), other), other);
    call->input_grads[1] = tn_neg(cx, times(cx, grad, slope));
  }
}

/* Whether a remainder with the dividend's sign is one divisor short of that with the divisor's. */
static tn_tensor *crosses_zero(tn_context *cx, tn_tensor *rest, tn_tensor *divisor) {
  tn_tensor *zero = whole(cx, 0);
  tn_tensor *opposite = tn_ne(cx, tn_lt(cx, rest, zero), tn_lt(cx, divisor, zero));
  return tn_logical_and(cx, tn_ne(cx, rest, zero), opposite);
}

/* Python's floor division, which is exact where floor(a / b) would round the quotient first. */
static tn_tensor *floor_quotient(tn_context *cx, tn_tensor *a, tn_tensor *b) {
  tn_tensor *rest = tn_fmod(cx, a, b);
  if (failed(cx)) return NULL;
  tn_tensor *borrow = cast(cx, crosses_zero(cx, rest, b), rest->dtype);
  if (!is_floating(rest->dtype)) return minus(cx, tn_div(cx, a, b, TN_ROUNDING_TRUNC), borrow);
  tn_tensor *near = minus(cx, over(cx, minus(cx, a, rest), b), borrow), *plain = over(cx, a, b);
  tn_tensor *nearest = elementwise(cx, KERNEL_ROUND, rest->dtype, TENSORS(near));
  tn_tensor *signed_zero = elementwise(cx, KERNEL_COPYSIGN, rest->dtype, TENSORS(nearest, plain));
  return tn_where(cx, tn_eq(cx, b, whole(cx, 0)), plain, signed_zero);
}

/* An operand as an untracked tensor of the dtype that it is computed in. */
static tn_tensor *constant_like(tn_context *cx, tn_tensor *operand, const tn_tensor *partner,
                                tn_dtype dtype) {
  if (!is_scalar(operand))
    return tensor_as(cx, tensor_as(cx, tensor_detached(cx, operand), dtype), wide_dtype(dtype));
  struct device *device = device_or_default(cx, partner->device);
  return tensor_copy(cx, tensor_new(cx, device, wide_dtype(dtype), NO_INTS), operand);
}

tn_tensor *op_div(tn_context *cx, tn_tensor *input, tn_tensor *other, tn_rounding rounding_mode) {
  tensor_list operands = TENSORS(input, other);
  if (rounding_mode == TN_ROUNDING_NONE) {
    return record(cx, elementwise(cx, KERNEL_DIV, float_result_type(operands), operands),
                  &(derivative){div_backward, operands,
                                .saved = TENSORS(needed_by(cx, other, input), other)});
  }
  tn_dtype dtype = result_type(operands);
  tn_tensor *result = NULL;
  if (rounding_mode == TN_ROUNDING_FLOOR) {
    result = floor_quotient(cx, constant_like(cx, input, other, dtype),
                            constant_like(cx, other, input, dtype));
  } else {
    result = tn_trunc(cx, elementwise(cx, KERNEL_DIV, dtype, operands));
  }
  return record(cx, tensor_as(cx, result, dtype), &(derivative){zero_backward, operands});
}

static void fmod_backward(tn_context *cx, const grad_call *call) {
  const tn_rounding *rounding = call->attributes;
  tn_tensor *grad = call->output_grads[0];
  call->input_grads[0] = grad;
  if (call->wanted[1]) {
    tn_tensor *quotient = tn_div(cx, saved(cx, call, 0), saved(cx, call, 1), *rounding);
    call->input_grads[1] = tn_neg(cx, times(cx, grad, quotient));
  }
}

/* What is left of input after a division that rounds this way. */
static tn_tensor *left_over(tn_context *cx, tn_tensor *input, tn_tensor *other,
                            tn_rounding rounding) {
  tensor_list operands = TENSORS(input, other);
  tn_dtype dtype = result_type(operands);
  tn_tensor *rest = elementwise(cx, KERNEL_FMOD, dtype, operands);
  if (rounding == TN_ROUNDING_FLOOR) {
    tn_tensor *divisor = tensor_as(cx, constant_like(cx, other, input, dtype), dtype);
    rest = tn_where(cx, crosses_zero(cx, rest, divisor), plus(cx, rest, divisor), rest);
  }
  return record(
      cx, rest,
      &(derivative){fmod_backward, operands,
                    .saved = TENSORS(needed_by(cx, other, input), needed_by(cx, other, other)),
                    .attributes = ATTRIBUTES(rounding)});
}

tn_tensor *op_fmod(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return left_over(cx, input, other, TN_ROUNDING_TRUNC);
}

tn_tensor *op_remainder(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  return left_over(cx, input, other, TN_ROUNDING_FLOOR);
}

static void reciprocal_backward(tn_context *cx, const grad_call *call) {
  call->input_grads[0] =
      tn_neg(cx, times(cx, call->output_grads[0], tn_square(cx, saved(cx, call, 0))));
}

tn_tensor *op_reciprocal(tn_context *cx, tn_tensor *input) {
  tn_tensor *result =
      elementwise(cx, KERNEL_DIV, float_result_type(TENSORS(input)), TENSORS(whole(cx, 1), input));
  return record(cx, result,
                &(derivative){reciprocal_backward, TENSORS(input), .saved = TENSORS(result)});
}

/* Powers. */

static void square_backward(tn_context *cx, const grad_call *call) {
  call->input_grads[0] = times(cx, call->output_grads[0], scaled(cx, saved(cx, call, 0), 2));
}

tn_tensor *op_square(tn_context *cx, tn_tensor *input) {
  tn_dtype dtype = result_type(TENSORS(input, whole(cx, 2)));
  return record(cx, elementwise(cx, KERNEL_MUL, dtype, TENSORS(input, input)),
                &(derivative){square_backward, TENSORS(input), .saved = TENSORS(input)});
}

static void pow_backward(tn_context *cx, const grad_call *call) {
  tn_tensor *grad = call->output_grads[0], *zero = whole(cx, 0);
  tn_tensor *base = cast(cx, saved(cx, call, 0), grad->dtype);
  tn_tensor *exponent = cast(cx, saved(cx, call, 1), grad->dtype);
  if (failed(cx)) return;
  if (is_scalar(exponent)) {
    double power = scalar_f64(exponent);
    call->input_grads[0] =
        power == 0 ? input_zeros(cx, call, 0)
                   : times(cx, grad, scaled(cx, tn_pow(cx, base, real(cx, power - 1)), power));
    return;
  }
  if (is_scalar(base)) base = tn_full(cx, TN_EMPTY, base, grad->dtype, grad->device->name);
  if (call->wanted[0]) {
    tn_tensor *slope = times(cx, exponent, tn_pow(cx, base, shifted(cx, exponent, -1)));
    call->input_grads[0] = only_where(cx, tn_ne(cx, exponent, zero), times(cx, grad, slope));
  }
  if (call->wanted[1]) {
    /* 0 to a power that is not negative does not change with the power, though log 0 is infinite.
     */
    tn_tensor *flat = tn_logical_and(cx, tn_eq(cx, base, zero), tn_ge(cx, exponent, zero));
    tn_tensor *slope = times(cx, saved(cx, call, 2), tn_log(cx, base));
    call->input_grads[1] = times(cx, grad, tn_where(cx, flat, zero, slope));
  }
}

tn_tensor *op_pow(tn_context *cx, tn_tensor *input, tn_tensor *exponent) {
  tensor_list operands = TENSORS(input, exponent);
  tn_dtype dtype = result_type(operands);
  if (is_scalar(exponent) && !is_scalar(input)) {
    double power = scalar_f64(exponent);
    if (!is_floating(dtype) && power < 0) {
      return fail(cx, TN_ERROR_ARGUMENT, "an integer cannot be raised to a negative integer power");
    }
    if (power == 2) return tn_square(cx, cast(cx, input, dtype));
    if (power == 0.5) return tn_sqrt(cx, cast(cx, input, dtype));
    if (power == -0.5) return tn_rsqrt(cx, cast(cx, input, dtype));
  }
  tn_tensor *result = elementwise(cx, KERNEL_POW, dtype, operands);
  return record(cx, result,
                &(derivative){pow_backward, operands,
                              .saved = TENSORS(input, exponent, needed_by(cx, exponent, result))});
}

/* Signs and rounding. */

static void neg_backward(tn_context *cx, const grad_call *call) {
  call->input_grads[0] = tn_neg(cx, call->output_grads[0]);
}

tn_tensor *op_neg(tn_context *cx, tn_tensor *input) {
  return record(cx, elementwise(cx, KERNEL_NEG, input->dtype, TENSORS(input)),
                &(derivative){neg_backward, TENSORS(input)});
}

static void abs_backward(tn_context *cx, const grad_call *call) {
  call->input_grads[0] = times(cx, call->output_grads[0], tn_sign(cx, saved(cx, call, 0)));
}

tn_tensor *op_abs(tn_context *cx, tn_tensor *input) {
  return record(cx, elementwise(cx, KERNEL_ABS, input->dtype, TENSORS(input)),
                &(derivative){abs_backward, TENSORS(input), .saved = TENSORS(input)});
}

tn_tensor *op_sign(tn_context *cx, tn_tensor *input) {
  if (input->dtype == TN_BOOL) return tn_clone(cx, input, TN_PRESERVE_FORMAT);
  tn_tensor *zero = whole(cx, 0);
  tn_tensor *result = elementwise(cx, KERNEL_SUB, input->dtype,
                                  TENSORS(tn_gt(cx, input, zero), tn_lt(cx, input, zero)));
  return record(cx, result, &(derivative){zero_backward, TENSORS(input)});
}

static tn_tensor *rounded(tn_context *cx, kernel_id kernel, tn_tensor *input) {
  if (!require_not_bool(cx, input, "input")) return NULL;
  if (!is_floating(input->dtype)) return tn_clone(cx, input, TN_PRESERVE_FORMAT);
  return record(cx, elementwise(cx, kernel, input->dtype, TENSORS(input)),
                &(derivative){zero_backward, TENSORS(input)});
}

tn_tensor *op_floor(tn_context *cx, tn_tensor *input) {
  return rounded(cx, KERNEL_FLOOR, input);
}

tn_tensor *op_trunc(tn_context *cx, tn_tensor *input) {
  return rounded(cx, KERNEL_TRUNC, input);
}
