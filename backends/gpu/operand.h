/* Questions about operands, and their descriptions for device code. */
#ifndef TENON_GPU_OPERAND_H
#define TENON_GPU_OPERAND_H

#include <tenon/plugin.h>

#include "device/params.h"

static inline int64_t gpu_min(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t gpu_max(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static inline int64_t gpu_divide_up(int64_t a, int64_t b) {
  return (a + b - 1) / b;
}

/* The least power of two that is at least `n`. */
static inline int64_t gpu_power_of_two(int64_t n) {
  return n <= 1 ? 1 : INT64_C(1) << (64 - __builtin_clzll((uint64_t)n - 1));
}

static inline int64_t gpu_dtype_size(tn_dtype dtype) {
  return dtype == TN_FLOAT64 || dtype == TN_INT64                           ? 8
         : dtype == TN_FLOAT32 || dtype == TN_INT32                         ? 4
         : dtype == TN_FLOAT16 || dtype == TN_BFLOAT16 || dtype == TN_INT16 ? 2
                                                                            : 1;
}

static inline bool gpu_is_half(tn_dtype dtype) {
  return dtype == TN_FLOAT16 || dtype == TN_BFLOAT16;
}

static inline bool gpu_is_floating(tn_dtype dtype) {
  return dtype <= TN_BFLOAT16;
}

/* The dtype of wide<T>. */
static inline tn_dtype gpu_wide_dtype(tn_dtype dtype) {
  return gpu_is_half(dtype) ? TN_FLOAT32 : dtype;
}

/* The elements of an operand that may be absent. */
static inline void *gpu_data(const tn_operand *operand) {
  return operand ? operand->data : NULL;
}

/* Whether load_pack may read 16 bytes here. NULL passes. */
static inline bool gpu_is_aligned(const void *memory) {
  return (uintptr_t)memory % GPU_PACK_BYTES == 0;
}

int64_t gpu_numel(const tn_operand *operand);
bool gpu_is_contiguous(const tn_operand *operand);

/* An operand of `like`'s shape, contiguous in `memory`. `strides` is filled, and must outlast it.
 */
tn_operand gpu_contiguous_like(const tn_operand *like, tn_dtype dtype, void *memory,
                               int64_t strides[TN_MAX_DIMS]);

gpu_divisor gpu_divisor_of(int64_t value);

/* An operand that may be immediate or absent. */
gpu_control gpu_control_of(const tn_operand *operand);

/* Adds a dimension outside those that the layout has, merging it with the last if it can. */
void gpu_layout_add(gpu_layout *layout, int64_t extent, const int64_t strides[GPU_LAYOUT_OPERANDS]);

#endif
