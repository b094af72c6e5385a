#include "description.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct totals {
  tn_dict *storage_numbers; /* by storage id */
  int64_t tensors, bytes;
};

static void *allocate_or_exit(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory) errx(EXIT_FAILURE, "out of memory");
  return memory;
}

/* JSON holds only UTF-8. In other text, each byte past ASCII is spelled out, as in `\xff`. */
static json_t *describe_text(const char *text) {
  json_t *string = json_string(text);
  if (string) return string;
  char *spelled = allocate_or_exit(4 * strlen(text) + 1), *end = spelled;
  *end = '\0';
  for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
    end += *byte < 0x80 ? sprintf(end, "%c", *byte) : sprintf(end, "\\x%02x", *byte);
  }
  string = json_string(spelled);
  free(spelled);
  return string;
}

static json_t *describe_string(tn_context *cx, tn_string *string) {
  int64_t capacity = tn_string_text(cx, string, NULL, 0) + 1;
  char *text = memset(allocate_or_exit((size_t)capacity), 0, 1);
  tn_string_text(cx, string, text, capacity);
  json_t *described = describe_text(text);
  free(text);
  return described;
}

static json_t *describe_key(tn_context *cx, tn_dict *dict, int64_t index) {
  int64_t number = 0;
  if (tn_dict_int_key_at(cx, dict, index, &number)) return json_integer(number);
  int64_t capacity = tn_dict_key_at(cx, dict, index, NULL, 0) + 1;
  char *text = memset(allocate_or_exit((size_t)capacity), 0, 1);
  tn_dict_key_at(cx, dict, index, text, capacity);
  json_t *described = describe_text(text);
  free(text);
  return described;
}

static json_t *typed(const char *type, const char *field, json_t *content) {
  return json_pack("{ss so}", "type", type, field, content);
}

static json_t *describe_scalar(tn_context *cx, tn_tensor *scalar) {
  tn_dtype dtype = tn_dtype_of(cx, scalar);
  if (dtype == TN_BOOL) return typed("bool", "value", json_boolean(tn_item_i64(cx, scalar)));
  if (dtype == TN_INT64) return typed("int", "value", json_integer(tn_item_i64(cx, scalar)));
  double real = tn_item_f64(cx, scalar);
  if (isfinite(real)) return typed("float", "value", json_real(real));
  return typed("float", "value", json_string(isnan(real) ? "nan" : real > 0 ? "inf" : "-inf"));
}

/* Storages are numbered in the order of their first use. */
static int64_t storage_number(tn_context *cx, tn_stored_tensor *stored, struct totals *totals) {
  int64_t id = tn_stored_storage_id(cx, stored);
  if (!tn_dict_has_int(cx, totals->storage_numbers, id)) {
    tn_dict_set_int(cx, totals->storage_numbers, id,
                    tn_scalar_i64(cx, tn_dict_size(cx, totals->storage_numbers)));
    totals->bytes += tn_stored_storage_bytes(cx, stored);
  }
  return tn_item_i64(cx, tn_dict_get_int(cx, totals->storage_numbers, id));
}

static json_t *describe_tensor(tn_context *cx, tn_stored_tensor *stored, struct totals *totals) {
  tn_dtype dtype = tn_stored_dtype(cx, stored);
  int64_t extents[TN_MAX_DIMS], ndim = tn_stored_shape(cx, stored, extents, TN_MAX_DIMS);
  json_int_t bytes = tn_dtype_size(dtype);
  json_t *shape = json_array();
  for (int64_t d = 0; d < ndim; d++) {
    json_array_append_new(shape, json_integer(extents[d]));
    bytes *= extents[d];
  }
  totals->tensors++;
  return json_pack("{ss ss so sI sI sb}", "type", "tensor", "dtype", tn_dtype_name(dtype), "shape",
                   shape, "bytes", bytes, "storage", (json_int_t)storage_number(cx, stored, totals),
                   "requires_grad", tn_stored_requires_grad(cx, stored));
}

static json_t *describe(tn_context *cx, tn_handle *value, struct totals *totals);

static json_t *describe_list(tn_context *cx, tn_list *list, struct totals *totals) {
  json_t *items = json_array();
  for (int64_t i = 0; i < tn_list_size(cx, list); i++) {
    json_array_append_new(items, describe(cx, tn_list_get(cx, list, i), totals));
  }
  return typed("list", "items", items);
}

static json_t *describe_dict(tn_context *cx, tn_dict *dict, struct totals *totals) {
  json_t *entries = json_array();
  for (int64_t i = 0; i < tn_dict_size(cx, dict); i++) {
    json_t *value = describe(cx, tn_dict_value_at(cx, dict, i), totals);
    json_array_append_new(entries,
                          json_pack("{so so}", "key", describe_key(cx, dict, i), "value", value));
  }
  return typed("dict", "entries", entries);
}

static json_t *describe(tn_context *cx, tn_handle *value, struct totals *totals) {
  switch (tn_kind_of(value)) {
    case TN_KIND_DICT: return describe_dict(cx, value, totals);
    case TN_KIND_LIST: return describe_list(cx, value, totals);
    case TN_KIND_STORED_TENSOR: return describe_tensor(cx, value, totals);
    case TN_KIND_SCALAR: return describe_scalar(cx, value);
    case TN_KIND_STRING: return typed("string", "value", describe_string(cx, value));
    case TN_KIND_BYTES: return typed("bytes", "bytes", json_integer(tn_bytes_size(cx, value)));
    default: return json_pack("{ss}", "type", "none");
  }
}

static json_t *describe_metadata(tn_context *cx, tn_dict *metadata) {
  json_t *described = json_object();
  for (int64_t i = 0; i < tn_dict_size(cx, metadata); i++) {
    json_t *key = describe_key(cx, metadata, i);
    json_object_set_new(described, json_string_value(key),
                        describe_string(cx, tn_dict_value_at(cx, metadata, i)));
    json_decref(key);
  }
  return described;
}

json_t *describe_file(tn_context *cx, tn_file *file) {
  json_set_alloc_funcs(allocate_or_exit, free);
  struct totals totals = {tn_dict_new(cx), 0, 0};
  json_t *tree = describe(cx, tn_file_tree(cx, file), &totals);
  return json_pack("{ss sI sI sI so so}", "format",
                   tn_file_format_name(tn_file_format_of(cx, file)), "version",
                   (json_int_t)tn_file_version(cx, file), "tensors", (json_int_t)totals.tensors,
                   "bytes", (json_int_t)totals.bytes, "metadata",
                   describe_metadata(cx, tn_file_metadata(cx, file)), "tree", tree);
}
