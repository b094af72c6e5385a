/* Turning examples into a batch. */
#include <tenon/data.h>
#include <tenon/ops.h>

#include "runtime/dict.h"
#include "runtime/list.h"
#include "tensor/tensor.h"

/* Each function takes what lies at one place in every example. They are of one kind. */
static void *collate(tn_context *cx, const tn_list *column, int depth);

static void *collate_tensors(tn_context *cx, const tn_list *column) {
  tn_tensor *const *tensors = (tn_tensor *const *)column->items;
  for (int64_t i = 0; i < column->count; i++) {
    if (!claim_tensor(cx, tensors[i], "an example")) return NULL;
    if (same_ints(shape_of(tensors[i]), shape_of(tensors[0]))) continue;
    return fail(cx, TN_ERROR_SHAPE,
                "tensors must be of equal size to be stacked, but the batch's first has shape %s "
                "and its item %" PRId64
                " has %s; pad them in a collate function, with pad_sequence",
                SHAPE_TEXT(tensors[0]), i, SHAPE_TEXT(tensors[i]));
  }
  return tn_stack(cx, tensors, column->count, 0);
}

static void *collate_scalars(tn_context *cx, const tn_list *column) {
  tn_tensor *const *scalars = (tn_tensor *const *)column->items;
  tn_dtype dtype = TN_BOOL;
  for (int64_t i = 0; i < column->count; i++) {
    if (dtype != TN_FLOAT64 && scalars[i]->dtype != TN_BOOL) dtype = scalars[i]->dtype;
  }
  size_t item_bytes = (size_t)tn_dtype_size(dtype);
  char *data = call_allocate(cx, column->count, item_bytes);
  for (int64_t i = 0; data && i < column->count; i++) {
    element value = convert_element(scalars[i]->number, scalars[i]->dtype, dtype);
    memcpy(data + (size_t)i * item_bytes, &value, item_bytes);
  }
  return tn_from_data(cx, data, dtype, &column->count, 1, "cpu");
}

static void *unequal_lengths(tn_context *cx, tn_kind kind, int64_t first, int64_t index,
                             int64_t other) {
  return fail(cx, TN_ERROR_SHAPE,
              "%s must be of equal size in each example, but the batch's first has %" PRId64
              " items and its item %" PRId64 " has %" PRId64,
              kind_phrase(kind), first, index, other);
}

static void *collate_lists(tn_context *cx, const tn_list *column, int depth) {
  tn_list *const *lists = (tn_list *const *)column->items;
  int64_t width = lists[0]->count;
  for (int64_t i = 0; i < column->count; i++) {
    if (lists[i]->count != width)
      return unequal_lengths(cx, TN_KIND_LIST, width, i, lists[i]->count);
  }
  tn_list *batch = list_new(cx, width);
  for (int64_t place = 0; place < width && !failed(cx); place++) {
    tn_list *inner = list_new(cx, column->count);
    for (int64_t i = 0; i < column->count; i++) list_set(inner, i, lists[i]->items[place]);
    list_set(batch, place, collate(cx, inner, depth + 1));
  }
  return batch;
}

static void *collate_dicts(tn_context *cx, const tn_list *column, int depth) {
  tn_dict *const *dicts = (tn_dict *const *)column->items;
  for (int64_t i = 0; i < column->count; i++) {
    if (!read_dict(cx, dicts[i], "an example")) return NULL;
    if (dicts[i]->entries.count != dicts[0]->entries.count)
      return unequal_lengths(cx, TN_KIND_DICT, dicts[0]->entries.count, i, dicts[i]->entries.count);
  }
  tn_dict *batch = tn_dict_new(cx);
  for (int64_t place = 0; place < dicts[0]->entries.count && !failed(cx); place++) {
    const struct dict_entry *first = &dicts[0]->entries.at[place];
    tn_list *inner = list_new(cx, column->count);
    for (int64_t i = 0; i < column->count; i++) {
      const struct dict_entry *entry = dict_find_like(dicts[i], first);
      if (!entry) {
        return fail(cx, TN_ERROR_ARGUMENT, "the batch's item %" PRId64 " lacks the key '%s'", i,
                    first->key);
      }
      list_set(inner, i, entry->value);
    }
    dict_set_like(cx, batch, first, collate(cx, inner, depth + 1));
  }
  return batch;
}

static void *collate(tn_context *cx, const tn_list *column, int depth) {
  if (failed(cx)) return NULL;
  if (depth > TN_MAX_DATA_DEPTH) {
    return fail(cx, TN_ERROR_ARGUMENT, "an example is nested more than %d deep", TN_MAX_DATA_DEPTH);
  }
  tn_kind kind = tn_kind_of(column->items[0]);
  for (int64_t i = 1; i < column->count; i++) {
    if (tn_kind_of(column->items[i]) == kind) continue;
    return fail(cx, TN_ERROR_ARGUMENT,
                "the batch's first example has %s where its item %" PRId64 " has %s",
                kind_phrase(kind), i, kind_phrase(tn_kind_of(column->items[i])));
  }
  switch (kind) {
    case TN_KIND_TENSOR: return collate_tensors(cx, column);
    case TN_KIND_SCALAR: return collate_scalars(cx, column);
    case TN_KIND_LIST: return collate_lists(cx, column, depth);
    case TN_KIND_DICT: return collate_dicts(cx, column, depth);
    case TN_KIND_STRING:
    case TN_KIND_BYTES: return (void *)column;
    default:
      return fail(cx, TN_ERROR_ARGUMENT, "an example holds %s, which needs a collate function",
                  kind_phrase(kind));
  }
}

tn_handle *tn_default_collate(tn_context *cx, tn_list *examples) {
  call_frame frame;
  if (!call_begin(cx, &frame, "default_collate")) return NULL;
  bool valid = require_handle(cx, examples, TN_KIND_LIST, "examples") &&
               require_at_least(cx, examples->count, 1, "the number of examples");
  return call_end(cx, &frame, valid ? collate(cx, examples, 0) : NULL);
}
