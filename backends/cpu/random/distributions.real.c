#include "random/distributions.h"

#include <float.h>

#include "random/philox.h"
#include "simd/vec_math.h"

#ifdef CPU_FLOAT64
enum { WORDS_EACH = 2, PRECISION = DBL_MANT_DIG };
#else
enum { WORDS_EACH = 1, PRECISION = FLT_MANT_DIG };
#endif

static void uniform(void *output, const int64_t *state, int64_t first, int64_t count,
                    int precision) {
  uint32_t words[WORDS_EACH * CPU_TILE];
  CPU_CHOOSE(cpu_philox_words)(words, state, WORDS_EACH * first, WORDS_EACH * count);
  real unit = 1 / (real)(INT64_C(1) << precision);
  for (int64_t i = 0; i < count; i++) {
#ifdef CPU_FLOAT64
    uint64_t bits = words[2 * i] | (uint64_t)words[2 * i + 1] << 32;
#else
    uint32_t bits = words[i];
#endif
    ((real *)output)[i] = (real)(real_bits)(bits >> (32 * WORDS_EACH - precision)) * unit;
  }
}

/* The Box-Muller transform. */
static void normal(void *output, const int64_t *state, int64_t first, int64_t count) {
  int64_t pairs = (count + 1) / 2;
  real values[CPU_TILE] = {0}, even[CPU_TILE / 2], odd[CPU_TILE / 2];
  uniform(values, state, first, 2 * pairs, PRECISION);
  for (int64_t i = 0; i < pairs; i++) {
    even[i] = values[2 * i];
    odd[i] = values[2 * i + 1];
  }
  VEC_FOR(i, lanes, pairs, {
    vec radius = vec_sqrt(-2 * vec_log(1 - vec_load_part(even + i, lanes)));
    __auto_type sine_cosine = VEC_SLEEF(sincospi, _u35)(2 * vec_load_part(odd + i, lanes));
    vec_store(even + i, radius * (vec)sine_cosine.y);
    vec_store(odd + i, radius * (vec)sine_cosine.x);
  });
  for (int64_t i = 0; i < pairs; i++) {
    values[2 * i] = even[i];
    values[2 * i + 1] = odd[i];
  }
  memcpy(output, values, count * sizeof(real));
}

static void dropout(void *output, uint8_t *mask, const void *input, const int64_t *state,
                    int64_t first, int64_t count, double p) {
  uint32_t words[CPU_TILE];
  CPU_CHOOSE(cpu_philox_words)(words, state, first, count);
  real scale = (real)(1 / (1 - p));
  CPU_INDEPENDENT for (int64_t i = 0; i < count; i++) {
    bool kept = cpu_uniform_float(words[i]) >= (float)p;
    mask[i] = kept;
    ((real *)output)[i] = ((const real *)input)[i] * (kept ? scale : 0);
  }
}

const cpu_distribution_table CPU_VARIANT(cpu_distributions) = {uniform, normal, dropout};
