/* Strings and bytes, which differ only in their kind. Each is filled before anyone else sees it. */
#ifndef TENON_RUNTIME_BYTES_H
#define TENON_RUNTIME_BYTES_H

#include <tenon/containers.h>

#include "runtime/object.h"

struct bytes {
  struct object object;
  int64_t count;
  _Alignas(max_align_t) char data[]; /* `count` bytes, and then a zero */
};

/* A TN_KIND_STRING or TN_KIND_BYTES that holds a copy of `data`, or zeros for NULL. */
struct bytes *bytes_new(tn_context *cx, tn_kind kind, const void *data, int64_t count);

static inline const char *text_of_string(const void *string) {
  return ((const struct bytes *)string)->data;
}

#endif
