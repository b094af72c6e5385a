/* A dict used as a set of handles, told apart by identity. */
#ifndef TENON_RUNTIME_HANDLE_SET_H
#define TENON_RUNTIME_HANDLE_SET_H

#include <stdio.h>

#include "runtime/dict.h"
#include "runtime/error.h"

/* Adds a handle to the set, and says whether it is new there; false after an error. */
static inline bool first_sight(tn_context *cx, tn_dict *seen, void *handle) {
  char key[24];
  snprintf(key, sizeof key, "%p", handle);
  if (failed(cx) || dict_find(seen, key)) return false;
  tn_dict_set(cx, seen, key, handle);
  return !failed(cx);
}

#endif
