#ifndef TENON_GPU_INDEXING_H
#define TENON_GPU_INDEXING_H

#include "params.h"
#include "sort.h"

typedef struct arange_params {
  int64_t *output;
  int64_t count;
  uint64_t start, step;
} arange_params;

/* The operands of indexing_params.layout, by position. */
enum { INDEXED, WALKED, INDEX, RANK };

/* There is an item for each element of the index. The walked operand has that shape too, and the
 * indexed one is where the index points; its stride along the indexed dimension is not in the
 * layout, but is `indexed_step`. */
typedef struct indexing_params {
  void *indexed, *walked;
  const int64_t *index;
  int64_t count;
  int64_t limit, indexed_step;
  gpu_faults faults;

  /* For scatter_in_order, the index's lanes sorted. Then `walked_step` is not in the layout either,
   * INDEX locates an entry, and RANK is its place in its lane. */
  const sort_entry *entries;
  int64_t length, walked_step;

  gpu_layout layout;
} indexing_params;

#endif
