#include "operand.h"

#include <string.h>

_Static_assert(GPU_MAX_DIMS - TN_MAX_DIMS == 0, "params.h repeats the limit for device code");

int64_t gpu_numel(const tn_operand *operand) {
  int64_t count = 1;
  for (int dim = 0; dim < operand->ndim; dim++) count *= operand->shape[dim];
  return count;
}

bool gpu_is_contiguous(const tn_operand *operand) {
  int64_t expected = 1;
  for (int dim = operand->ndim - 1; dim >= 0; dim--) {
    if (operand->shape[dim] != 1 && operand->strides[dim] != expected) return false;
    expected *= operand->shape[dim];
  }
  return true;
}

tn_operand gpu_contiguous_like(const tn_operand *like, tn_dtype dtype, void *memory,
                               int64_t strides[TN_MAX_DIMS]) {
  int64_t stride = 1;
  for (int dim = like->ndim - 1; dim >= 0; dim--) {
    strides[dim] = stride;
    stride *= like->shape[dim];
  }
  return (tn_operand){
      .data = memory, .shape = like->shape, .strides = strides, .ndim = like->ndim, .dtype = dtype};
}

/* Granlund and Montgomery's division by multiplication, for dividends below 2^31. */
gpu_divisor gpu_divisor_of(int64_t value) {
  if (value > INT32_MAX) return (gpu_divisor){value, 0, 31}; /* their quotients are all 0 */
  uint64_t power = gpu_power_of_two(value);
  uint64_t multiplier = ((power - value) << 32) / value + 1;
  return (gpu_divisor){value, (uint32_t)multiplier, __builtin_ctzll(power)};
}

gpu_control gpu_control_of(const tn_operand *operand) {
  gpu_control control = {0};
  if (operand && (operand->flags & TN_OPERAND_IMMEDIATE)) {
    memcpy(control.immediate, operand->data, gpu_numel(operand) * gpu_dtype_size(operand->dtype));
  } else {
    control.data = gpu_data(operand);
  }
  return control;
}

void gpu_layout_add(gpu_layout *layout, int64_t extent,
                    const int64_t strides[GPU_LAYOUT_OPERANDS]) {
  if (extent == 1) return;
  gpu_dim *last = &layout->dims[gpu_max(layout->ndim - 1, 0)];
  bool merges = layout->ndim > 0;
  for (int i = 0; merges && i < GPU_LAYOUT_OPERANDS; i++) {
    merges = strides[i] == last->strides[i] * last->extent.value;
  }
  if (merges) {
    last->extent = gpu_divisor_of(last->extent.value * extent);
    return;
  }
  gpu_dim *dim = &layout->dims[layout->ndim++];
  dim->extent = gpu_divisor_of(extent);
  memcpy(dim->strides, strides, sizeof dim->strides);
}
