#include "program/outcome.h"

#include <err.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void set_error(tn_context *cx, tn_status code, const char *format, ...) {
  char message[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  tn_error_set(cx, code, message, NULL, NULL);
}

int finish(tn_context *cx) {
  if (fflush(stdout) != 0 || ferror(stdout)) set_error(cx, TN_ERROR_IO, "cannot write the output");
  int status = tn_failed(cx) ? EXIT_FAILURE : EXIT_SUCCESS;
  if (tn_failed(cx)) warnx("%s", tn_error_message(cx));
  tn_context_free(cx);
  return status;
}
