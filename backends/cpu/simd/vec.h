/* The widest vector of `real` that the variant being compiled has.
 *
 * C's operators work on a `vec` lane by lane, and spread a `real` operand over the lanes. A
 * comparison gives an `ivec` mask, with all the bits of a true lane set. */
#ifndef TENON_CPU_SIMD_VEC_H
#define TENON_CPU_SIMD_VEC_H

#include <math.h>
#include <string.h>

#include "simd/variant.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define VEC_BYTES 64
#define VEC_REGISTERS 32
#elif defined(__AVX2__)
#define VEC_BYTES 32
#define VEC_REGISTERS 16
#elif defined(__aarch64__)
#define VEC_BYTES 16
#define VEC_REGISTERS 32
#else
#define VEC_BYTES 16
#define VEC_REGISTERS 16
#endif

#ifdef CPU_FLOAT64
typedef double real;
typedef int64_t real_bits;
#define REAL_DTYPE TN_FLOAT64
#define VEC_LANES (VEC_BYTES / INT64_C(8))
#define REAL_MATH(name) name
#else
typedef float real;
typedef int32_t real_bits;
#define REAL_DTYPE TN_FLOAT32
#define VEC_LANES (VEC_BYTES / INT64_C(4))
#define REAL_MATH(name) name##f
#endif

typedef real vec __attribute__((vector_size(VEC_BYTES)));
typedef real_bits ivec __attribute__((vector_size(VEC_BYTES)));

#define VEC_INLINE static inline __attribute__((always_inline))

/* Runs the statements for each vector of `count` elements, with `i` at its first element and
 * `lanes` its length. They are compiled once with `lanes` a constant, and once for the rest. */
#define VEC_FOR(i, lanes, count, ...)                          \
  do {                                                         \
    const int64_t i##_end = (count);                           \
    int64_t i = 0;                                             \
    for (; (i) + VEC_LANES <= i##_end; (i) += VEC_LANES) {     \
      const int64_t lanes = VEC_LANES;                         \
      __VA_ARGS__;                                             \
    }                                                          \
    if ((i) < i##_end) {                                       \
      const int64_t lanes = (i##_end - (i)) & (VEC_LANES - 1); \
      __VA_ARGS__;                                             \
    }                                                          \
  } while (0)

VEC_INLINE vec vec_splat(real value) {
  return value - (vec){0}; /* subtracting keeps the sign of a zero */
}

/* 0, 1, 2 and so on. */
VEC_INLINE ivec vec_lane_numbers(void) {
  static const real_bits numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  ivec result;
  memcpy(&result, numbers, sizeof result);
  return result;
}

VEC_INLINE vec vec_select(ivec mask, vec yes, vec no) {
  return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}

/* Whether any lane of a mask is true. */
VEC_INLINE bool vec_any(ivec mask) {
#if defined(__AVX512F__)
  return _mm512_movepi32_mask((__m512i)mask);
#elif defined(__AVX2__)
  return _mm256_movemask_ps((vec)mask);
#else
  typedef int64_t halves __attribute__((vector_size(VEC_BYTES)));
  return ((halves)mask)[0] | ((halves)mask)[1];
#endif
}

/* The first `lanes` of `value`, and `fill` in the others. */
VEC_INLINE vec vec_keep(vec value, int64_t lanes, real fill) {
  if (lanes == VEC_LANES) return value;
  return vec_select(vec_lane_numbers() < (real_bits)lanes, value, vec_splat(fill));
}

typedef vec unaligned_vec __attribute__((aligned(sizeof(real))));

VEC_INLINE vec vec_load(const real *source) {
  return *(const unaligned_vec *)source;
}

VEC_INLINE void vec_store(real *target, vec value) {
  *(unaligned_vec *)target = value;
}

/* Reads the first `lanes` only, and zeroes the others. */
VEC_INLINE vec vec_load_part(const real *source, int64_t lanes) {
  if (lanes == VEC_LANES) return vec_load(source);
#if defined(__AVX512F__)
  return _mm512_maskz_loadu_ps((1U << lanes) - 1, source);
#elif defined(__AVX2__)
  return _mm256_maskload_ps(source, (__m256i)(vec_lane_numbers() < (real_bits)lanes));
#elif defined(CPU_FLOAT64)
  return (vec){source[0]};
#else
  return (vec){source[0], lanes > 1 ? source[1] : 0, lanes > 2 ? source[2] : 0};
#endif
}

/* Asks for the memory that a loop now at `position` will soon reach. The processor's own prefetcher
 * stops at every page, and falls behind a loop that also has arithmetic to do. */
VEC_INLINE void vec_prefetch(const real *position) {
  enum { DISTANCE = 2048 };
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie outside every object */
  __builtin_prefetch((const void *)((uintptr_t)position + DISTANCE));
}

/* vec_load_part, for a loop that goes through memory in order. */
VEC_INLINE vec vec_stream(const real *source, int64_t lanes) {
  vec_prefetch(source);
  return vec_load_part(source, lanes);
}

VEC_INLINE void vec_store_part(real *target, vec value, int64_t lanes) {
  if (lanes == VEC_LANES) {
    vec_store(target, value);
    return;
  }
#if defined(__AVX512F__)
  _mm512_mask_storeu_ps(target, (1U << lanes) - 1, value);
#elif defined(__AVX2__)
  _mm256_maskstore_ps(target, (__m256i)(vec_lane_numbers() < (real_bits)lanes), value);
#else
  for (int64_t lane = 0; lane < VEC_LANES - 1; lane++) {
    if (lane < lanes) target[lane] = value[lane];
  }
#endif
}

/* a > b ? a : b, and so b if either is NaN. */
VEC_INLINE vec vec_max(vec a, vec b) {
#if defined(__AVX512F__)
  return _mm512_max_ps(a, b);
#elif defined(__AVX2__)
  return _mm256_max_ps(a, b);
#else
  return vec_select(a > b, a, b);
#endif
}

/* a < b ? a : b, and so b if either is NaN. */
VEC_INLINE vec vec_min(vec a, vec b) {
#if defined(__AVX512F__)
  return _mm512_min_ps(a, b);
#elif defined(__AVX2__)
  return _mm256_min_ps(a, b);
#else
  return vec_select(a < b, a, b);
#endif
}

VEC_INLINE ivec vec_is_nan(vec x) {
  return x != x; /* NOLINT(misc-redundant-expression): only NaN differs from itself */
}

/* The larger, and NaN if either is. */
VEC_INLINE vec vec_maximum(vec a, vec b) {
  return vec_select(vec_is_nan(a), a, vec_max(a, b));
}

/* The smaller, and NaN if either is. */
VEC_INLINE vec vec_minimum(vec a, vec b) {
  return vec_select(vec_is_nan(a), a, vec_min(a, b));
}

VEC_INLINE vec vec_copysign(vec magnitude, vec sign) {
  return vec_select((ivec)vec_splat(-(real)0), sign, magnitude);
}

VEC_INLINE vec vec_abs(vec x) {
  return (vec)((ivec)x & ~(ivec)vec_splat(-(real)0));
}

VEC_INLINE vec vec_sqrt(vec x) {
#if defined(__AVX512F__)
  return _mm512_sqrt_ps(x);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(x);
#else
  for (int64_t lane = 0; lane < VEC_LANES; lane++) x[lane] = REAL_MATH(sqrt)(x[lane]);
  return x;
#endif
}

/* The sum of the lanes. */
VEC_INLINE real vec_sum(vec x) {
#if defined(__AVX512F__)
  return _mm512_reduce_add_ps(x);
#elif defined(__AVX2__)
  __m128 half = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
  half += _mm_movehl_ps(half, half);
  return half[0] + half[1];
#elif defined(CPU_FLOAT64)
  return x[0] + x[1];
#else
  return (x[0] + x[2]) + (x[1] + x[3]);
#endif
}

/* Adds the first `lanes` to as many totals. */
VEC_INLINE void vec_accumulate(double *totals, vec x, int64_t lanes) {
  typedef double doubles __attribute__((vector_size(VEC_LANES * sizeof(double)), aligned(8)));
  if (lanes == VEC_LANES) {
    *(doubles *)totals += __builtin_convertvector(x, doubles);
  } else {
    for (int64_t lane = 0; lane < lanes; lane++) totals[lane] += x[lane];
  }
}

/* How many terms a lane may add in `real` before its sum goes into a double. This keeps the error
 * of a long sum from growing with its length. */
enum { VEC_SUM_TERMS = 32 };

/* Adds an expression over `count` elements to the double `total`, with `i` and `lanes` as in
 * VEC_FOR. */
#define VEC_SUM(total, i, lanes, count, ...)                                                 \
  for (int64_t i##_start = 0; i##_start < (count); i##_start += VEC_SUM_TERMS * VEC_LANES) { \
    vec i##_sum = {0};                                                                       \
    int64_t i##_left = (count) - i##_start;                                                  \
    VEC_FOR(i##_step, lanes,                                                                 \
            i##_left < VEC_SUM_TERMS * VEC_LANES ? i##_left : VEC_SUM_TERMS * VEC_LANES, {   \
              const int64_t i = i##_start + i##_step;                                        \
              i##_sum += vec_keep(__VA_ARGS__, lanes, 0);                                    \
            });                                                                              \
    (total) += vec_sum(i##_sum);                                                             \
  }

/* The largest lane. A NaN may be passed over. */
VEC_INLINE real vec_largest(vec x) {
#if defined(__AVX512F__)
  return _mm512_reduce_max_ps(x);
#elif defined(__AVX2__)
  __m128 half = _mm_max_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
  half = _mm_max_ps(half, _mm_movehl_ps(half, half));
  return half[0] > half[1] ? half[0] : half[1];
#else
  real largest = x[0];
  for (int64_t lane = 1; lane < VEC_LANES; lane++) largest = largest > x[lane] ? largest : x[lane];
  return largest;
#endif
}

#endif
