#include "reduction/keys.h"

#include "strided/convert.h"

/* A float's magnitude orders as its bits do. Negating those merges the two zeros, and keeps the
 * unused high bits alike for numbers of one sign. */
#define DEFINE_FLOAT_KEYS(bits, infinity)                                               \
  static void float##bits##_keys(int64_t *keys, const void *floats, int64_t count,      \
                                 cpu_ordering ordering) {                               \
    typedef int##bits##_t __attribute__((may_alias)) word;                              \
    word nan = ordering.nan_first ? -(infinity) - 1 : (infinity) + 1;                   \
    word flip = -(word)ordering.reversed;                                               \
    CPU_INDEPENDENT for (int64_t i = 0; i < count; i++) {                               \
      word x = ((const word *)floats)[i], magnitude = x & INT##bits##_MAX;              \
      keys[i] = magnitude > (infinity) ? nan : (x ^ flip) < 0 ? -magnitude : magnitude; \
    }                                                                                   \
  }
DEFINE_FLOAT_KEYS(32, 0x7f800000)
DEFINE_FLOAT_KEYS(64, INT64_C(0x7ff0000000000000))

static void make(int64_t *keys, const tn_operand *operand, int64_t offset, int64_t stride,
                 int64_t count, cpu_ordering ordering) {
  tn_dtype dtype = cpu_compute_dtype(operand->dtype);
  cpu_tile tile;
  for (int64_t start = 0; start < count; start += CPU_TILE) {
    int64_t length = cpu_min(CPU_TILE, count - start), *out = keys + start;
    const void *row = cpu_read_row(operand, offset + start * stride, stride, length, dtype, &tile);
    if (dtype == TN_FLOAT32) {
      float32_keys(out, row, length, ordering);
    } else if (dtype == TN_FLOAT64) {
      float64_keys(out, row, length, ordering);
    } else {
      int64_t flip = -(int64_t)ordering.reversed;
      for (int64_t i = 0; i < length; i++) out[i] = ((const int64_t *)row)[i] ^ flip;
    }
  }
}

static void keep_best(int64_t *best, int64_t *positions, const int64_t *keys, int64_t position,
                      int64_t count) {
  CPU_INDEPENDENT for (int64_t i = 0; i < count; i++) {
    int64_t key = keys[i], record = best[i], holder = positions[i];
    positions[i] = key > record ? position : holder;
    best[i] = cpu_max(key, record);
  }
}

/* Two passes without branches, each of which vectorizes. */
static int64_t find_best(const int64_t *keys, int64_t count) {
  int64_t best = INT64_MIN, first = count;
  for (int64_t i = 0; i < count; i++) best = cpu_max(best, keys[i]);
  for (int64_t i = 0; i < count; i++) first = cpu_min(first, i | (keys[i] == best ? 0 : INT64_MAX));
  return first;
}

const cpu_key_functions CPU_VARIANT(cpu_keys) = {make, keep_best, find_best};
