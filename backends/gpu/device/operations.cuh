/* The arithmetic of the element-wise kernels, each under its kernel's name. Half types have been
 * widened before they get here. */
#pragma once

namespace op {

/* Signed overflow is undefined, so integers wrap by way of an unsigned type. */
template <class T>
using wrapping = either<is_floating<T>, T, either<sizeof(T) == 8, uint64_t, uint32_t>>;

#define OPERATION(name, parameters, ...)  \
  struct name {                           \
    template <class T>                    \
    static DEVICE auto apply parameters { \
      return __VA_ARGS__;                 \
    }                                     \
  }
#define UNARY(name, ...) OPERATION(name, (T x), T(__VA_ARGS__))
#define BINARY(name, ...) OPERATION(name, (T a, T b), T(__VA_ARGS__))
#define AS_IN_C(name) UNARY(name, ::name(x))

template <class T>
DEVICE T negated(T x) {
  return T(-wrapping<T>(x));
}

template <class T>
DEVICE T magnitude(T x) {
  if constexpr (is_floating<T>) {
    return ::fabs(x);
  } else {
    return x < T(0) ? negated(x) : x;
  }
}

template <class T>
DEVICE T logistic(T x) {
  return 1 / (1 + ::exp(-x));
}

template <class T>
DEVICE T normal_cdf(T x) {
  return T(0.5) * (1 + ::erf(x * T(0.70710678118654752440)));
}

template <class T>
DEVICE T normal_pdf(T x) {
  return T(0.39894228040143267794) * ::exp(T(-0.5) * x * x);
}

constexpr double gelu_scale = 0.79788456080286535588, gelu_cubic = 0.044715;

template <class T>
DEVICE T gelu_tanh_gate(T x) {
  return ::tanh(T(gelu_scale) * (x + T(gelu_cubic) * x * x * x));
}

template <class T>
DEVICE T gelu_tanh_slope(T x) {
  T gate = gelu_tanh_gate(x), inner_slope = T(gelu_scale) * (1 + T(3 * gelu_cubic) * x * x);
  return T(0.5) * (1 + gate) + T(0.5) * x * (1 - gate * gate) * inner_slope;
}

template <class T>
DEVICE T silu_slope(T x) {
  T gate = logistic(x);
  return gate * (1 + x * (1 - gate));
}

/* The smallest integer divided by -1 overflows. A divisor of 0 is reported by the caller. */
template <class T>
DEVICE T quotient(T a, T b) {
  if constexpr (is_floating<T>) {
    return a / b;
  } else {
    return b == 0 ? 0 : int64_t(b) == -1 ? negated(a) : T(a / b);
  }
}

template <class T>
DEVICE T truncated_remainder(T a, T b) {
  if constexpr (is_floating<T>) {
    return ::fmod(a, b);
  } else {
    return b == 0 || int64_t(b) == -1 ? 0 : T(a % b);
  }
}

template <class T>
DEVICE T power(T base, T exponent) {
  if constexpr (is_floating<T>) {
    return exponent == 2 ? base * base : ::pow(base, exponent);
  } else {
    if (int64_t(base) == -1) return exponent % 2 ? base : 1;
    if (int64_t(exponent) < 0) return base == 1;
    wrapping<T> result = 1, factor = base;
    for (; exponent > 0; exponent /= 2, factor *= factor) result *= exponent % 2 ? factor : 1;
    return T(result);
  }
}

template <class T>
DEVICE bool is_shift(T count) {
  return uint64_t(count) < 8 * sizeof(T);
}

OPERATION(copy, (T x), x);
UNARY(neg, negated(x));
UNARY(abs, magnitude(x));
AS_IN_C(exp);
AS_IN_C(exp2);
AS_IN_C(expm1);
AS_IN_C(log);
AS_IN_C(log2);
AS_IN_C(log10);
AS_IN_C(log1p);
AS_IN_C(sqrt);
AS_IN_C(sin);
AS_IN_C(cos);
AS_IN_C(tan);
AS_IN_C(asin);
AS_IN_C(acos);
AS_IN_C(atan);
AS_IN_C(sinh);
AS_IN_C(cosh);
AS_IN_C(tanh);
AS_IN_C(asinh);
AS_IN_C(acosh);
AS_IN_C(atanh);
AS_IN_C(erf);
AS_IN_C(erfc);
AS_IN_C(lgamma);
AS_IN_C(floor);
AS_IN_C(ceil);
AS_IN_C(trunc);
UNARY(round, ::rint(x));
UNARY(rsqrt, reciprocal_sqrt(x));
UNARY(sigmoid, logistic(x));
UNARY(relu, x < T(0) ? T(0) : x);
UNARY(gelu, normal_cdf(x) * x);
UNARY(gelu_tanh, T(0.5) * x * (1 + gelu_tanh_gate(x)));
UNARY(silu, x / (1 + ::exp(-x)));

BINARY(add, wrapping<T>(a) + wrapping<T>(b));
BINARY(sub, wrapping<T>(a) - wrapping<T>(b));
BINARY(mul, wrapping<T>(a) * wrapping<T>(b));
BINARY(div, quotient(a, b));
BINARY(fmod, truncated_remainder(a, b));
BINARY(pow, power(a, b));
BINARY(maximum, b != b || b > a ? b : a);
BINARY(minimum, b != b || b < a ? b : a);
BINARY(atan2, ::atan2(a, b));
BINARY(hypot, ::hypot(a, b));
BINARY(copysign, ::copysign(a, b));
BINARY(bitwise_and, (a & b));
BINARY(bitwise_or, a | b);
BINARY(bitwise_xor, a ^ b);
BINARY(shift_left, is_shift(b) ? wrapping<T>(a) << b : 0);
BINARY(shift_right, is_shift(b) ? a >> b : a < T(0) ? -1 : 0);
BINARY(relu_backward, b <= 0 ? 0 : a);
BINARY(sigmoid_backward, (1 - b) * a * b);
BINARY(tanh_backward, (1 - b * b) * a);
BINARY(gelu_backward, (normal_cdf(b) + b * normal_pdf(b)) * a);
BINARY(gelu_tanh_backward, gelu_tanh_slope(b) * a);
BINARY(silu_backward, silu_slope(b) * a);

OPERATION(eq, (T a, T b), a == b);
OPERATION(ne, (T a, T b), a != b);
OPERATION(lt, (T a, T b), a < b);
OPERATION(le, (T a, T b), a <= b);

OPERATION(where, (bool a, T b, T c), a ? b : c);
OPERATION(add_scaled, (T a, T b, T c), a + b * c);

} // namespace op
