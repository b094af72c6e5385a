/* One epoch of a loader: which examples go in each batch, and how a batch is made. It never
 * changes, so any thread can make any batch, and gets the same one. */
#ifndef TENON_DATA_EPOCH_H
#define TENON_DATA_EPOCH_H

#include "data/dataset.h"
#include "runtime/context.h"
#include "runtime/generator.h"

/* All that decides a loader's batches. */
struct recipe {
  tn_dataset *dataset;
  tn_sampler *sampler;
  struct closure *collate; /* NULL for the default */
  uint64_t seed;
  int64_t batch_size;
  bool drop_last;
  struct device *pin_for; /* NULL to leave batches as they are */
};

struct epoch {
  struct object object;
  struct recipe recipe;
  int64_t number;
  VECTOR(int64_t) indices;
  VECTOR(int64_t) ends; /* of each batch, in `indices` */
  int64_t *repeats;     /* how often each index has come before; NULL if that does not matter */
};

/* A batch or an error, on its way from the context that made it to the caller's. */
struct outcome {
  void *batch;
  struct error error;
};

/* A recipe's seed, from one draw of a generator. */
uint64_t seed_from(struct random_state draw);

/* A context to make epochs and batches on; NULL on failure. */
tn_context *loading_context(tn_context *cx);

/* These run on a loading context, and leave it clean. The first gives a `struct epoch`. */
struct outcome draw_epoch(tn_context *loading, const struct recipe *recipe, int64_t number);
struct outcome make_batch(tn_context *loading, const struct epoch *epoch, int64_t batch);

/* Gives the outcome's batch to the current call, or raises its error. */
void *accept_outcome(tn_context *cx, struct outcome outcome);
void discard_outcome(struct outcome outcome);

static inline bool calls_back(const struct epoch *epoch) {
  return epoch->recipe.collate || epoch->recipe.dataset->calls_back;
}

#endif
