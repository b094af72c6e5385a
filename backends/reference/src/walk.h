/* Visiting the lanes of several operands side by side. Nearly every kernel is this loop:
 *
 *   walk rows = WALK_ALONG(dim, args->output, args->input);
 *   const lane *output = &rows.lanes[0], *input = &rows.lanes[1];
 *   do {
 *     for (int64_t i = 0; i < output->length; i++) store(output, i, f(load(input, i)));
 *   } while (walk_next(&rows));
 *
 * No operand is empty, so there is always a first lane. */
#ifndef REFERENCE_WALK_H
#define REFERENCE_WALK_H

#include "lane.h"

enum { WALK_CAPACITY = 4 };

typedef struct walk {
  lane lanes[WALK_CAPACITY]; /* the current lane of each operand */
  const tn_operand *operands[WALK_CAPACITY];
  int operand_count;
  int dim;
  int64_t position[TN_MAX_DIMS];
} walk;

/* Starts at the first lanes along `dim`. The first operand's shape decides which lanes there are,
 * and each lane has its own operand's length. Places left over in `operands` are NULL. */
walk walk_start(int dim, const tn_operand *const operands[WALK_CAPACITY]);
#define WALK_ALONG(dim, ...) walk_start(dim, (const tn_operand *[WALK_CAPACITY]){__VA_ARGS__})

/* Moves to the next lanes in row-major order. After the last it returns to the first, and gives
 * false. */
bool walk_next(walk *self);

/* The dimension that an element-wise kernel walks along: the core put the densest one last. */
static inline int last_dim(const tn_operand *operand) {
  return operand->ndim - 1;
}

#endif
