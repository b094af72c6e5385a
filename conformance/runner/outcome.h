/* What became of one check. */
#ifndef CONFORMANCE_OUTCOME_H
#define CONFORMANCE_OUTCOME_H

#include <tenon/context.h>

#include "runner/program.h"

enum verdict { PASSED, FAILED, SKIPPED, VERDICT_COUNT };

/* It starts as zeros, which is a pass, and crosses from the worker as plain bytes. */
struct outcome {
  enum verdict verdict;
  bool composed;       /* the core stood in for an optional kernel */
  bool spoiled_worker; /* later checks need a new process */
  char message[4096];
};

/* Fails the check, unless it has failed already. It returns false, for the caller to pass on. */
PRINTS(2) bool fail(struct outcome *outcome, const char *format, ...);

/* Skips a check that has not failed, and gives the reason. */
PRINTS(2) void skip(struct outcome *outcome, const char *format, ...);

void skip_as_too_large(struct outcome *outcome, double elements, int64_t max_elements);

/* Adds a line to the message. */
PRINTS(2) void add_detail(struct outcome *outcome, const char *format, ...);

/* Whether the context is free of errors. If not, the check fails with `step` and the message. */
bool succeeded(struct outcome *outcome, tn_context *cx, const char *step);

#endif
