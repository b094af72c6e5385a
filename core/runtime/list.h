/* Building lists. A list is filled once, before anyone else sees it. */
#ifndef TENON_RUNTIME_LIST_H
#define TENON_RUNTIME_LIST_H

#include <tenon/containers.h>

#include "runtime/object.h"

struct tn_list {
  struct object object;
  int64_t count;
  void *items[];
};

/* A list of `count` Nones. */
tn_list *list_new(tn_context *cx, int64_t count);

/* Fills an item with a reference to `item`. It does nothing if the list is NULL. */
void list_set(tn_list *list, int64_t index, void *item);

#endif
