/* What a run tells people: each failure and skip as it happens, and then a summary. */
#ifndef CONFORMANCE_REPORT_H
#define CONFORMANCE_REPORT_H

#include "runner/suite.h"

struct result {
  const struct check *check;
  enum verdict verdict;
  bool composed;
  double seconds;
  char *message; /* valid UTF-8 */
};

struct report {
  const struct target *target;
  struct result *results;
  size_t count;
  size_t totals[VERDICT_COUNT];
};

/* Prints the heading. The report has room for `capacity` results. */
struct report report_begin(const struct target *target, size_t capacity);

void report_add(struct report *report, const struct check *check, const struct outcome *outcome,
                double seconds);

/* Prints how the ops ran, and last the totals. */
void report_summarize(const struct report *report);

void report_free(struct report *report);

/* A copy of the text with `?` for each byte that is not part of a UTF-8 character. */
char *valid_text(const char *text);

#endif
