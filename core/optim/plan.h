/* Everything that a step does before it writes: claiming the parameters that have a gradient,
 * bringing their state to where they are, and taking the memory that the updates need. */
#ifndef TENON_OPTIM_PLAN_H
#define TENON_OPTIM_PLAN_H

#include "optim/optimizer.h"

/* A parameter that this step changes. */
struct update {
  const double *options; /* its group's */
  struct slot *slot;
  tn_tensor *grad;
  bool is_fused, is_done;
  struct work *work; /* if it is composed */
};

struct plan {
  struct update *updates;
  int64_t count;
};

/* It lasts until the current call ends. */
struct plan plan_step(tn_context *cx, const tn_optimizer *optimizer);

/* Gives their work to the updates that are not fused and have none. */
void prepare_composed(tn_context *cx, const struct algorithm *algorithm, struct plan plan);

#endif
