/* Reads and writes a row of elements through indices that are known to be in range. */
#ifndef TENON_CPU_INDEXING_PICK_H
#define TENON_CPU_INDEXING_PICK_H

#include "elementwise/loops.h"

/* Element i of the row pairs plain[i * plain_stride] with
 * indexed[i * indexed_stride + index[i * index_stride] * scale]. */
typedef struct {
  void *indexed, *plain;
  const int64_t *index;
  int64_t indexed_stride, plain_stride, index_stride, scale, length;
} cpu_indexed_row;

/* plain = indexed */
void cpu_pick(tn_dtype dtype, const cpu_indexed_row *row);

/* indexed = plain, in order */
void cpu_place(tn_dtype dtype, const cpu_indexed_row *row);

/* indexed = function(indexed, plain), in order, for add, mul, maximum or minimum and a compute
 * dtype. */
void cpu_place_combined(tn_dtype dtype, cpu_function function, const cpu_indexed_row *row);

#endif
