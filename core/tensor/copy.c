#include "tensor/copy.h"

#include "tensor/elementwise.h"
#include "tensor/layout.h"

/* A dense tensor's bytes, on another device. */
static tn_tensor *carried(tn_context *cx, tn_tensor *source, struct device *device) {
  if (failed(cx) || source->device == device) return source;
  bool direct =
      is_host(device) || is_host(source->device) || device->plugin == source->device->plugin;
  if (!direct) source = carried(cx, source, cpu_device(cx));
  if (failed(cx)) return NULL;
  tn_tensor *arrived =
      tensor_new_strided(cx, device, source->dtype, shape_of(source), strides_of(source));
  if (!arrived) return NULL;
  transfer(cx, device, data_of(arrived), source->device, data_of(source), arrived->storage->bytes);
  return arrived;
}

/* A dense copy on another device, of the source's dtype if that device has it and else of `dtype`.
 */
static tn_tensor *moved(tn_context *cx, tn_tensor *source, struct device *device, tn_dtype dtype) {
  if (has_dtype(device, source->dtype)) dtype = source->dtype;
  if (dtype != source->dtype || !is_dense(source)) {
    source = tensor_copy(cx, tensor_new_like(cx, source, dtype), source);
  }
  return carried(cx, source, device);
}

tn_tensor *tensor_copy(tn_context *cx, tn_tensor *target, tn_tensor *source) {
  if (failed(cx)) return NULL;
  if (!is_scalar(source) && source->device != target->device) {
    source = moved(cx, source, target->device, target->dtype);
  }
  if (failed(cx)) return NULL;
  tn_dtype dtype = is_scalar(source) ? target->dtype : source->dtype;
  return elementwise_into(cx, target, KERNEL_COPY, dtype, TENSORS(source));
}

tn_tensor *tensor_fill(tn_context *cx, tn_tensor *target, double value) {
  tn_tensor number = CONSTANT_F64(value);
  return tensor_copy(cx, target, &number);
}

tn_tensor *tensor_clone(tn_context *cx, tn_tensor *source, struct device *device, tn_dtype dtype,
                        tn_memory_format format) {
  if (failed(cx)) return NULL;
  dim_array strides = strides_in_format(cx, source, format);
  if (source->device != device) {
    source = moved(cx, source, device, dtype);
    if (!source || (source->dtype == dtype && same_ints(strides_of(source), LIST(strides)))) {
      return source;
    }
  }
  return tensor_copy(cx, tensor_new_strided(cx, device, dtype, shape_of(source), LIST(strides)),
                     source);
}

tn_tensor *tensor_converted(tn_context *cx, tn_tensor *source, struct device *device,
                            tn_dtype dtype, tn_memory_format format) {
  if (failed(cx)) return NULL;
  bool suits = source->device == device && source->dtype == dtype &&
               (format == TN_PRESERVE_FORMAT || is_in_format(source, format));
  return suits ? source : tensor_clone(cx, source, device, dtype, format);
}

tn_tensor *tensor_as(tn_context *cx, tn_tensor *source, tn_dtype dtype) {
  return source ? tensor_converted(cx, source, source->device, dtype, TN_PRESERVE_FORMAT) : NULL;
}

tn_tensor *tensor_in_format(tn_context *cx, tn_tensor *source, tn_memory_format format) {
  return source ? tensor_converted(cx, source, source->device, source->dtype, format) : NULL;
}

tn_tensor *tensor_contiguous(tn_context *cx, tn_tensor *source) {
  return tensor_in_format(cx, source, TN_CONTIGUOUS_FORMAT);
}

tn_tensor *tensor_reshaped(tn_context *cx, tn_tensor *source, int_list shape) {
  if (failed(cx)) return NULL;
  dim_array strides = dense_strides(shape, NULL), viewed;
  if (strides_for_view(source, shape, viewed.at)) {
    return tensor_alias(cx, source, shape, viewed.at, source->offset);
  }
  return tensor_alias(cx, tensor_contiguous(cx, source), shape, strides.at, 0);
}

tn_tensor *tensor_lanes(tn_context *cx, tn_tensor *source, int64_t dim) {
  if (failed(cx)) return NULL;
  if (source->ndim == 0) return tensor_reshaped(cx, source, INTS(1, 1, 1));
  int_list shape = shape_of(source);
  int64_t outer = product(sublist(shape, 0, dim)),
          inner = product(sublist(shape, dim + 1, shape.count));
  return tensor_reshaped(cx, source, INTS(outer, shape.at[dim], inner));
}

tn_tensor *tensor_expanded(tn_context *cx, const tn_tensor *source, int_list shape) {
  if (!require_valid_shape(cx, shape)) return NULL;
  int64_t strides[TN_MAX_DIMS];
  broadcast_strides(shape_of(source), source->strides, shape, strides);
  return tensor_alias(cx, source, shape, strides, source->offset);
}
