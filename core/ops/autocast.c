#include "ops/autocast.h"

#include <stdlib.h>

#include "autograd/collector.h"
#include "ops/op.h"
#include "runtime/dict.h"

static bool is_eligible(const tn_tensor *tensor) {
  return tensor && !is_scalar(tensor) && is_floating(tensor->dtype) && tensor->dtype != TN_FLOAT64;
}

tn_dtype autocast_dtype(const tn_context *cx, tn_cast_rule on_cpu, tn_cast_rule on_gpu,
                        tensor_list tensors, tensor_list more) {
  tn_dtype half = cx->modes.autocast.dtype;
  bool on_host = true, all_half = true;
  for (int64_t i = 0; i < tensors.count + more.count; i++) {
    const tn_tensor *tensor = i < tensors.count ? tensors.at[i] : more.at[i - tensors.count];
    if (!is_eligible(tensor)) continue;
    on_host = on_host && is_host(tensor->device);
    all_half = all_half && tensor->dtype == half;
  }
  switch (on_host ? on_cpu : on_gpu) {
    case TN_CAST_HALF: return half;
    case TN_CAST_FLOAT: return TN_FLOAT32;
    case TN_CAST_WIDEST: return all_half ? half : TN_FLOAT32;
    default: return TN_DTYPE_DEFAULT;
  }
}

/* All that a weight's conversion depends on. Two are compared as bytes. */
struct origin {
  uint64_t storage_id, version, history;
  int64_t dtype, recording, inference;
};

/* A weight's conversion, in the context's dict under the weight's address. */
struct cast {
  struct object object;
  tn_tensor *weight, *converted;
  struct origin origin;
  uint64_t converted_version; /* an op may have returned a view of it, which was then written */
};

static void dispose_cast(void *object, struct graveyard *dead) {
  struct cast *cast = object;
  release_into(dead, cast->weight);
  release_into(dead, cast->converted);
  free(cast);
}

static const struct object_class cast_class = {TN_KIND_NONE, dispose_cast};

/* Inputs that require a gradient look like weights, and would otherwise pile up. */
static void drop_unused_casts(tn_context *cx) {
  tn_dict *kept = tn_dict_new(cx);
  for (int64_t i = 0; cx->casts && i < cx->casts->entries.count; i++) {
    const struct dict_entry *entry = &cx->casts->entries.at[i];
    const struct cast *cast = entry->value;
    if (reference_count(cast->weight) > 1) dict_set_like(cx, kept, entry, entry->value);
  }
  if (kept) REPLACE(&cx->casts, kept);
}

static tn_tensor *converted(tn_context *cx, tn_tensor *tensor, tn_dtype dtype) {
  return tn_to(cx, tensor, NULL, dtype, false, false, TN_PRESERVE_FORMAT);
}

static tn_tensor *converted_once(tn_context *cx, tn_tensor *weight, tn_dtype dtype) {
  struct origin origin = {weight->storage->id, weight->storage->version, weight->history, dtype,
                          recording(cx),       cx->modes.inference};
  int64_t key = (int64_t)(intptr_t)weight, count = cx->casts ? cx->casts->entries.count : 0;
  const struct dict_entry *entry = count > 0 ? dict_find_int(cx->casts, key) : NULL;
  struct cast *cast = entry ? entry->value : NULL;
  if (cast && memcmp(&cast->origin, &origin, sizeof origin) == 0 &&
      !cast->converted->storage->exposed &&
      cast->converted->storage->version == cast->converted_version) {
    return hold(cx, cast->converted);
  }
  if (!cast && (count & (count - 1)) == 0) drop_unused_casts(cx); /* at 0 and each power of two */
  tn_tensor *result = converted(cx, weight, dtype);
  cast = object_new(cx, &cast_class, sizeof *cast);
  if (!cast) return NULL;
  cast->weight = tn_retain(weight);
  cast->converted = tn_retain(result);
  cast->origin = origin;
  cast->converted_version = result->storage->version;
  tn_dict_set_int(cx, cx->casts, key, cast);
  return result;
}

tn_tensor *autocast(tn_context *cx, tn_tensor *tensor, tn_dtype dtype) {
  if (dtype == TN_DTYPE_DEFAULT || !is_eligible(tensor) || tensor->dtype == dtype) return tensor;
  bool is_weight = !tensor->base && tensor->edge.node && is_collector(tensor->edge.node);
  bool keeps = cx->modes.autocast.cache_enabled && is_weight && !tensor->storage->exposed;
  return keeps ? converted_once(cx, tensor, dtype) : converted(cx, tensor, dtype);
}

tn_tensor *const *autocast_each(tn_context *cx, tensor_list tensors, tn_dtype dtype) {
  if (tensors.count <= 0) return tensors.at;
  tn_tensor **each = call_allocate(cx, tensors.count, sizeof(tn_tensor *));
  for (int64_t i = 0; each && i < tensors.count; i++) each[i] = autocast(cx, tensors.at[i], dtype);
  return each;
}
