/* PyTorch's storages, tensors and parameters in a pickle. */
#include <stdio.h>

#include "io/torch/rebuild.h"

enum { LONGEST_STORAGE_KEY = 256 };

static tn_dtype dtype_of(struct rebuilder *rebuilder, const struct global *global) {
  for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_BOOL; dtype++) {
    if (strcmp(tn_dtype_name(dtype), global->dtype) == 0) return dtype;
  }
  store_error(rebuilder->cx, TN_ERROR_DTYPE, "%s holds the dtype %s, which Tenon lacks",
              rebuilder->source->name, global->dtype);
  return TN_DTYPE_DEFAULT;
}

static struct stored_storage *storage_under(struct rebuilder *rebuilder, struct byte_span key,
                                            tn_dtype dtype) {
  char record[LONGEST_STORAGE_KEY + 8];
  snprintf(record, sizeof record, "data/%.*s", (int)key.count, key.at);
  const struct dict_entry *known = dict_find(rebuilder->storages, record);
  if (known) return known->value;
  int64_t swap_width = rebuilder->is_big_endian ? tn_dtype_size(dtype) : 1;
  struct stored_storage *storage =
      archive_storage(rebuilder->cx, rebuilder->archive, record, swap_width);
  tn_dict_set(rebuilder->cx, rebuilder->storages, record, storage);
  return storage;
}

/* The id is ("storage", its class, its key, the device that it was on, its number of elements). The
 * result is a vector of those elements. */
void *rebuild_storage(struct rebuilder *rebuilder, const struct pickled *id) {
  const struct pickled *type = item_of(id, 1), *key = item_of(id, 2), *count = item_of(id, 4);
  if (!is_word(item_of(id, 0), "storage") || !has_role(type, PICKLED_GLOBAL, ROLE_STORAGE) ||
      !has_kind(key, PICKLED_TEXT) || key->bytes.count > LONGEST_STORAGE_KEY ||
      !has_kind(count, PICKLED_INT)) {
    return malformed(rebuilder, "storage");
  }
  tn_dtype dtype = dtype_of(rebuilder, type->global);
  struct stored_storage *storage = dtype ? storage_under(rebuilder, key->bytes, dtype) : NULL;
  return stored_tensor_new(rebuilder->cx, storage, dtype, INTS(count->integer), NULL, 0, false);
}

static tn_stored_tensor *tensor_argument(struct rebuilder *rebuilder, struct pickled *argument) {
  void *tensor = argument ? rebuild(rebuilder, argument) : NULL;
  return tn_kind_of(tensor) == TN_KIND_STORED_TENSOR ? tensor : malformed(rebuilder, "tensor");
}

static bool is_true(const struct pickled *value) {
  return has_kind(value, PICKLED_BOOL) && value->integer;
}

/* (storage, offset, shape, strides, requires_grad, hooks, [dtype,] flags), or the first four. */
static void *rebuild_view(struct rebuilder *rebuilder, const struct pickled *arguments,
                          bool has_dtype) {
  const struct pickled *offset = item_of(arguments, 1), *type = item_of(arguments, 6);
  const struct pickled *flags = item_of(arguments, has_dtype ? 7 : 6);
  dim_array shape, strides;
  if (!has_kind(offset, PICKLED_INT) || !read_integers(item_of(arguments, 2), &shape) ||
      !read_integers(item_of(arguments, 3), &strides) || shape.count != strides.count ||
      (has_dtype && !has_role(type, PICKLED_GLOBAL, ROLE_DTYPE))) {
    return malformed(rebuilder, "tensor");
  }
  const tn_stored_tensor *whole = tensor_argument(rebuilder, item_of(arguments, 0));
  if (!whole) return NULL;
  if (flags && flags->items.count > 0) {
    return fail(rebuilder->cx, TN_ERROR_UNSUPPORTED,
                "%s has a lazily negated tensor; call resolve_neg() before saving it",
                rebuilder->source->name);
  }
  tn_dtype dtype = has_dtype ? dtype_of(rebuilder, type->global) : whole->dtype;
  return stored_tensor_new(rebuilder->cx, whole->storage, dtype, LIST(shape), strides.at,
                           offset->integer, is_true(item_of(arguments, 4)));
}

/* (tensor, requires_grad, ...) */
static void *rebuild_parameter(struct rebuilder *rebuilder, const struct pickled *arguments) {
  const tn_stored_tensor *data = tensor_argument(rebuilder, item_of(arguments, 0));
  if (!data) return NULL;
  return stored_tensor_new(rebuilder->cx, data->storage, data->dtype, data->shape, data->strides.at,
                           data->offset, is_true(item_of(arguments, 1)));
}

void *rebuild_tensor(struct rebuilder *rebuilder, enum role role, const struct pickled *arguments) {
  if (role == ROLE_PARAMETER) return rebuild_parameter(rebuilder, arguments);
  if (role == ROLE_TENSOR_WITH_ATTRIBUTES) { /* (function, class, its arguments, attributes) */
    const struct pickled *function = item_of(arguments, 0);
    if (!has_kind(function, PICKLED_GLOBAL)) return malformed(rebuilder, "tensor");
    role = function->global->role;
    arguments = item_of(arguments, 2);
  }
  if (role != ROLE_TENSOR && role != ROLE_TENSOR_WITH_DTYPE) return malformed(rebuilder, "tensor");
  return rebuild_view(rebuilder, arguments, role == ROLE_TENSOR_WITH_DTYPE);
}
