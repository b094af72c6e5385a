/* Functions of two numbers. Reductions, scans and scatters combine elements with them too. */
#ifndef REFERENCE_BINARY_H
#define REFERENCE_BINARY_H

#include "lane.h"

/* A function is NULL where the kernel takes no dtype of its sort. */
typedef struct operation {
  double (*real)(double, double);
  int64_t (*integer)(int64_t, int64_t);
  bool divides; /* the second integer must not be 0 */
} operation;

extern const operation addition, multiplication, maximum, minimum;

static inline number combine(const operation *op, tn_dtype dtype, number a, number b) {
  if (is_floating(dtype)) return (number){.real = op->real(a.real, b.real)};
  return (number){.integer = op->integer(a.integer, b.integer)};
}

#endif
