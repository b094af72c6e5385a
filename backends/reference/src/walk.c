#include "walk.h"

walk walk_start(int dim, const tn_operand *const operands[WALK_CAPACITY]) {
  walk self = {.dim = dim};
  for (int i = 0; i < WALK_CAPACITY && operands[i]; i++) {
    self.operands[i] = operands[i];
    self.lanes[i] = first_lane(operands[i], dim);
    self.operand_count++;
  }
  return self;
}

static void move_by(walk *self, int dim, int64_t distance) {
  self->position[dim] += distance;
  for (int i = 0; i < self->operand_count; i++) {
    self->lanes[i].data += distance * step_along(self->operands[i], dim);
  }
}

/* An odometer: the last dimension that has room moves on, and those after it start again. */
bool walk_next(walk *self) {
  const tn_operand *leader = self->operands[0];
  for (int dim = last_dim(leader); dim >= 0; dim--) {
    if (dim == self->dim) continue;
    if (self->position[dim] + 1 < leader->shape[dim]) {
      move_by(self, dim, 1);
      return true;
    }
    move_by(self, dim, -self->position[dim]);
  }
  return false;
}
