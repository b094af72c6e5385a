/* Turns the words of a draw into tiles of `real` numbers. */
#ifndef TENON_CPU_RANDOM_DISTRIBUTIONS_H
#define TENON_CPU_RANDOM_DISTRIBUTIONS_H

#include "strided/convert.h"

/* Each function makes `count` elements, at most CPU_TILE, from element `first` of the draw on. */
typedef struct {
  /* Multiples of 2^-precision. */
  void (*uniform)(void *output, const int64_t *state, int64_t first, int64_t count, int precision);
  /* `first` is even. */
  void (*normal)(void *output, const int64_t *state, int64_t first, int64_t count);
  void (*dropout)(void *output, uint8_t *mask, const void *input, const int64_t *state,
                  int64_t first, int64_t count, double p);
} cpu_distribution_table;
CPU_DECLARE_REAL(const cpu_distribution_table, cpu_distributions);

#endif
