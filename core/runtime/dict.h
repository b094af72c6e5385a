/* Ordered dicts, for library code that walks one that it owns or has claimed. */
#ifndef TENON_RUNTIME_DICT_H
#define TENON_RUNTIME_DICT_H

#include <tenon/containers.h>

#include "runtime/context.h"

struct dict_entry {
  char *key;
  void *value;
};

struct tn_dict {
  struct object object;
  claim claim;
  VECTOR(struct dict_entry) entries;
  int64_t *buckets; /* open addressing: the position of an entry plus one, or 0 */
  int64_t bucket_count;
};

/* The entry under `key`, or NULL. */
struct dict_entry *dict_find(const tn_dict *dict, const char *key);

#endif
