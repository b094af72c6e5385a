/* Copying `cpu` tensors into pinned memory. */
#include <tenon/stream.h>

#include "ops/op.h"
#include "runtime/registry.h"

static tn_tensor *pinned(tn_context *cx, tn_tensor *tensor, const struct device *device) {
  if (!read_tensor(cx, tensor, "tensor")) return NULL;
  if (tensor->device != cpu_device(cx)) {
    return fail(cx, TN_ERROR_DEVICE, "only a cpu tensor can be pinned, but this one is on %s",
                tensor->device->name);
  }
  if (!device || !device->stream || pinned_for(tensor->storage) == device->plugin) return tensor;
  dim_array strides = strides_like(tensor);
  tn_tensor *copy = tensor_new_pinned(cx, device->plugin, tensor, tensor->dtype, LIST(strides));
  return record(cx, tensor_copy(cx, copy, tensor),
                &(derivative){identity_backward, TENSORS(tensor)});
}

tn_tensor *tn_pin_memory(tn_context *cx, tn_tensor *tensor) {
  call_frame frame;
  if (!call_begin(cx, &frame, "pin_memory")) return NULL;
  const struct device *device = cx->modes.default_device;
  return call_end(cx, &frame,
                  pinned(cx, tensor, device && device->stream ? device : first_gpu(cx)));
}

tn_tensor *tn_pin_memory_for(tn_context *cx, tn_tensor *tensor, const char *device) {
  call_frame frame;
  if (!call_begin(cx, &frame, "pin_memory")) return NULL;
  return call_end(cx, &frame, pinned(cx, tensor, find_device(cx, device)));
}

bool tn_is_pinned(tn_context *cx, tn_tensor *tensor) {
  call_frame frame;
  if (!call_begin(cx, &frame, "is_pinned")) return false;
  bool is_pinned = read_tensor(cx, tensor, "tensor") && pinned_for(tensor->storage);
  call_end(cx, &frame, NULL);
  return is_pinned;
}
