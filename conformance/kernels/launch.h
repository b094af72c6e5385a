/* Running one problem on one device, and catching what the kernel does that it should not. */
#ifndef CONFORMANCE_LAUNCH_H
#define CONFORMANCE_LAUNCH_H

#include <jansson.h>

#include "kernels/backend.h"
#include "kernels/problem.h"
#include "runner/outcome.h"

/* The `origin` that every launch is given. */
enum { LAUNCH_ORIGIN = 12345 };

struct launch {
  struct backend *backend;
  const char *kernel;
  json_t *fields; /* the manifest's, which name the operands */
  const struct problem *problem;
  /* Each operand's elements in row-major order. The launch reads those of inputs, and sets those
   * of outputs. */
  void *elements[MOST_OPERANDS];
  int filler;     /* the byte that outputs start with */
  int skew;       /* how many elements the first operand lies past an aligned address */
  tn_fault fault; /* the error word, before and then after */
};

/* Fails if the kernel does, or if it changes any byte but its outputs' elements. */
bool run_launch(struct launch *launch, struct outcome *outcome);

#endif
