/* Matrix products of any size, on all threads. */
#ifndef TENON_CPU_DENSE_PRODUCT_H
#define TENON_CPU_DENSE_PRODUCT_H

#include "dense/tiles.h"

/* Products that differ only in where their matrices start. Strides are in elements. */
typedef struct product_batch {
  int64_t count;
  int64_t output_stride, left_stride, right_stride, addend_stride;
} product_batch;

/* `left` and `right` may have any strides. `batch` is NULL for a single product. */
tn_status cpu_product(const tn_launch *launch, const tiles *routines, const product *whole,
                      const product_batch *batch);

/* The same on the calling thread alone, with `buffer` for the packed blocks. */
void cpu_serial_product(const tiles *routines, const product *whole, void *buffer);

/* The bytes of that buffer, a multiple of TN_MEMORY_ALIGNMENT; enough for smaller products too. */
int64_t cpu_product_buffer_bytes(const tiles *routines, int64_t rows, int64_t columns,
                                 int64_t depth);

#endif
