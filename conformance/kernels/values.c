#include "kernels/values.h"

#include <math.h>
#include <tenon/tensor.h>

int64_t largest_integer(tn_dtype dtype) {
  return INT64_MAX >> (64 - 8 * tn_dtype_size(dtype));
}

static struct number special(tn_dtype dtype, int64_t index) {
  static const double reals[SPECIAL_COUNT] = {0,    -0.0, 1,    -1,   INFINITY, -INFINITY, NAN,
                                              0.5,  -0.5, 1.5,  -2.5, 2,        -3,        0.999,
                                              1e-6, -100, 89.5, 1e30, -1e-30,   65520};
  if (is_floating(dtype)) return from_real(reals[index % SPECIAL_COUNT]);
  int64_t width = 8 * tn_dtype_size(dtype), most = largest_integer(dtype);
  const int64_t integers[SPECIAL_COUNT] = {
      0,   1,    -1,        2,     -2,        3,        -3,       7,    -7,    64,
      100, -100, width - 1, width, width + 1, most / 2, most - 1, most, -most, -most - 1};
  return from_integer(integers[index % SPECIAL_COUNT]);
}

static struct number factor(const struct values *values, tn_dtype dtype, uint64_t bits) {
  bool rare = (bits >> 8) % (uint64_t)values->period == 0;
  if (dtype == TN_BOOL) return from_integer(!rare || bits & 7);
  if (!is_floating(dtype)) return from_integer((int64_t)(bits | 1));
  return from_real((bits & 1 ? -1 : 1) * (!rare ? 1 : bits & 2 ? 2 : 0.5));
}

static struct number sample(const struct values *values, tn_dtype dtype, uint64_t seed,
                            int64_t index) {
  switch (values->distribution) {
    case SPECIALS: return special(dtype, index / values->period);
    case FACTORS: return factor(values, dtype, seeded_bits(seed, index));
    case SEQUENCE: {
      int64_t value = values->start + index * values->step;
      return from_integer(values->period ? value % values->period : value);
    }
    default: break;
  }
  if (values->distribution != UNIFORM && !is_floating(dtype)) {
    uint64_t bits = seeded_bits(seed, index);
    return from_integer((int64_t)(dtype == TN_BOOL ? bits & 1 : bits));
  }
  double value = values->low + seeded_uniform(seed, index) * (values->high - values->low);
  return from_real(values->distribution == EIGHTHS ? floor(8 * value) / 8 : value);
}

struct number draw(const struct values *values, tn_dtype dtype, uint64_t seed, int64_t index) {
  if (values->outlier_period && (index + 1) % values->outlier_period == 0) return values->outlier;
  struct number number = sample(values, dtype, seed, index);
  bool forbidden = values->nonzero && !is_floating(dtype) && rounded_to(dtype, number).integer == 0;
  return forbidden ? from_integer(1) : number;
}
