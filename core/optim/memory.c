#include "optim/memory.h"

#include "tensor/copy.h"
#include "tensor/layout.h"

void dispose_memory(const struct memory *memory, struct graveyard *dead) {
  for (int m = 0; m < MOST_MOMENTS; m++) release_into(dead, memory->moments[m]);
  release_into(dead, memory->step);
  release_into(dead, memory->entries);
}

void replace_memory(struct slot *slot, const struct memory *memory) {
  struct graveyard dead = {NULL};
  dispose_memory(&slot->memory, &dead);
  slot->memory = *memory;
  for (int m = 0; m < MOST_MOMENTS; m++) tn_retain(memory->moments[m]);
  tn_retain(memory->step);
  tn_retain(memory->entries);
  dispose_all(&dead);
}

/* Built-in optimizers. */

static tn_tensor *copy_like(tn_context *cx, tn_tensor *tensor, const tn_tensor *param) {
  return tensor_copy(cx, tensor_new_like(cx, param, param->dtype), tensor);
}

tn_tensor *laid_out_like(tn_context *cx, tn_tensor *tensor, const tn_tensor *param) {
  if (tensor->device == param->device && tensor->dtype == param->dtype) {
    if (tensor->is_contiguous && param->is_contiguous) return tensor;
    if (has_strides(tensor, strides_like(param).at)) return tensor;
  }
  return copy_like(cx, tensor, param);
}

static tn_tensor *step_count(tn_context *cx, const tn_tensor *param, double count) {
  return tensor_fill(cx, tensor_new(cx, param->device, TN_FLOAT32, NO_INTS), count);
}

/* Claims a tensor of the state, of which the application may have been given an alias. */
static bool claim_state(tn_context *cx, tn_tensor *tensor) {
  if (!tensor || failed(cx)) return false;
  return reference_count(tensor->storage) == 1 ||
         (hold(cx, tensor) && claim_tensor_to_write(cx, tensor, "the optimizer's state"));
}

static void keep(tn_tensor **place, tn_tensor *tensor) {
  if (tensor && tensor != *place) REPLACE(place, tensor);
}

void follow_param(tn_context *cx, struct slot *slot) {
  struct memory *memory = &slot->memory;
  for (int m = 0; m < MOST_MOMENTS; m++) {
    if (!claim_state(cx, memory->moments[m])) continue;
    keep(&memory->moments[m], laid_out_like(cx, memory->moments[m], slot->param));
  }
  if (!claim_state(cx, memory->step)) return;
  keep(&memory->step,
       tensor_converted(cx, memory->step, slot->param->device, TN_FLOAT32, TN_PRESERVE_FORMAT));
}

void prepare_memory(tn_context *cx, const tn_optimizer *optimizer, const double *options,
                    struct slot *slot) {
  const struct algorithm *algorithm = optimizer->algorithm;
  struct memory *memory = &slot->memory;
  follow_param(cx, slot);
  for (int m = 0; m < MOST_MOMENTS; m++) {
    if (memory->moments[m] || !algorithm->uses_moment(options, m)) continue;
    double first = algorithm->first_moment ? algorithm->first_moment(optimizer->defaults) : 0;
    keep(&memory->moments[m], copy_like(cx, NUMBER(first), slot->param));
  }
  if (algorithm->counts_steps && !memory->step) keep(&memory->step, step_count(cx, slot->param, 0));
}

/* The tensor under a key, claimed; NULL if there is none. Older versions of PyTorch keep None. */
static tn_tensor *saved_moment(tn_context *cx, tn_dict *saved, const char *key,
                               const tn_tensor *param, int64_t number) {
  const struct dict_entry *entry = key ? dict_find(saved, key) : NULL;
  tn_tensor *moment = entry && entry->value ? state_handle(cx, saved, key, TN_KIND_TENSOR) : NULL;
  if (!moment || !claim_tensor(cx, moment, key)) return NULL;
  if (same_ints(shape_of(moment), shape_of(param))) return moment;
  return fail(cx, TN_ERROR_SHAPE,
              "parameter %" PRId64 " has the shape %s, but its '%s' in the state has %s", number,
              SHAPE_TEXT(param), key, SHAPE_TEXT(moment));
}

static struct memory read_moments(tn_context *cx, const struct algorithm *algorithm,
                                  const tn_tensor *param, int64_t number, tn_dict *saved) {
  struct memory memory = {.has_history = algorithm->counts_steps};
  if (algorithm->counts_steps) {
    double count = state_real(cx, saved, "step");
    require_in_range(cx, "the state's 'step'", RANGE_NOT_NEGATIVE, count);
    memory.step = step_count(cx, param, count);
  }
  for (int m = 0; m < MOST_MOMENTS; m++) {
    tn_tensor *moment = saved_moment(cx, saved, algorithm->moments[m], param, number);
    if (moment) {
      memory.moments[m] = copy_like(cx, moment, param);
      memory.has_history = true;
    } else if (m < algorithm->required_moments) {
      store_error(cx, TN_ERROR_ARGUMENT,
                  "the state of parameter %" PRId64 " has no '%s', which %s keeps", number,
                  algorithm->moments[m], algorithm->name);
    }
  }
  return memory;
}

/* Optimizers of the application's. */

/* What becomes of the tensors among some entries. */
struct conversion {
  enum { SHARE, LOAD, FOLLOW } purpose;
  const tn_tensor *param;
  tn_dtype dtype_before; /* of a parameter that has moved */
};

/* Loading widens to the parameter's dtype but never narrows, since an algorithm may keep float32
 * beside a half type. In a move, what had the parameter's dtype goes on having it. */
static tn_dtype dtype_for(const tn_tensor *tensor, const char *key, struct conversion how) {
  if (!is_floating(tensor->dtype) || strcmp(key, "step") == 0) return tensor->dtype;
  if (how.purpose == LOAD) return promote_types(tensor->dtype, how.param->dtype);
  return tensor->dtype == how.dtype_before ? how.param->dtype : tensor->dtype;
}

static void *converted_item(tn_context *cx, void *item, const char *key, struct conversion how) {
  tn_kind kind = tn_kind_of(item);
  if (kind == TN_KIND_NONE || kind == TN_KIND_SCALAR || kind == TN_KIND_STRING) return item;
  if (kind != TN_KIND_TENSOR) {
    return fail(cx, TN_ERROR_ARGUMENT,
                "a parameter's '%s' holds %s, but may hold only tensors, scalars, strings, None "
                "and lists of those",
                key, kind_phrase(kind));
  }
  tn_tensor *tensor = item;
  if (!hold(cx, tensor) || !claim_tensor(cx, tensor, key)) return NULL;
  if (how.purpose == SHARE) return tensor_detached(cx, tensor);
  struct device *device = how.param->device;
  tn_dtype dtype = dtype_for(tensor, key, how);
  if (is_floating(dtype) && !has_dtype(device, dtype)) dtype = TN_FLOAT32;
  return how.purpose == LOAD ? tensor_clone(cx, tensor, device, dtype, TN_PRESERVE_FORMAT)
                             : tensor_converted(cx, tensor, device, dtype, TN_PRESERVE_FORMAT);
}

static void *converted_value(tn_context *cx, void *value, const char *key, struct conversion how) {
  if (tn_kind_of(value) != TN_KIND_LIST) return converted_item(cx, value, key, how);
  const tn_list *list = value;
  tn_list *result = list_new(cx, list->count);
  for (int64_t i = 0; i < list->count && !failed(cx); i++) {
    list_set(result, i, converted_item(cx, list->items[i], key, how));
  }
  return result;
}

static tn_dict *converted_entries(tn_context *cx, tn_dict *entries, struct conversion how) {
  tn_dict *result = tn_dict_new(cx);
  if (!entries || !hold(cx, entries) || !read_dict(cx, entries, "a parameter's state")) {
    return result;
  }
  for (int64_t i = 0; i < entries->entries.count && !failed(cx); i++) {
    const struct dict_entry *entry = &entries->entries.at[i];
    dict_set_like(cx, result, entry, converted_value(cx, entry->value, entry->key, how));
  }
  return result;
}

static struct memory memory_of_entries(tn_dict *entries, const tn_tensor *param) {
  return (struct memory){.entries = entries, .device = param->device, .dtype = param->dtype};
}

tn_dict *live_entries(tn_context *cx, struct slot *slot) {
  const struct memory *memory = &slot->memory;
  if (memory->device != slot->param->device || memory->dtype != slot->param->dtype) {
    struct conversion how = {FOLLOW, slot->param, memory->dtype};
    struct memory moved =
        memory_of_entries(converted_entries(cx, memory->entries, how), slot->param);
    if (!failed(cx)) replace_memory(slot, &moved);
  }
  return memory->entries;
}

/* Both kinds. */

tn_dict *save_memory(tn_context *cx, const tn_optimizer *optimizer, const struct memory *memory) {
  if (optimizer->update) return converted_entries(cx, memory->entries, (struct conversion){SHARE});
  tn_dict *saved = tn_dict_new(cx);
  if (!memory->has_history) return saved;
  if (memory->step) tn_dict_set(cx, saved, "step", tensor_detached(cx, memory->step));
  for (int m = 0; m < MOST_MOMENTS; m++) {
    if (!memory->moments[m]) continue;
    tn_dict_set(cx, saved, optimizer->algorithm->moments[m],
                tensor_detached(cx, memory->moments[m]));
  }
  return saved;
}

struct memory read_memory(tn_context *cx, const tn_optimizer *optimizer, const tn_tensor *param,
                          int64_t number, tn_dict *saved) {
  if (saved->entries.count == 0) return (struct memory){.has_history = false};
  if (!optimizer->update) {
    return read_moments(cx, optimizer->algorithm, param, number, saved);
  }
  struct conversion how = {LOAD, param};
  return memory_of_entries(converted_entries(cx, saved, how), param);
}
