#include "runner/outcome.h"

#include <stdarg.h>
#include <stdio.h>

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

bool succeeded(struct outcome *outcome, tn_context *cx, const char *step) {
  return !tn_failed(cx) || fail(outcome, "%s failed: %s", step, tn_error_message(cx));
}
