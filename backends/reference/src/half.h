/* float16 and bfloat16, which C11 lacks, to and from float. Both round to nearest even. */
#ifndef REFERENCE_HALF_H
#define REFERENCE_HALF_H

#include <stdint.h>

float float16_to_float(uint16_t bits);
uint16_t float16_from_float(float value);

float bfloat16_to_float(uint16_t bits);
uint16_t bfloat16_from_float(float value);

#endif
