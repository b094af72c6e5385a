#include "data/pin.h"

#include <tenon/data.h>
#include <tenon/stream.h>

#include "runtime/dict.h"
#include "runtime/list.h"
#include "tensor/tensor.h"

static void *pinned(tn_context *cx, void *value, const struct device *device, int depth) {
  if (failed(cx)) return NULL;
  if (depth > TN_MAX_DATA_DEPTH) {
    return fail(cx, TN_ERROR_ARGUMENT, "a batch is nested more than %d deep", TN_MAX_DATA_DEPTH);
  }
  switch (tn_kind_of(value)) {
    case TN_KIND_TENSOR: {
      tn_tensor *tensor = value;
      if (!claim_tensor(cx, tensor, "the batch") || tensor->device != cpu_device(cx)) return tensor;
      return is_host(device) ? tn_pin_memory(cx, tensor)
                             : tn_pin_memory_for(cx, tensor, device->name);
    }
    case TN_KIND_LIST: {
      const tn_list *list = value;
      tn_list *result = list_new(cx, list->count);
      for (int64_t i = 0; i < list->count; i++)
        list_set(result, i, pinned(cx, list->items[i], device, depth + 1));
      return result;
    }
    case TN_KIND_DICT: {
      tn_dict *dict = value, *result = tn_dict_new(cx);
      if (!read_dict(cx, dict, "the batch")) return NULL;
      for (int64_t i = 0; i < dict->entries.count; i++) {
        const struct dict_entry *entry = &dict->entries.at[i];
        dict_set_like(cx, result, entry, pinned(cx, entry->value, device, depth + 1));
      }
      return result;
    }
    default: return value;
  }
}

void *pinned_batch(tn_context *cx, void *batch, const struct device *device) {
  return pinned(cx, batch, device, 0);
}
