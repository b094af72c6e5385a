/* A pass: one layer of a recurrent stack, in one direction, over [steps, batch, features]. */
#ifndef TENON_NN_LAYERS_PASSES_H
#define TENON_NN_LAYERS_PASSES_H

#include "nn/layers/cells.h"

struct pass {
  enum recurrence recurrence;
  struct weights weights;
  bool reverse;
};

/* With the longest sequence first, those that are still running are always the start of the batch.
 * So time falls into spans, in each of which a smaller batch runs with no padding at all. */
struct schedule {
  tn_tensor *order, *inverse; /* indices that sort the batch, and undo that */
  int64_t count;              /* of spans, of which the last may run no sequence */
  int64_t *steps, *running;   /* of each span */
};

/* The schedule for `lengths`; one of no spans if there is no need for one, or on failure. */
struct schedule schedule_for(tn_context *cx, tn_tensor *lengths, const tn_tensor *input);

/* Returns every step's h, and advances the state. With a schedule, the batch has been sorted. */
tn_tensor *run_pass(tn_context *cx, const struct pass *pass, const struct schedule *schedule,
                    tn_tensor *input, struct state *state);

/* Appends those of the weights that are there, as tn_lstm takes them, and returns the new count. */
int64_t list_weights(const struct weights *weights, tn_tensor **list, int64_t count);

#endif
