#include "runtime/module_frame.h"

#include <stdio.h>
#include <stdlib.h>

/* The mark is in the text, so that it survives a binding that takes an error and sets it again. */
static const char mark[] = " (in module ";

bool error_names_module(const tn_context *cx) {
  return cx->error.message && strstr(cx->error.message, mark);
}

void name_module_in_error(tn_context *cx, const char *label) {
  char *named = NULL;
  if (!cx->error.message || error_names_module(cx) ||
      asprintf(&named, "%s%s%s)", cx->error.message, mark, label) < 0) {
    return;
  }
  free(cx->error.message);
  cx->error.message = named;
}
