/* The words of a draw, as abi/random.md specifies them. */
#ifndef TENON_CPU_RANDOM_PHILOX_H
#define TENON_CPU_RANDOM_PHILOX_H

#include "simd/variant.h"

/* Writes the `count` words from word `first` on. `state` is the seed and the offset. */
typedef void cpu_word_source(uint32_t *words, const int64_t *state, int64_t first, int64_t count);
CPU_DECLARE_SIMD(cpu_word_source, cpu_philox_words);

static inline float cpu_uniform_float(uint32_t word) {
  return (float)(int32_t)(word >> 8) * 0x1p-24F;
}

#endif
