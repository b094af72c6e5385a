/* The checks of one run. Kernel checks, cases and scenarios all take this one form, so they are
 * listed, filtered, isolated and reported alike. */
#ifndef CONFORMANCE_SUITE_H
#define CONFORMANCE_SUITE_H

#include "runner/options.h"
#include "runner/outcome.h"
#include "runner/target.h"

struct check;

/* A way of running checks. Only checks of one kind share a worker process. */
struct check_kind {
  const char *name;
  void (*run)(const struct check *check, const struct target *target, struct outcome *outcome);
  bool runs_alone; /* each check has a process to itself */
};

struct check {
  const struct check_kind *kind;
  char *id;
  int64_t variant; /* means what the kind likes */

  /* Cases only. */
  char *op;
  char *text;
  char *file;
  int64_t line;
  char *complaint; /* why the line is no case */
};

struct suite {
  const struct options *options;
  struct check *checks;
  size_t count, capacity;
};

/* Appends a check. The suite takes over its strings. */
void suite_add(struct suite *suite, struct check check);

/* Whether the check is one that the options ask for. */
bool suite_wants(const struct suite *suite, const char *id);

void suite_free(struct suite *suite);

#endif
