/* After the sign bit, float has 8 bits of exponent (biased by 127) and 23 of fraction, bfloat16
 * has 8 and 7, and float16 has 5 (biased by 15) and 10. */
#include "half.h"

#include <math.h>

enum {
  HALF_SIGN = 0x8000,
  BFLOAT16_NAN = 0x7fc0,
  FLOAT16_NAN = 0x7e00,
  FLOAT16_INFINITY = 0x7c00,
  FLOAT16_SMALLEST_NORMAL = 0x0400,
  FLOAT16_DROPPED_BITS = 23 - 10,
  FLOAT16_REBIAS = (127 - 15) << 23,
};

typedef union binary32 {
  float value;
  uint32_t bits;
} binary32;

/* Drops the low `count` bits, rounding to nearest even. A carry out of the fraction raises the
 * exponent, which is just what rounding up must do. */
static uint32_t round_off(uint32_t bits, int count) {
  uint32_t odd = bits >> count & 1;
  return (bits + (1U << (count - 1)) - 1 + odd) >> count;
}

float bfloat16_to_float(uint16_t bits) {
  return (binary32){.bits = (uint32_t)bits << 16}.value;
}

uint16_t bfloat16_from_float(float value) {
  return isnan(value) ? BFLOAT16_NAN : round_off((binary32){.value = value}.bits, 16);
}

static float decode_magnitude(uint32_t bits) {
  if (bits > FLOAT16_INFINITY) return NAN;
  if (bits == FLOAT16_INFINITY) return INFINITY;
  if (bits < FLOAT16_SMALLEST_NORMAL) return bits * 0x1p-24F; /* subnormals count steps of 2^-24 */
  return (binary32){.bits = (bits << FLOAT16_DROPPED_BITS) + FLOAT16_REBIAS}.value;
}

static uint32_t encode_magnitude(float value) {
  if (isnan(value)) return FLOAT16_NAN;
  if (value >= 0x1p16F) return FLOAT16_INFINITY;
  if (value < 0x1p-14F) return (uint32_t)nearbyintf(value * 0x1p24F);
  return round_off((binary32){.value = value}.bits - FLOAT16_REBIAS, FLOAT16_DROPPED_BITS);
}

float float16_to_float(uint16_t bits) {
  float magnitude = decode_magnitude(bits & ~HALF_SIGN);
  return bits & HALF_SIGN ? -magnitude : magnitude;
}

uint16_t float16_from_float(float value) {
  return (signbit(value) ? HALF_SIGN : 0) | encode_magnitude(fabsf(value));
}
