/* Transcendental functions of a `vec`. Those in the inner loops of training are inline for
 * float32, since a call spills every vector register; the others are SLEEF's. */
#ifndef TENON_CPU_SIMD_VEC_MATH_H
#define TENON_CPU_SIMD_VEC_MATH_H

#include "simd/vec.h"

#if defined(CPU_FLOAT64)
#define VEC_SLEEF(name, accuracy) Sleef_##name##d2##accuracy
#elif VEC_BYTES == 64
#define VEC_SLEEF(name, accuracy) Sleef_##name##f16##accuracy
#elif VEC_BYTES == 32
#define VEC_SLEEF(name, accuracy) Sleef_##name##f8##accuracy
#else
#define VEC_SLEEF(name, accuracy) Sleef_##name##f4##accuracy
#endif

#include <sleef.h>

VEC_INLINE vec vec_log(vec x) {
  return VEC_SLEEF(log, _u10)(x);
}

#ifdef CPU_FLOAT64

VEC_INLINE vec vec_exp(vec x) {
  return VEC_SLEEF(exp, _u10)(x);
}

VEC_INLINE vec vec_tanh(vec x) {
  return VEC_SLEEF(tanh, _u10)(x);
}

#else

typedef uint32_t uvec __attribute__((vector_size(VEC_BYTES)));

/* Splits x into n log 2 + r with |r| <= log(2) / 2, and returns exp(r) - 1 by its Taylor series.
 * Adding 1.5 * 2^23 rounds a float to an integer, and leaves that in the low bits. */
VEC_INLINE vec vec_exp_reduced(vec x, vec *n, ivec *whole_n) {
  const float rounder = 0x1.8p23F, log_2_high = 0x1.62e4p-1F, log_2_low = 0x1.7f7d1cp-20F;
  vec shifted = x * (float)M_LOG2E + rounder;
  *n = shifted - rounder;
  *whole_n = (ivec)((uvec)shifted - (uvec)vec_splat(rounder));
  vec r = x - *n * log_2_high - *n * log_2_low;
  vec series = r * (1.0F / 5040) + 1.0F / 720;
  series = series * r + 1.0F / 120;
  series = series * r + 1.0F / 24;
  series = series * r + 1.0F / 6;
  series = series * r + 0.5F;
  return series * (r * r) + r;
}

VEC_INLINE vec vec_power_of_two(ivec n) {
  return (vec)(((uvec)n + 127) << 23);
}

VEC_INLINE vec vec_exp(vec x) {
  /* Lanes that would underflow to zero are kept out of the arithmetic, where they are slow. */
  ivec vanishes = x < -104.0F;
  vec n;
  ivec whole_n;
  vec bounded = vec_min(vec_splat(89), (vec)(~vanishes & (ivec)x));
  vec result = vec_exp_reduced(bounded, &n, &whole_n) + 1;
#ifdef __AVX512F__
  result = _mm512_scalef_ps(result, n);
#else
  ivec half = whole_n >> 1; /* 2^n itself may not be a normal float */
  result = result * vec_power_of_two(half) * vec_power_of_two(whole_n - half);
#endif
  return (vec)(~vanishes & (ivec)result);
}

/* e / (e + 2) with e = exp(2 |x|) - 1, which keeps its precision near 0. */
VEC_INLINE vec vec_tanh(vec x) {
  vec n;
  ivec whole_n;
  vec reduced = vec_exp_reduced(vec_min(vec_splat(20), 2 * vec_abs(x)), &n, &whole_n);
  vec scale = vec_power_of_two(whole_n);
  vec e = reduced * scale + (scale - 1);
  return vec_copysign(e / (e + 2), x);
}

#endif

VEC_INLINE vec vec_sigmoid(vec x) {
  return 1 / (1 + vec_exp(-x));
}

#endif
