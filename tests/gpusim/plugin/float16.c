#include "float16.h"

#include <math.h>

enum { SIGN = 0x8000, INFINITE = 0x7c00, NOT_A_NUMBER = 0x7fff, ONE = 0x400 /* the hidden bit */ };

float sim_from_float16(uint16_t bits) {
  int exponent = (bits & INFINITE) / ONE, fraction = bits % ONE;
  float size = exponent == 0   ? fraction * 0x1p-24f
               : exponent < 31 ? (ONE + fraction) * 0x1p-25f * (1 << exponent)
               : fraction      ? NAN
                               : INFINITY;
  return bits & SIGN ? -size : size;
}

uint16_t sim_to_float16(float x) {
  if (isnan(x)) return NOT_A_NUMBER;
  int sign = signbit(x) ? SIGN : 0;
  float size = fabsf(x);
  if (size >= 0x1p16f) return sign | INFINITE;
  /* Count steps of the last place. Rounding up to the next power of two carries by itself. */
  int exponent = size < 0x1p-14f ? 0 : ilogbf(size) + 14;
  return sign | (exponent * ONE + (int)rintf(size * 0x1p24f / (1 << exponent)));
}
