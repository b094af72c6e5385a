/* numpy's scalars and arrays in a pickle, where a metric or a schedule often leaves them. */
#include <stdio.h>

#include "io/byte_order.h"
#include "io/npy/array.h"
#include "io/torch/rebuild.h"
#include "tensor/dtype.h"

/* A dtype is made from a code such as "f4", and has its byte order second in its state. */
static bool read_type(const struct pickled *dtype, struct numpy_type *type) {
  if (!has_role(dtype, PICKLED_CALL, ROLE_NUMPY_DTYPE)) return false;
  const struct pickled *code = item_of(dtype->arguments, 0);
  if (!has_kind(code, PICKLED_TEXT) || code->bytes.count > 32) return false;
  *type = numpy_type_of(code->bytes.at, code->bytes.count);
  type->is_big_endian = is_word(item_of(dtype->state, 1), ">");
  return true;
}

static void *rebuild_unsigned(tn_context *cx, uint64_t number) {
  if (number <= INT64_MAX) return tn_scalar_i64(cx, (int64_t)number);
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRIu64, number);
  return tn_string_new(cx, digits);
}

/* (dtype, bytes) becomes the plain number that `item()` gives. */
static void *rebuild_scalar(struct rebuilder *rebuilder, const struct pickled *arguments) {
  tn_context *cx = rebuilder->cx;
  struct numpy_type type;
  if (!read_type(item_of(arguments, 0), &type)) return malformed(rebuilder, "numpy scalar");
  bool is_unsigned = type.kind == 'u' && type.size <= 8;
  tn_dtype dtype = is_unsigned ? TN_INT64 : dtype_for_numpy(cx, rebuilder->source, type);
  const struct bytes *bytes = rebuild_bytes(rebuilder, item_of(arguments, 1), "numpy scalar");
  if (!bytes || bytes->count != type.size) return malformed(rebuilder, "numpy scalar");
  element number = {.i64 = 0};
  memcpy(&number, bytes->data, (size_t)type.size);
  if (type.is_big_endian && type.size > 1) swap_bytes(&number, type.size, type.size);
  if (is_unsigned) return rebuild_unsigned(cx, (uint64_t)number.i64);
  if (dtype == TN_BOOL) return tn_scalar_bool(cx, number.u8 != 0);
  if (is_floating(dtype)) return tn_scalar_f64(cx, convert_element(number, dtype, TN_FLOAT64).f64);
  return tn_scalar_i64(cx, convert_element(number, dtype, TN_INT64).i64);
}

/* Unsigned elements as signed ones of `type`, which is twice as wide. */
static struct bytes *widened(tn_context *cx, const struct bytes *narrow, struct numpy_type type) {
  int64_t half = type.size / 2, count = narrow->count / half;
  struct bytes *wide = bytes_new(cx, TN_KIND_BYTES, NULL, count * type.size);
  for (int64_t i = 0; wide && i < count; i++) {
    memcpy(wide->data + (2 * i + type.is_big_endian) * half, narrow->data + i * half, (size_t)half);
  }
  return wide;
}

static void *rebuild_array(struct rebuilder *rebuilder, struct pickled *data,
                           const struct pickled *dtype, const struct pickled *extents,
                           bool is_fortran) {
  tn_context *cx = rebuilder->cx;
  struct numpy_type type;
  dim_array shape;
  if (!read_type(dtype, &type) || !read_integers(extents, &shape)) {
    return malformed(rebuilder, "numpy array");
  }
  /* Many a checkpoint has the state of numpy's generator, whose uint32 must not bar the rest. */
  bool widens = type.kind == 'u' && (type.size == 2 || type.size == 4);
  if (widens) type = (struct numpy_type){'i', 2 * type.size, type.is_big_endian};
  dtype_for_numpy(cx, rebuilder->source, type);
  struct bytes *bytes = rebuild_bytes(rebuilder, data, "numpy array");
  if (!bytes || !may_copy(rebuilder, widens ? 2 * bytes->count : bytes->count)) return NULL;
  if (widens) bytes = widened(cx, bytes, type);
  if (!bytes) return NULL;
  struct closure *owner = closure_new(cx, NULL, tn_retain(bytes), tn_release);
  struct source *source = source_from_memory(cx, (const uint8_t *)bytes->data, bytes->count, owner);
  return source ? numpy_array(cx, source, 0, type, LIST(shape), is_fortran) : NULL;
}

void *rebuild_numpy(struct rebuilder *rebuilder, const struct pickled *call) {
  const struct pickled *arguments = call->arguments, *state = call->state;
  switch (call->global->role) {
    case ROLE_NUMPY_SCALAR: return rebuild_scalar(rebuilder, arguments);
    case ROLE_NUMPY_ARRAY: { /* its state is (version, shape, dtype, is_fortran, bytes) */
      const struct pickled *order = item_of(state, 3);
      return rebuild_array(rebuilder, item_of(state, 4), item_of(state, 2), item_of(state, 1),
                           has_kind(order, PICKLED_BOOL) && order->integer);
    }
    case ROLE_NUMPY_BUFFER: { /* (bytes, dtype, shape, order) */
      const struct pickled *order = item_of(arguments, 3);
      if (!is_word(order, "C") && !is_word(order, "F")) {
        return fail(rebuilder->cx, TN_ERROR_UNSUPPORTED,
                    "%s has a numpy array with permuted axes; save it with a protocol below 5",
                    rebuilder->source->name);
      }
      return rebuild_array(rebuilder, item_of(arguments, 0), item_of(arguments, 1),
                           item_of(arguments, 2), is_word(order, "F"));
    }
    default: { /* a dtype on its own stands as its code */
      struct numpy_type type;
      if (!read_type(call, &type)) return malformed(rebuilder, "numpy dtype");
      return rebuild(rebuilder, item_of(arguments, 0));
    }
  }
}
