/* Comparing a tensor with what a case expects of it. */
#ifndef CONFORMANCE_EXPECTATION_H
#define CONFORMANCE_EXPECTATION_H

#include "runner/cases/trial.h"

/* `actual` may be NULL, which matches `null`. `name` is what messages call the tensor. */
bool meets_expectation(struct trial *trial, const char *name, tn_tensor *actual, json_t *expected);

#endif
