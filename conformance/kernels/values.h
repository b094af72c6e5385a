/* The numbers that kernel checks feed in. They are the same on every run. */
#ifndef CONFORMANCE_VALUES_H
#define CONFORMANCE_VALUES_H

#include "runner/elements.h"

enum distribution {
  UNIFORM,  /* on [low, high) */
  ANY,      /* as UNIFORM for floats, and every bit pattern for integers */
  EIGHTHS,  /* as ANY, but floats are multiples of 1/8: they tie often, and sum without rounding */
  FACTORS,  /* odd integers; floats are 1 or -1, and one in `period` is doubled or halved */
  SPECIALS, /* the edges of the dtype in turn, each `period` times */
  SEQUENCE, /* `start`, and then `step` more each time, wrapping at `period` if that is not 0 */
};

/* How many edges each dtype has. */
enum { SPECIAL_COUNT = 20 };

struct values {
  enum distribution distribution;
  double low, high;
  int64_t period, start, step;
  bool nonzero; /* 1 stands in for an integer 0 */
  /* If it is not 0, `outlier` replaces the last of every so many elements. */
  int64_t outlier_period;
  struct number outlier;
};

/* The largest signed integer of the dtype's width. */
int64_t largest_integer(tn_dtype dtype);

/* Element `index` of an operand. Each operand of a launch has a `seed` of its own. */
struct number draw(const struct values *values, tn_dtype dtype, uint64_t seed, int64_t index);

#endif
