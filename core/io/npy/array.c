#include "io/npy/array.h"

#include <stdio.h>

#include "io/byte_order.h"
#include "tensor/tensor.h"

static const char kinds[TN_BOOL + 1] = {
    [TN_FLOAT32] = 'f', [TN_FLOAT64] = 'f', [TN_FLOAT16] = 'f', [TN_INT64] = 'i', [TN_INT32] = 'i',
    [TN_INT16] = 'i',   [TN_INT8] = 'i',    [TN_UINT8] = 'u',   [TN_BOOL] = 'b',
};

struct numpy_type numpy_type_of(const char *code, int64_t length) {
  const char *end = code + length;
  struct numpy_type type = {.is_big_endian = length > 0 && *code == '>'};
  if (length > 0 && *code && strchr("<>=|", *code)) code++;
  if (code < end) type.kind = *code++;
  for (; code < end && *code >= '0' && *code <= '9' && type.size < INT32_MAX; code++) {
    type.size = type.size * 10 + (*code - '0');
  }
  if (code < end) type.size = 0;
  return type;
}

struct numpy_type numpy_type_for(tn_dtype dtype) {
  return (struct numpy_type){kinds[dtype], kinds[dtype] ? tn_dtype_size(dtype) : 0};
}

static const char *name_of_kind(char kind) {
  switch (kind) {
    case 'f': return "float";
    case 'i': return "int";
    case 'u': return "uint";
    case 'c': return "complex";
    case 'O': return "object";
    case 'U': return "str";
    case 'S': return "bytes";
    case 'M': return "datetime64";
    case 'm': return "timedelta64";
    case 'V': return "void (structured)";
    default: return "unknown";
  }
}

tn_dtype dtype_for_numpy(tn_context *cx, const struct source *source, struct numpy_type type) {
  for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_BOOL && type.kind; dtype++) {
    if (kinds[dtype] == type.kind && tn_dtype_size(dtype) == type.size) return dtype;
  }
  char bits[24] = "";
  if (type.kind && strchr("fiuc", type.kind))
    snprintf(bits, sizeof bits, "%" PRId64, 8 * type.size);
  store_error(cx, TN_ERROR_DTYPE, "%s holds numpy's dtype %s%s, which Tenon lacks", source->name,
              name_of_kind(type.kind), bits);
  return TN_DTYPE_DEFAULT;
}

/* The storage's decoder is a scalar: the size of an element. */
static void read_swapped(tn_context *cx, const struct stored_storage *storage, int64_t offset,
                         void *buffer, int64_t bytes) {
  if (source_read(cx, storage->source, storage->offset + offset, buffer, bytes)) {
    swap_bytes(buffer, bytes, scalar_i64(storage->decoder));
  }
}

tn_stored_tensor *numpy_array(tn_context *cx, struct source *source, int64_t offset,
                              struct numpy_type type, int_list shape, bool is_fortran) {
  tn_dtype dtype = dtype_for_numpy(cx, source, type);
  if (failed(cx) || !require_valid_layout(cx, source, shape, NULL)) return NULL;
  int64_t bytes = product(shape) * type.size;
  if (!source_holds(cx, source, offset, bytes, "the array")) return NULL;
  struct stored_storage *storage =
      type.is_big_endian ? stored_storage_encoded(cx, source, offset, bytes, read_swapped,
                                                  tn_scalar_i64(cx, type.size))
                         : stored_storage_new(cx, source, offset, bytes);
  int64_t order[TN_MAX_DIMS];
  for (int64_t d = 0; d < shape.count; d++) order[d] = is_fortran ? shape.count - 1 - d : d;
  dim_array strides = dense_strides(shape, order);
  return stored_tensor_new(cx, storage, dtype, shape, strides.at, 0, false);
}
