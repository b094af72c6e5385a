#include "runner/elements.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The two 16-bit formats differ only in where the exponent ends and the fraction starts. */
enum { FLOAT16_FRACTION_BITS = 10, BFLOAT16_FRACTION_BITS = 7, HALF_SIGN = 0x8000 };

static int half_bias(int fraction_bits) {
  return (1 << (14 - fraction_bits)) - 1;
}

static int half_infinity(int fraction_bits) {
  return HALF_SIGN - (1 << fraction_bits);
}

static uint16_t encode_half(float value, int fraction_bits) {
  int sign = signbit(value) ? HALF_SIGN : 0, infinity = half_infinity(fraction_bits);
  if (isnan(value)) return sign | infinity | 1 << (fraction_bits - 1);
  if (isinf(value)) return sign | infinity;
  int least = 1 - half_bias(fraction_bits);
  int exponent = value == 0 || ilogbf(value) < least ? least : ilogbf(value);
  /* The leading one, and any carry out of rounding, add themselves to the exponent. */
  int bits = ((exponent - least) << fraction_bits) +
             (int)rintf(ldexpf(fabsf(value), fraction_bits - exponent));
  return sign | (bits < infinity ? bits : infinity);
}

static double decode_half(uint16_t bits, int fraction_bits) {
  int magnitude = bits & ~HALF_SIGN, infinity = half_infinity(fraction_bits);
  if (magnitude > infinity) return NAN;
  int steps = magnitude >> fraction_bits ? (magnitude >> fraction_bits) - 1 : 0;
  double value = magnitude == infinity
                     ? INFINITY
                     : ldexp(magnitude - (steps << fraction_bits),
                             steps + 1 - half_bias(fraction_bits) - fraction_bits);
  return bits & HALF_SIGN ? -value : value;
}

bool is_floating(tn_dtype dtype) {
  return dtype == TN_FLOAT32 || dtype == TN_FLOAT64 || dtype == TN_FLOAT16 || dtype == TN_BFLOAT16;
}

struct number from_integer(int64_t value) {
  return (struct number){(double)value, value};
}

struct number from_real(double value) {
  return (struct number){value, value >= -0x1p63 && value < 0x1p63 ? (int64_t)floor(value) : 0};
}

struct number load_element(tn_dtype dtype, const void *data, int64_t index) {
  const uint16_t *halves = data;
  switch (dtype) {
    case TN_FLOAT32: return (struct number){.real = ((const float *)data)[index]};
    case TN_FLOAT64: return (struct number){.real = ((const double *)data)[index]};
    case TN_FLOAT16:
      return (struct number){.real = decode_half(halves[index], FLOAT16_FRACTION_BITS)};
    case TN_BFLOAT16:
      return (struct number){.real = decode_half(halves[index], BFLOAT16_FRACTION_BITS)};
    case TN_INT64: return from_integer(((const int64_t *)data)[index]);
    case TN_INT32: return from_integer(((const int32_t *)data)[index]);
    case TN_INT16: return from_integer(((const int16_t *)data)[index]);
    case TN_INT8: return from_integer(((const int8_t *)data)[index]);
    default: return from_integer(((const uint8_t *)data)[index]);
  }
}

void store_element(tn_dtype dtype, void *data, int64_t index, struct number value) {
  uint16_t *halves = data;
  switch (dtype) {
    case TN_FLOAT32: ((float *)data)[index] = (float)value.real; break;
    case TN_FLOAT64: ((double *)data)[index] = value.real; break;
    case TN_FLOAT16: halves[index] = encode_half((float)value.real, FLOAT16_FRACTION_BITS); break;
    case TN_BFLOAT16: halves[index] = encode_half((float)value.real, BFLOAT16_FRACTION_BITS); break;
    case TN_INT64: ((int64_t *)data)[index] = value.integer; break;
    case TN_INT32: ((uint32_t *)data)[index] = (uint32_t)value.integer; break;
    case TN_INT16: halves[index] = (uint16_t)value.integer; break;
    case TN_BOOL: ((uint8_t *)data)[index] = value.integer != 0; break;
    default: ((uint8_t *)data)[index] = (uint8_t)value.integer;
  }
}

struct number rounded_to(tn_dtype dtype, struct number value) {
  union {
    double widest;
    unsigned char bytes[sizeof(double)];
  } cell;
  store_element(dtype, cell.bytes, 0, value);
  return load_element(dtype, cell.bytes, 0);
}

uint64_t seeded_bits(uint64_t seed, int64_t index) {
  uint64_t z = seed + ((uint64_t)index + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

double seeded_uniform(uint64_t seed, int64_t index) {
  return (double)(int64_t)(seeded_bits(seed, index) >> 11) * 0x1p-53;
}

struct tolerance default_tolerance(tn_dtype dtype) {
  switch (dtype) {
    case TN_FLOAT32: return (struct tolerance){.relative = 1e-4, .absolute = 1e-5};
    case TN_FLOAT64: return (struct tolerance){.relative = 1e-7, .absolute = 1e-7};
    case TN_FLOAT16: return (struct tolerance){.relative = 2e-3, .absolute = 2e-3};
    case TN_BFLOAT16: return (struct tolerance){.relative = 2e-2, .absolute = 2e-2};
    default: return (struct tolerance){0};
  }
}

double allowance(struct tolerance tolerance, double expected) {
  return tolerance.absolute + tolerance.relative * fabs(expected);
}

double real_excess(double actual, double expected, double allowed) {
  if (actual == expected || (isnan(actual) && isnan(expected))) return 0;
  if (!isfinite(actual) || !isfinite(expected)) return INFINITY;
  return fabs(actual - expected) / allowed;
}

static double excess_of(const struct comparison *comparison, struct number actual,
                        struct number expected) {
  if (is_floating(comparison->dtype)) {
    bool zeros = actual.real == 0 && expected.real == 0;
    if (zeros && comparison->signed_zeros && signbit(actual.real) != signbit(expected.real))
      return 2;
    return real_excess(actual.real, expected.real, allowance(comparison->tolerance, expected.real));
  }
  return actual.integer == expected.integer ? 0 : 2 + fabs(actual.real - expected.real);
}

void compare_element(struct comparison *comparison, int64_t index, struct number actual,
                     struct number expected) {
  double excess = excess_of(comparison, actual, expected);
  comparison->count++;
  if (excess <= 1) return;
  if (comparison->wrong++ > 0 && excess <= comparison->worst_excess) return;
  comparison->worst_excess = excess;
  comparison->worst_index = index;
  comparison->worst_actual = actual;
  comparison->worst_expected = expected;
}

struct phrase describe_worst(const struct comparison *comparison, const int64_t *shape,
                             int64_t ndim) {
  int64_t place[TN_MAX_DIMS], index = comparison->worst_index;
  for (int64_t dim = ndim - 1; dim >= 0; index /= shape[dim--]) place[dim] = index % shape[dim];

  char values[128];
  struct number actual = comparison->worst_actual, expected = comparison->worst_expected;
  if (is_floating(comparison->dtype)) {
    int digits = comparison->dtype == TN_FLOAT64 ? 17 : 9;
    double allowed = isfinite(expected.real) ? allowance(comparison->tolerance, expected.real) : 0;
    snprintf(values, sizeof values, "%.*g, expected %.*g within %.3g", digits, actual.real, digits,
             expected.real, allowed);
  } else {
    snprintf(values, sizeof values, "%" PRId64 ", expected %" PRId64, actual.integer,
             expected.integer);
  }
  struct phrase phrase;
  snprintf(phrase.text, sizeof phrase.text,
           "%" PRId64 " of %" PRId64 " elements are wrong; the worst, at %.160s, is %s",
           comparison->wrong, comparison->count, describe_list(place, ndim).text, values);
  return phrase;
}

struct phrase describe_list(const int64_t *items, int64_t count) {
  struct phrase phrase = {"["};
  int length = 1;
  for (int64_t i = 0; i < count && i < TN_MAX_DIMS; i++) {
    length += sprintf(phrase.text + length, "%s%" PRId64, i ? ", " : "", items[i]);
  }
  phrase.text[length] = ']';
  return phrase;
}

int64_t strided_position(int64_t index, const int64_t *shape, const int64_t *strides,
                         int64_t ndim) {
  int64_t position = 0;
  for (int64_t dim = ndim - 1; dim > 0; dim--) {
    position += index % shape[dim] * strides[dim];
    index /= shape[dim];
  }
  return ndim ? position + index * strides[0] : 0;
}
