#include "runner/outcome.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool fail(struct outcome *outcome, const char *format, ...) {
  if (outcome->verdict == FAILED) return false;
  outcome->verdict = FAILED;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(outcome->message, sizeof outcome->message, format, arguments);
  va_end(arguments);
  return false;
}

void skip(struct outcome *outcome, const char *format, ...) {
  if (outcome->verdict != PASSED) return;
  outcome->verdict = SKIPPED;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(outcome->message, sizeof outcome->message, format, arguments);
  va_end(arguments);
}

void skip_as_too_large(struct outcome *outcome, double elements, int64_t max_elements) {
  skip(outcome, "too large: it has a tensor of %.0f elements, and --max-elements is %" PRId64,
       elements, max_elements);
}

void add_detail(struct outcome *outcome, const char *format, ...) {
  size_t length = strlen(outcome->message);
  if (length + 1 == sizeof outcome->message) return;
  outcome->message[length++] = '\n';
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(outcome->message + length, sizeof outcome->message - length, format, arguments);
  va_end(arguments);
}

bool succeeded(struct outcome *outcome, tn_context *cx, const char *step) {
  return !tn_failed(cx) || fail(outcome, "%s failed: %s", step, tn_error_message(cx));
}
