#ifndef TENON_GPU_KERNELS_SORT_H
#define TENON_GPU_KERNELS_SORT_H

#include "device/sort.h"
#include "kernel.h"

/* Sorts lanes of `length` elements, `step` apart, which start at the layout's first strides. The
 * entries are scratch, and NULL on failure. */
const sort_entry *gpu_sorted_entries(gpu_call *call, const tn_operand *input,
                                     const gpu_layout *lanes, int64_t length, int64_t step);

#endif
