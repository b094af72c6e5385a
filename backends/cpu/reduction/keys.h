/* Keys: int64 numbers that compare as the elements of any dtype do, so that sorting and searching
 * are written once. */
#ifndef TENON_CPU_REDUCTION_KEYS_H
#define TENON_CPU_REDUCTION_KEYS_H

#include "kernel.h"
#include "simd/variant.h"

typedef struct {
  bool reversed;  /* larger elements get smaller keys */
  bool nan_first; /* NaN gets the smallest key, and otherwise the largest */
} cpu_ordering;

typedef struct {
  /* Makes the keys of a row of `operand`. */
  void (*make)(int64_t *keys, const tn_operand *operand, int64_t offset, int64_t stride,
               int64_t count, cpu_ordering ordering);
  /* Where keys[i] is above best[i], it takes that place, and positions[i] becomes `position`. */
  void (*keep_best)(int64_t *best, int64_t *positions, const int64_t *keys, int64_t position,
                    int64_t count);
  /* The position of the first of the largest keys. */
  int64_t (*find_best)(const int64_t *keys, int64_t count);
} cpu_key_functions;
CPU_DECLARE_SIMD(const cpu_key_functions, cpu_keys);

#endif
