#include "runtime/names.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "runtime/arguments.h"

enum { LONGEST_NAME = 255 };

static int compare_names(const void *a, const void *b) {
  return strcmp(a, b);
}

const char *lasting_name(tn_context *cx, const char *name) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static void *names;
  if (!require_pointer(cx, name, "name")) return NULL;
  if (strnlen(name, LONGEST_NAME + 1) > LONGEST_NAME) {
    return fail(cx, TN_ERROR_ARGUMENT, "the name is longer than %d bytes", LONGEST_NAME);
  }
  char *copy = heap_format(cx, "%s", name);
  if (!copy) return NULL;
  pthread_mutex_lock(&lock);
  char **found = (char **)tsearch(copy, &names, compare_names);
  const char *lasting = found ? *found : NULL;
  pthread_mutex_unlock(&lock);
  if (lasting != copy) free(copy);
  return lasting ? lasting : fail(cx, TN_ERROR_MEMORY, "out of host memory for the name");
}
