#include "runner/suite.h"

#include <stdlib.h>

void suite_add(struct suite *suite, struct check check) {
  if (suite->count == suite->capacity) {
    suite->capacity = 2 * suite->capacity + 64;
    suite->checks = reallocate(suite->checks, suite->capacity, sizeof check);
  }
  suite->checks[suite->count++] = check;
}

bool suite_wants(const struct suite *suite, const char *id) {
  return options_select(suite->options, id);
}

void suite_free(struct suite *suite) {
  for (size_t i = 0; i < suite->count; i++) {
    free(suite->checks[i].id);
    free(suite->checks[i].op);
    free(suite->checks[i].text);
    free(suite->checks[i].file);
    free(suite->checks[i].complaint);
  }
  free(suite->checks);
}
