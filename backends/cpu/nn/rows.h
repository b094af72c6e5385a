/* Statistics of one contiguous row, shared by softmax and cross-entropy. */
#ifndef TENON_CPU_NN_ROWS_H
#define TENON_CPU_NN_ROWS_H

#include "simd/vec_math.h"

/* A NaN may be passed over here; it spoils the sum of exponentials all the same. */
VEC_INLINE real row_largest(const real *x, int64_t count) {
  vec largest = vec_splat(-INFINITY);
  VEC_FOR(i, lanes, count,
          largest = vec_max(vec_keep(vec_stream(x + i, lanes), lanes, -INFINITY), largest));
  return vec_largest(largest);
}

/* sum(exp(x - largest)) */
VEC_INLINE real row_sum_exp(const real *x, int64_t count, real largest) {
  double total = 0;
  VEC_SUM(total, i, lanes, count, vec_exp(vec_load_part(x + i, lanes) - largest));
  return (real)total;
}

#endif
