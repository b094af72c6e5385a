#include <dlpack/dlpack.h>
#include <stdlib.h>
#include <tenon/autograd.h>
#include <tenon/device.h>
#include <tenon/dlpack.h>

#include "runtime/registry.h"
#include "runtime/stream_handle.h"
#include "tensor/tensor.h"

static DLDataType dlpack_type(tn_dtype dtype) {
  uint8_t code = is_floating(dtype) ? kDLFloat : kDLInt;
  if (dtype == TN_BFLOAT16) code = kDLBfloat;
  if (dtype == TN_UINT8) code = kDLUInt;
  if (dtype == TN_BOOL) code = kDLBool;
  return (DLDataType){code, (uint8_t)(8 * tn_dtype_size(dtype)), 1};
}

/* Makes the stream current, if there is one. The caller restores the modes. */
static void enter_stream(tn_context *cx, tn_stream *stream, const struct device *device) {
  if (!stream || !require_stream(cx, stream, "stream")) return;
  if (stream->device == device) {
    tn_set_stream(cx, stream);
  } else {
    store_error(cx, TN_ERROR_DEVICE, "the tensor is on %s, but the stream is on %s", device->name,
                stream->device->name);
  }
}

/* It holds the storage and not the tensor, which may move to another. */
struct loan {
  DLManagedTensorVersioned managed; /* its manager_ctx is the storage */
  dim_array shape, strides;
};

static void end_loan(DLManagedTensorVersioned *managed) {
  if (!managed) return;
  tn_release(managed->manager_ctx);
  free(managed);
}

static struct loan *lend(tn_context *cx, tn_tensor *tensor, tn_stream *stream) {
  if (!read_tensor(cx, tensor, "tensor")) return NULL;
  if (tn_requires_grad(cx, tensor)) {
    return fail(cx, TN_ERROR_AUTOGRAD, "the tensor requires a gradient; detach it first");
  }
  const struct device *device = tensor->device;
  if (device->info.dlpack_type == 0) {
    return fail(cx, TN_ERROR_UNSUPPORTED, "%s has no DLPack device type", device->name);
  }
  enter_stream(cx, stream, device);
  struct loan *loan = storage_expose(cx, tensor->storage) ? heap_zeros(cx, 1, sizeof *loan) : NULL;
  if (!loan) return NULL;
  loan->shape = copy_dims(cx, shape_of(tensor));
  loan->strides = copy_dims(cx, strides_of(tensor));
  loan->managed = (DLManagedTensorVersioned){
      .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
      .manager_ctx = tn_retain(tensor->storage),
      .deleter = end_loan,
      .flags = tensor->storage->read_only ? DLPACK_FLAG_BITMASK_READ_ONLY : 0,
      .dl_tensor = {.data = data_of(tensor),
                    .device = {(DLDeviceType)device->info.dlpack_type, (int32_t)device->index},
                    .ndim = (int32_t)tensor->ndim,
                    .dtype = dlpack_type(tensor->dtype),
                    .shape = loan->shape.at,
                    .strides = loan->strides.at},
  };
  return loan;
}

void *tn_to_dlpack(tn_context *cx, tn_tensor *tensor, tn_stream *stream) {
  call_frame frame;
  if (!call_begin(cx, &frame, "to_dlpack")) return NULL;
  struct modes modes = cx->modes;
  struct loan *loan = lend(cx, tensor, stream);
  cx->modes = modes;
  call_end(cx, &frame, NULL);
  return loan;
}

static tn_dtype dtype_for(tn_context *cx, DLDataType type) {
  static const char *const names[] = {
      [kDLInt] = "int",       [kDLUInt] = "uint",
      [kDLFloat] = "float",   [kDLOpaqueHandle] = "handle",
      [kDLBfloat] = "bfloat", [kDLComplex] = "complex",
      [kDLBool] = "bool",
  };
  for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_BOOL; dtype++) {
    DLDataType ours = dlpack_type(dtype);
    if (ours.code == type.code && ours.bits == type.bits && type.lanes == 1) return dtype;
  }
  /* The later codes are all floats of eight bits or fewer. */
  const char *name = type.code <= kDLBool ? names[type.code] : "float";
  store_error(cx, TN_ERROR_DTYPE, "Tenon lacks the dtype %s%d (DLPack's code %d, lanes %d)", name,
              type.bits, type.code, type.lanes);
  return TN_DTYPE_DEFAULT;
}

static bool answers_to(const struct device *device, DLDevice place) {
  return device->info.dlpack_type == place.device_type && device->index == place.device_id;
}

/* The extension type belongs to no vendor, so several plugins may have it. */
static struct device *only_device_at(tn_context *cx, DLDevice place) {
  struct device *found = NULL;
  for (int64_t i = 0, count = tn_plugin_count(cx); i < count && !failed(cx); i++) {
    char kind[LONGEST_KIND + 1] = "";
    tn_plugin_kind(cx, i, kind, sizeof kind);
    struct plugin *plugin = kind[0] ? plugin_of_kind(cx, kind) : NULL;
    if (!plugin || plugin->state != PLUGIN_READY || place.device_id < 0 ||
        place.device_id >= plugin->device_count) {
      continue;
    }
    struct device *device = &plugin->devices[place.device_id];
    if (!answers_to(device, place) || device == found) continue;
    if (found) {
      return fail(cx, TN_ERROR_DEVICE,
                  "the tensor may be on %s or on %s; pass a stream of its device", found->name,
                  device->name);
    }
    found = device;
  }
  if (found) return found;
  return fail(cx, TN_ERROR_DEVICE, "no plugin has device %d of DLPack's type %d", place.device_id,
              place.device_type);
}

static struct device *device_for(tn_context *cx, const DLManagedTensorVersioned *managed,
                                 const tn_stream *stream) {
  DLDevice place = managed->dl_tensor.device;
  if (managed->deleter == end_loan) return ((struct storage *)managed->manager_ctx)->device;
  if (place.device_type == kDLCPU || place.device_type == kDLCUDAHost ||
      place.device_type == kDLROCMHost) {
    return cpu_device(cx);
  }
  if (stream && require_stream(cx, stream, "stream") && answers_to(stream->device, place)) {
    return stream->device;
  }
  return only_device_at(cx, place);
}

/* A stride that is never stepped by may be anything, negative too. */
static dim_array strides_for(tn_context *cx, int_list shape, const int64_t *given) {
  dim_array strides = dense_strides(shape, NULL);
  for (int64_t d = 0; given && d < shape.count; d++) {
    bool is_used = shape.at[d] > 1 && product(shape) > 0;
    if (is_used || given[d] >= 0) strides.at[d] = given[d];
    if (strides.at[d] >= 0) continue;
    store_error(cx, TN_ERROR_SHAPE, "the strides %s are negative; pass a contiguous copy",
                INTS_TEXT(((int_list){given, shape.count})));
  }
  require_valid_strides(cx, shape, LIST(strides));
  return strides;
}

static tn_tensor *borrow(tn_context *cx, const DLManagedTensorVersioned *managed, tn_stream *stream,
                         struct closure *owner) {
  if (!require_pointer(cx, managed, "managed")) return NULL;
  if (managed->version.major != DLPACK_MAJOR_VERSION) {
    return fail(
        cx, TN_ERROR_UNSUPPORTED,
        "the tensor is not a DLManagedTensorVersioned of DLPack %d.x: its version reads %u.%u",
        DLPACK_MAJOR_VERSION, managed->version.major, managed->version.minor);
  }
  const DLTensor *given = &managed->dl_tensor;
  int_list shape = {given->shape, given->ndim};
  tn_dtype dtype = dtype_for(cx, given->dtype);
  if (!require_list(cx, ITEMS(shape), "its shape") || !require_valid_shape(cx, shape)) return NULL;
  dim_array strides = strides_for(cx, shape, given->strides);
  struct device *device = failed(cx) ? NULL : device_for(cx, managed, stream);
  if (!device || (product(shape) > 0 && !require_pointer(cx, given->data, "its data"))) return NULL;
  if (!has_dtype(device, dtype)) {
    return fail(cx, TN_ERROR_UNSUPPORTED, "%s has no %s", device->name, tn_dtype_name(dtype));
  }
  int64_t size = tn_dtype_size(dtype), bytes = span_of(shape, strides.at) * size;
  char *data = bytes > 0 ? (char *)given->data + given->byte_offset : NULL;
  if ((uintptr_t)data % (uintptr_t)size != 0) {
    return fail(cx, TN_ERROR_ARGUMENT, "its data is not aligned for %s; pass a copy",
                tn_dtype_name(dtype));
  }

  enter_stream(cx, stream, device);
  struct storage *storage = storage_wrap(cx, device, data, bytes, owner);
  if (!storage) return NULL;
  storage->read_only = managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY;
  /* The lender may still be writing it. */
  if (storage->usage) note_use(storage->usage, mark_now(current_stream(cx, device)), true);
  return tensor_on_storage(cx, storage, dtype, shape, strides.at, 0);
}

static void give_back(void *user) {
  DLManagedTensorVersioned *managed = user;
  if (managed->deleter) managed->deleter(managed);
}

tn_tensor *tn_from_dlpack(tn_context *cx, void *managed, tn_stream *stream) {
  call_frame frame;
  if (!call_begin(cx, &frame, "from_dlpack")) return NULL;
  struct modes modes = cx->modes;
  struct closure *owner = closure_new(cx, NULL, managed, NULL);
  tn_tensor *tensor = borrow(cx, managed, stream, owner);
  cx->modes = modes;
  tensor = call_end(cx, &frame, tensor);
  if (tensor) owner->destroy = give_back; /* only now can nothing fail */
  return tensor;
}
