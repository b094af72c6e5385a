#include "data/epoch.h"

#include <stdlib.h>
#include <tenon/ops.h>

#include "data/pin.h"
#include "data/sampler.h"
#include "runtime/fault.h"
#include "tensor/tensor.h"

enum purpose { TO_SAMPLE, TO_MAKE_EXAMPLE, TO_COLLATE };

/* SplitMix64's step and finaliser. */
static uint64_t mixed(uint64_t hash, int64_t value) {
  hash = (hash ^ (uint64_t)value) + 0x9E3779B97F4A7C15;
  hash = (hash ^ (hash >> 30)) * 0xBF58476D1CE4E5B9;
  hash = (hash ^ (hash >> 27)) * 0x94D049BB133111EB;
  return hash ^ (hash >> 31);
}

uint64_t seed_from(struct random_state draw) {
  return mixed(mixed(draw.seed, 0), (int64_t)draw.offset);
}

static void reseed(tn_context *cx, const struct epoch *epoch, enum purpose purpose, int64_t index,
                   int64_t repeat) {
  uint64_t seed = mixed(mixed(epoch->recipe.seed, purpose), epoch->number);
  tn_manual_seed(cx, mixed(mixed(seed, index), repeat));
}

tn_context *loading_context(tn_context *cx) {
  tn_context *loading = failed(cx) ? NULL : tn_context_new();
  return loading ? loading : fail(cx, TN_ERROR_MEMORY, "out of host memory for a context");
}

/* The outermost call of a loading context. It has no name, since the caller's will be given. */
static call_frame commence(tn_context *loading) {
  call_frame frame = {0};
  call_begin(loading, &frame, "");
  loading->position.name = NULL;
  return frame;
}

static struct outcome conclude(tn_context *loading, const call_frame *frame, void *result) {
  result = call_end(loading, frame, result);
  return (struct outcome){result, set_error_aside(loading)};
}

void *accept_outcome(tn_context *cx, struct outcome outcome) {
  if (failed(cx)) {
    discard_outcome(outcome);
    return NULL;
  }
  cx->error = outcome.error;
  cx->error.was_read = false;
  prefix_error(cx, "%s", cx->position.name);
  return adopt(cx, outcome.batch);
}

void discard_outcome(struct outcome outcome) {
  tn_release(outcome.batch);
  dispose_error(outcome.error);
}

static void dispose_epoch(void *object, struct graveyard *dead) {
  struct epoch *epoch = object;
  release_into(dead, epoch->recipe.dataset);
  release_into(dead, epoch->recipe.collate);
  free(epoch->indices.at);
  free(epoch->ends.at);
  free(epoch->repeats);
  free(epoch);
}

static const struct object_class epoch_class = {TN_KIND_NONE, dispose_epoch};

static void add_indices(tn_context *cx, struct epoch *epoch, tn_tensor *indices) {
  if (!read_tensor(cx, indices, "what the sampler gave")) return;
  if (indices->ndim != 1 || is_floating(indices->dtype) || indices->dtype == TN_BOOL) {
    store_error(cx, TN_ERROR_ARGUMENT, "the sampler must give a vector of integers, not %s %s",
                DTYPE_TEXT(indices), SHAPE_TEXT(indices));
  }
  if (failed(cx) || !RESERVE(cx, &epoch->indices, indices->numel)) return;
  int64_t *added = epoch->indices.at + epoch->indices.count;
  epoch->indices.count += tn_to_data(cx, indices, TN_INT64, added, indices->numel);
  for (int64_t i = 0; i < indices->numel && !failed(cx); i++)
    added[i] = wrap_index(cx, added[i], epoch->recipe.dataset->length, "the sampler's index");
}

static void cut_into_batches(tn_context *cx, struct epoch *epoch) {
  int64_t size = epoch->recipe.batch_size, total = epoch->indices.count;
  for (int64_t batch = 1; batch <= total / size && !failed(cx); batch++)
    (void)PUSH(cx, &epoch->ends, batch * size);
  if (total % size != 0 && !epoch->recipe.drop_last) (void)PUSH(cx, &epoch->ends, total);
}

static void add_batches(tn_context *cx, struct epoch *epoch, const tn_list *batches) {
  for (int64_t i = 0; i < batches->count && !failed(cx); i++) {
    int64_t start = epoch->indices.count;
    add_indices(cx, epoch, batches->items[i]);
    require_at_least(cx, epoch->indices.count - start, 1, "the size of each batch");
    (void)PUSH(cx, &epoch->ends, epoch->indices.count);
  }
}

/* An example that is drawn twice, as a rare class's are, should not be augmented alike. */
static void count_repeats(tn_context *cx, struct epoch *epoch) {
  const int64_t *indices = epoch->indices.at, count = epoch->indices.count;
  tn_tensor *vector = tn_from_data(cx, indices, TN_INT64, &count, 1, "cpu");
  const tn_tensor *sorted = tn_argsort(cx, vector, 0, /*descending=*/false, /*stable=*/true);
  epoch->repeats = heap_zeros(cx, count, sizeof *epoch->repeats);
  const int64_t *order = epoch->repeats ? data_of(sorted) : NULL;
  for (int64_t i = 1; order && i < count; i++) {
    if (indices[order[i]] == indices[order[i - 1]])
      epoch->repeats[order[i]] = epoch->repeats[order[i - 1]] + 1;
  }
}

static struct epoch *epoch_new(tn_context *cx, const struct recipe *recipe, int64_t number) {
  struct epoch *epoch = object_new(cx, &epoch_class, sizeof *epoch);
  if (!epoch) return NULL;
  epoch->recipe = *recipe;
  epoch->recipe.sampler = NULL;
  tn_retain(recipe->dataset);
  tn_retain(recipe->collate);
  epoch->number = number;

  reseed(cx, epoch, TO_SAMPLE, 0, 0);
  void *drawn = recipe->sampler->draw(cx, recipe->sampler, number);
  if (tn_kind_of(drawn) == TN_KIND_LIST) {
    add_batches(cx, epoch, drawn);
  } else {
    add_indices(cx, epoch, drawn);
    cut_into_batches(cx, epoch);
  }
  if (recipe->sampler->may_repeat && recipe->dataset->calls_back) count_repeats(cx, epoch);
  return epoch;
}

struct outcome draw_epoch(tn_context *loading, const struct recipe *recipe, int64_t number) {
  call_frame frame = commence(loading);
  return conclude(loading, &frame, epoch_new(loading, recipe, number));
}

static tn_list *make_examples(tn_context *cx, const struct epoch *epoch, int64_t start,
                              int64_t count) {
  tn_list *examples = list_new(cx, count);
  for (int64_t i = 0; i < count && !failed(cx); i++) {
    int64_t index = epoch->indices.at[start + i];
    reseed(cx, epoch, TO_MAKE_EXAMPLE, index, epoch->repeats ? epoch->repeats[start + i] : 0);
    tn_scope_open(cx);
    list_set(examples, i, dataset_get(cx, epoch->recipe.dataset, index));
    tn_scope_close(cx);
    prefix_error(cx, "example %" PRId64, index);
  }
  return examples;
}

static void *collated(tn_context *cx, const struct recipe *recipe, tn_list *examples) {
  if (!recipe->collate) return tn_default_collate(cx, examples);
  callback_frame frame;
  callback_begin(cx, &frame);
  void *batch =
      ((tn_collate)recipe->collate->function)(cx, recipe->dataset, examples, recipe->collate->user);
  return require_returned(cx, callback_end(cx, &frame, batch), "the collate function");
}

static void *unpinned_batch(tn_context *cx, const struct epoch *epoch, int64_t batch) {
  const struct recipe *recipe = &epoch->recipe;
  int64_t start = batch > 0 ? epoch->ends.at[batch - 1] : 0, count = epoch->ends.at[batch] - start;
  const int64_t *indices = epoch->indices.at + start;
  void *result = calls_back(epoch) ? NULL : dataset_gather(cx, recipe->dataset, indices, count);
  if (!result) {
    tn_list *examples = make_examples(cx, epoch, start, count);
    if (failed(cx)) return NULL;
    reseed(cx, epoch, TO_COLLATE, indices[0], batch);
    result = collated(cx, recipe, examples);
    if (calls_back(epoch)) await_faults(cx); /* nobody else would ever wait on this context */
  }
  if (failed(cx)) {
    int_list shown = {indices, count < TN_MAX_DIMS ? count : TN_MAX_DIMS};
    prefix_error(cx, "the batch %s examples %s", shown.count < count ? "that starts with" : "of",
                 INTS_TEXT(shown));
  }
  return result;
}

struct outcome make_batch(tn_context *loading, const struct epoch *epoch, int64_t batch) {
  call_frame frame = commence(loading);
  void *result = unpinned_batch(loading, epoch, batch);
  if (epoch->recipe.pin_for) result = pinned_batch(loading, result, epoch->recipe.pin_for);
  return conclude(loading, &frame, result);
}
