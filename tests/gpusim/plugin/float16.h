/* The conversions that a GPU has instructions for. */
#ifndef GPUSIM_FLOAT16_H
#define GPUSIM_FLOAT16_H

#include <stdint.h>

float sim_from_float16(uint16_t bits);
uint16_t sim_to_float16(float x); /* to nearest, and ties to even */

#endif
