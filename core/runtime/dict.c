#include "runtime/dict.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/arguments.h"

static void dispose_dict(void *object, struct graveyard *dead) {
  tn_dict *dict = object;
  for (int64_t i = 0; i < dict->entries.count; i++) {
    free(dict->entries.at[i].key);
    release_into(dead, dict->entries.at[i].value);
  }
  free(dict->entries.at);
  free(dict->buckets);
  free(dict);
}

static const struct object_class dict_class = {TN_KIND_DICT, dispose_dict};

/* The bucket that holds `key`, or the empty one where it would go. */
static int64_t *bucket_for(const tn_dict *dict, const char *key) {
  uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */
  for (const char *c = key; *c; c++) hash = (hash ^ (unsigned char)*c) * 0x100000001B3;
  for (;; hash++) {
    int64_t *bucket = &dict->buckets[hash & (uint64_t)(dict->bucket_count - 1)];
    if (*bucket == 0 || strcmp(dict->entries.at[*bucket - 1].key, key) == 0) return bucket;
  }
}

struct dict_entry *dict_find(const tn_dict *dict, const char *key) {
  int64_t position = dict->entries.count > 0 ? *bucket_for(dict, key) : 0;
  return position > 0 ? &dict->entries.at[position - 1] : NULL;
}

/* Keeps at least half of the buckets empty. */
static bool make_room(tn_context *cx, tn_dict *dict) {
  if (!RESERVE(cx, &dict->entries, 1)) return false;
  if (dict->bucket_count >= 2 * dict->entries.capacity) return true;
  int64_t *buckets = heap_zeros(cx, 2 * dict->entries.capacity, sizeof *buckets);
  if (!buckets) return false;
  free(dict->buckets);
  dict->buckets = buckets;
  dict->bucket_count = 2 * dict->entries.capacity;
  for (int64_t i = 0; i < dict->entries.count; i++)
    *bucket_for(dict, dict->entries.at[i].key) = i + 1;
  return true;
}

static void set(tn_context *cx, tn_dict *dict, const char *key, void *value) {
  struct dict_entry *entry = dict_find(dict, key);
  if (entry) {
    adopt(cx, entry->value); /* released once the claim is */
    entry->value = tn_retain(value);
    return;
  }
  char *own_key = make_room(cx, dict) ? heap_format(cx, "%s", key) : NULL;
  if (!own_key) return;
  *bucket_for(dict, key) = dict->entries.count + 1;
  struct dict_entry added = {own_key, tn_retain(value)};
  (void)PUSH(cx, &dict->entries, added); /* there is room */
}

static bool read_dict(tn_context *cx, tn_dict *dict) {
  return require_handle(cx, dict, TN_KIND_DICT, "dict") && claim_read(cx, &dict->claim, "the dict");
}

static struct dict_entry *entry_under(tn_context *cx, tn_dict *dict, const char *key) {
  return read_dict(cx, dict) && require_pointer(cx, key, "key") ? dict_find(dict, key) : NULL;
}

static struct dict_entry *entry_at(tn_context *cx, tn_dict *dict, int64_t index) {
  if (!read_dict(cx, dict)) return NULL;
  index = wrap_index(cx, index, dict->entries.count, "index");
  return failed(cx) ? NULL : &dict->entries.at[index];
}

tn_dict *tn_dict_new(tn_context *cx) {
  call_frame frame;
  if (!call_begin(cx, &frame, "dict_new")) return NULL;
  return call_end(cx, &frame, object_new(cx, &dict_class, sizeof(tn_dict)));
}

int64_t tn_dict_size(tn_context *cx, tn_dict *dict) {
  call_frame frame;
  if (!call_begin(cx, &frame, "dict_size")) return 0;
  int64_t count = read_dict(cx, dict) ? dict->entries.count : 0;
  call_end(cx, &frame, NULL);
  return count;
}

bool tn_dict_has(tn_context *cx, tn_dict *dict, const char *key) {
  call_frame frame;
  if (!call_begin(cx, &frame, "dict_has")) return false;
  bool found = entry_under(cx, dict, key) != NULL;
  call_end(cx, &frame, NULL);
  return found;
}

tn_handle *tn_dict_get(tn_context *cx, tn_dict *dict, const char *key) {
  call_frame frame;
  if (!call_begin(cx, &frame, "dict_get")) return NULL;
  struct dict_entry *entry = entry_under(cx, dict, key);
  if (!entry && !failed(cx)) store_error(cx, TN_ERROR_INDEX, "there is no key '%s'", key);
  return call_end(cx, &frame, entry ? hold(cx, entry->value) : NULL);
}

void tn_dict_set(tn_context *cx, tn_dict *dict, const char *key, tn_handle *value) {
  call_frame frame;
  if (!call_begin(cx, &frame, "dict_set")) return;
  if (require_handle(cx, dict, TN_KIND_DICT, "dict") && require_pointer(cx, key, "key") &&
      claim_write(cx, &dict->claim, "the dict")) {
    set(cx, dict, key, value);
  }
  call_end(cx, &frame, NULL);
}

int64_t tn_dict_key_at(tn_context *cx, tn_dict *dict, int64_t index, char *key,
                       int64_t key_capacity) {
  call_frame frame;
  if (!call_begin(cx, &frame, "dict_key_at")) return 0;
  struct dict_entry *entry = entry_at(cx, dict, index);
  int64_t length = entry ? copy_text_out(cx, entry->key, key, key_capacity) : 0;
  call_end(cx, &frame, NULL);
  return length;
}

tn_handle *tn_dict_value_at(tn_context *cx, tn_dict *dict, int64_t index) {
  call_frame frame;
  if (!call_begin(cx, &frame, "dict_value_at")) return NULL;
  struct dict_entry *entry = entry_at(cx, dict, index);
  return call_end(cx, &frame, entry ? hold(cx, entry->value) : NULL);
}
