#include "io/load.h"

#include <stdlib.h>
#include <tenon/autograd.h>

#include "io/file.h"
#include "io/window.h"

/* A window starts at a multiple of this, so that elements lie as they did in the whole storage. */
enum { WINDOW_ALIGNMENT = 64 };

struct loading {
  struct device *device; /* NULL if the storages are only checked */
  VECTOR(struct window) windows;
  tn_dict *window_numbers; /* by window_key */
  tn_dict *tensors;        /* by the stored tensor's address, so that one handle stays one */
};

/* Bools are made 0 or 1, which tensors of other dtypes on the same storage must not see. */
static int64_t window_key(const tn_stored_tensor *stored) {
  return (intptr_t)stored->storage + (stored->dtype == TN_BOOL);
}

static struct window *window_of(const struct loading *loading, const tn_stored_tensor *stored) {
  struct dict_entry *entry = dict_find_int(loading->window_numbers, window_key(stored));
  return entry ? &loading->windows.at[scalar_i64(entry->value)] : NULL;
}

static struct window *add_window(tn_context *cx, struct loading *loading,
                                 const tn_stored_tensor *stored, const struct tree_path *path) {
  struct window window = {stored->storage, .holds_bools = stored->dtype == TN_BOOL,
                          .place = format_path(path)};
  if (!loading->device) window.end = stored->storage->bytes;
  tn_dict_set_int(cx, loading->window_numbers, window_key(stored),
                  tn_scalar_i64(cx, loading->windows.count));
  if (failed(cx) || !PUSH(cx, &loading->windows, window)) return NULL;
  return &loading->windows.at[loading->windows.count - 1];
}

static void widen(struct window *window, const tn_stored_tensor *stored) {
  if (product(stored->shape) == 0) return;
  int64_t size = tn_dtype_size(stored->dtype);
  int64_t start = stored->offset * size / WINDOW_ALIGNMENT * WINDOW_ALIGNMENT;
  int64_t end = (stored->offset + span_of(stored->shape, stored->strides.at)) * size;
  if (window->end == 0 || start < window->start) window->start = start;
  if (end > window->end) window->end = end;
}

static void *plan_leaf(tn_context *cx, void *leaf, const struct tree_path *path, void *user) {
  if (kind_of(leaf) != TN_KIND_STORED_TENSOR) return NULL;
  struct loading *loading = user;
  const tn_stored_tensor *stored = leaf;
  if (loading->device && !has_dtype(loading->device, stored->dtype)) {
    return fail(cx, TN_ERROR_UNSUPPORTED, "%s is %s, which %s lacks; load onto cpu and convert it",
                PATH_TEXT(path), tn_dtype_name(stored->dtype), loading->device->name);
  }
  struct window *window = window_of(loading, stored);
  if (!window) window = add_window(cx, loading, stored, path);
  if (window) widen(window, stored);
  return NULL;
}

static void read_windows(tn_context *cx, struct loading *loading, void *tree) {
  loading->window_numbers = tn_dict_new(cx);
  visit_leaves(cx, tree, plan_leaf, loading);
  for (int64_t i = 0; i < loading->windows.count && loading->device && !failed(cx); i++) {
    struct window *window = &loading->windows.at[i];
    window->memory = storage_new(cx, loading->device, window->end - window->start);
    name_place_in_error(cx, window->place.text);
  }
  fill_windows(cx, loading->windows.at, loading->windows.count);
}

static void *load_leaf(tn_context *cx, void *leaf, const struct tree_path *path, void *user) {
  (void)path;
  if (kind_of(leaf) != TN_KIND_STORED_TENSOR) return leaf;
  struct loading *loading = user;
  const tn_stored_tensor *stored = leaf;
  struct dict_entry *known = dict_find_int(loading->tensors, (intptr_t)stored);
  if (known) return known->value;

  const struct window *window = window_of(loading, stored);
  int64_t skipped = product(stored->shape) == 0 ? 0 : window->start / tn_dtype_size(stored->dtype);
  tn_tensor *tensor = tensor_on_storage(cx, window->memory, stored->dtype, stored->shape,
                                        stored->strides.at, stored->offset - skipped);
  if (stored->requires_grad) tn_requires_grad_(cx, tensor, true);
  tn_dict_set_int(cx, loading->tensors, (intptr_t)stored, tensor);
  return tensor;
}

void *load_stored(tn_context *cx, void *tree, struct device *device) {
  struct loading loading = {device, .tensors = tn_dict_new(cx)};
  read_windows(cx, &loading, tree);
  void *loaded = map_leaves(cx, tree, NULL, load_leaf, &loading);
  free(loading.windows.at);
  return loaded;
}

tn_handle *tn_load_stored(tn_context *cx, tn_handle *tree, const char *map_location) {
  call_frame frame;
  if (!call_begin(cx, &frame, "load_stored")) return NULL;
  return call_end(cx, &frame, load_stored(cx, tree, find_device(cx, map_location)));
}

void tn_verify_stored(tn_context *cx, tn_handle *tree) {
  call_frame frame;
  if (!call_begin(cx, &frame, "verify_stored")) return;
  struct loading loading = {0};
  read_windows(cx, &loading, tree);
  free(loading.windows.at);
  call_end(cx, &frame, NULL);
}

static void *load(tn_context *cx, struct source *source, const char *map_location) {
  tn_file *file = file_from_source(cx, source);
  return file ? load_stored(cx, file->contents.tree, find_device(cx, map_location)) : NULL;
}

tn_handle *tn_load(tn_context *cx, const char *path, const char *map_location) {
  call_frame frame;
  if (!call_begin(cx, &frame, "load")) return NULL;
  return call_end(cx, &frame, load(cx, source_from_path(cx, path), map_location));
}

tn_handle *tn_load_from_memory(tn_context *cx, const uint8_t *data, int64_t data_count,
                               const char *map_location) {
  call_frame frame;
  if (!call_begin(cx, &frame, "load_from_memory")) return NULL;
  struct source *source = source_from_memory(cx, data, data_count, NULL);
  return call_end(cx, &frame, load(cx, source, map_location));
}
