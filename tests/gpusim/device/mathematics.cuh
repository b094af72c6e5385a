/* C's math functions, with the overloads for float that device compilers add. Reading <cmath> would
 * take longer than compiling most programs. */
#pragma once

#define MATH_FUNCTION(name, parameters)       \
  extern "C" double name parameters(double);  \
  extern "C" float name##f parameters(float); \
  float name parameters(float) __asm__(#name "f");
#define ONE(T) (T)
#define TWO(T) (T, T)
#define THREE(T) (T, T, T)
#define OF_ONE(name) MATH_FUNCTION(name, ONE)
#define OF_TWO(name) MATH_FUNCTION(name, TWO)

/* clang-format off */
OF_ONE(exp) OF_ONE(exp2) OF_ONE(expm1) OF_ONE(log) OF_ONE(log2) OF_ONE(log10) OF_ONE(log1p)
OF_ONE(sin) OF_ONE(cos) OF_ONE(tan) OF_ONE(asin) OF_ONE(acos) OF_ONE(atan)
OF_ONE(sinh) OF_ONE(cosh) OF_ONE(tanh) OF_ONE(asinh) OF_ONE(acosh) OF_ONE(atanh)
OF_ONE(sqrt) OF_ONE(cbrt) OF_ONE(erf) OF_ONE(erfc) OF_ONE(lgamma) OF_ONE(tgamma) OF_ONE(fabs)
OF_ONE(floor) OF_ONE(ceil) OF_ONE(trunc) OF_ONE(round) OF_ONE(rint) OF_ONE(nearbyint)
OF_TWO(pow) OF_TWO(fmod) OF_TWO(remainder) OF_TWO(atan2) OF_TWO(hypot) OF_TWO(copysign)
OF_TWO(fmax) OF_TWO(fmin) OF_TWO(fdim) OF_TWO(nextafter)
MATH_FUNCTION(fma, THREE)
/* clang-format on */

#undef MATH_FUNCTION
#undef ONE
#undef TWO
#undef THREE
#undef OF_ONE
#undef OF_TWO

#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define signbit(x) __builtin_signbit(x)
