#include "strided/convert.h"

#include <string.h>

static void move(int64_t size, void *target, int64_t target_stride, const void *source,
                 int64_t source_stride, int64_t count) {
  if (target_stride == 1 && source_stride == 1) {
    memmove(target, source, count * size);
  } else {
    CPU_CHOOSE(cpu_conversions)->move[size](target, target_stride, source, source_stride, count);
  }
}

/* Halves convert by way of float32, and everything else by way of int64. */
static tn_dtype next_dtype(tn_dtype target, tn_dtype source) {
  if (CPU_CHOOSE(cpu_conversions)->cast[target][source]) return target;
  return cpu_is_half(target) || cpu_is_half(source) ? TN_FLOAT32 : TN_INT64;
}

static void convert_tile(tn_dtype target_dtype, void *target, int64_t target_stride, tn_dtype dtype,
                         const void *source, int64_t source_stride, int64_t count) {
  cpu_tile tiles[2];
  if (source_stride != 1) {
    move(cpu_dtype_size(dtype), &tiles[0], 1, source, source_stride, count);
    source = &tiles[0];
  }
  while (dtype != target_dtype) {
    tn_dtype next = next_dtype(target_dtype, dtype);
    void *result = next == target_dtype && target_stride == 1 ? target : &tiles[source == tiles];
    CPU_CHOOSE(cpu_conversions)->cast[next][dtype](result, source, count);
    source = result;
    dtype = next;
  }
  if (source != target) move(cpu_dtype_size(dtype), target, target_stride, source, 1, count);
}

void cpu_convert(tn_dtype target_dtype, void *target, int64_t target_stride, tn_dtype source_dtype,
                 const void *source, int64_t source_stride, int64_t count) {
  int64_t target_size = cpu_dtype_size(target_dtype), source_size = cpu_dtype_size(source_dtype);
  if (target_dtype == source_dtype) {
    move(target_size, target, target_stride, source, source_stride, count);
  } else if (target_stride == 1 && source_stride == 1 &&
             next_dtype(target_dtype, source_dtype) == target_dtype) {
    CPU_CHOOSE(cpu_conversions)->cast[target_dtype][source_dtype](target, source, count);
  } else if (source_stride == 0) {
    int64_t value;
    convert_tile(target_dtype, &value, 1, source_dtype, source, 1, 1);
    move(target_size, target, target_stride, &value, 0, count);
  } else {
    for (int64_t i = 0; i < count; i += CPU_TILE) {
      convert_tile(target_dtype, (char *)target + i * target_stride * target_size, target_stride,
                   source_dtype, (const char *)source + i * source_stride * source_size,
                   source_stride, cpu_min(CPU_TILE, count - i));
    }
  }
}
