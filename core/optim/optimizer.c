/* An optimizer's groups and their options. */
#include "optim/optimizer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/autograd.h>

#include "runtime/handle_set.h"
#include "runtime/list.h"

static void dispose_optimizer(void *object, struct graveyard *dead) {
  tn_optimizer *optimizer = object;
  for (int64_t g = 0; g < optimizer->groups.count; g++) {
    const struct group *group = &optimizer->groups.at[g];
    for (int64_t i = 0; i < group->count; i++) {
      release_into(dead, group->slots[i].param);
      release_into(dead, group->slots[i].step);
      for (int m = 0; m < MOST_MOMENTS; m++) release_into(dead, group->slots[i].moments[m]);
    }
    free(group->slots);
  }
  free(optimizer->groups.at);
  free(optimizer);
}

static const struct object_class optimizer_class = {TN_KIND_OPTIMIZER, dispose_optimizer};

bool read_optimizer(tn_context *cx, tn_optimizer *optimizer) {
  return require_handle(cx, optimizer, TN_KIND_OPTIMIZER, "optimizer") &&
         claim_read(cx, &optimizer->claim, "the optimizer");
}

bool write_optimizer(tn_context *cx, tn_optimizer *optimizer) {
  return require_handle(cx, optimizer, TN_KIND_OPTIMIZER, "optimizer") &&
         claim_write(cx, &optimizer->claim, "the optimizer");
}

static bool require_option(tn_context *cx, const struct algorithm *algorithm, int index,
                           double value) {
  const char *wanted = NULL;
  switch (algorithm->options[index].range) {
    case RANGE_ANY: wanted = isfinite(value) ? NULL : "finite"; break;
    case RANGE_NOT_NEGATIVE:
      wanted = isfinite(value) && value >= 0 ? NULL : "finite and at least 0";
      break;
    case RANGE_BELOW_ONE: wanted = value >= 0 && value < 1 ? NULL : "at least 0 and below 1"; break;
    case RANGE_FLAG: wanted = value == 0 || value == 1 ? NULL : "0 or 1"; break;
  }
  if (!wanted) return !failed(cx);
  return refuse(cx, TN_ERROR_ARGUMENT, "%s must be %s, but is %g", algorithm->options[index].name,
                wanted, value);
}

/* Whether each is a leaf that the optimizer does not have yet. */
static bool require_new_params(tn_context *cx, const tn_optimizer *optimizer, tensor_list params) {
  if (!require_list(cx, ITEMS(params), "params")) return false;
  tn_dict *seen = tn_dict_new(cx);
  for (int64_t g = 0; g < optimizer->groups.count; g++) {
    const struct group *group = &optimizer->groups.at[g];
    for (int64_t i = 0; i < group->count; i++) first_sight(cx, seen, group->slots[i].param);
  }
  for (int64_t i = 0; i < params.count && !failed(cx); i++) {
    char name[48];
    snprintf(name, sizeof name, "item %" PRId64 " of params", i);
    if (!read_tensor(cx, params.at[i], name)) break;
    if (!tn_is_leaf(cx, params.at[i])) {
      store_error(cx, TN_ERROR_AUTOGRAD, "%s is not a leaf, so it collects no gradient", name);
    } else if (!first_sight(cx, seen, params.at[i])) {
      store_error(cx, TN_ERROR_ARGUMENT, "%s was already given to this optimizer", name);
    }
  }
  return !failed(cx);
}

static void add_group(tn_context *cx, tn_optimizer *optimizer, tensor_list params) {
  if (!require_new_params(cx, optimizer, params) || !RESERVE(cx, &optimizer->groups, 1)) return;
  struct slot *slots = heap_zeros(cx, params.count, sizeof *slots);
  if (!slots) return;
  for (int64_t i = 0; i < params.count; i++) slots[i].param = tn_retain(params.at[i]);
  struct group *group = &optimizer->groups.at[optimizer->groups.count++];
  *group = (struct group){.slots = slots, .count = params.count};
  memcpy(group->options, optimizer->defaults, sizeof group->options);
}

tn_optimizer *optimizer_new(tn_context *cx, const struct algorithm *algorithm, tensor_list params,
                            const double options[MOST_OPTIONS]) {
  for (int i = 0; i < MOST_OPTIONS && algorithm->options[i].name; i++) {
    require_option(cx, algorithm, i, options[i]);
  }
  if (params.count == 0) return fail(cx, TN_ERROR_ARGUMENT, "the list of params is empty");
  tn_optimizer *optimizer = object_new(cx, &optimizer_class, sizeof *optimizer);
  if (!optimizer) return NULL;
  optimizer->algorithm = algorithm;
  memcpy(optimizer->defaults, options, sizeof optimizer->defaults);
  add_group(cx, optimizer, params);
  return optimizer;
}

int64_t tn_optimizer_add_param_group(tn_context *cx, tn_optimizer *optimizer,
                                     tn_tensor *const *params, int64_t params_count) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optimizer_add_param_group")) return 0;
  if (write_optimizer(cx, optimizer)) add_group(cx, optimizer, (tensor_list){params, params_count});
  int64_t number = failed(cx) ? 0 : optimizer->groups.count - 1;
  call_end(cx, &frame, NULL);
  return number;
}

int64_t tn_optimizer_group_count(tn_context *cx, tn_optimizer *optimizer) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optimizer_group_count")) return 0;
  int64_t count = read_optimizer(cx, optimizer) ? optimizer->groups.count : 0;
  call_end(cx, &frame, NULL);
  return count;
}

static struct group *group_at(tn_context *cx, tn_optimizer *optimizer, int64_t number) {
  if (!read_optimizer(cx, optimizer)) return NULL;
  if (number >= 0 && number < optimizer->groups.count) return &optimizer->groups.at[number];
  return fail(cx, TN_ERROR_INDEX, "there is no group %" PRId64 "; the optimizer has %" PRId64,
              number, optimizer->groups.count);
}

tn_list *tn_optimizer_params(tn_context *cx, tn_optimizer *optimizer, int64_t group) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optimizer_params")) return NULL;
  const struct group *found = group_at(cx, optimizer, group);
  tn_list *params = found ? list_new(cx, found->count) : NULL;
  for (int64_t i = 0; params && i < found->count; i++) list_set(params, i, found->slots[i].param);
  return call_end(cx, &frame, params);
}

/* The option's position; 0 on failure. */
static int option_index(tn_context *cx, const struct algorithm *algorithm, const char *name) {
  if (!require_pointer(cx, name, "name")) return 0;
  for (int i = 0; i < MOST_OPTIONS && algorithm->options[i].name; i++) {
    if (strcmp(algorithm->options[i].name, name) == 0) return i;
  }
  store_error(cx, TN_ERROR_ARGUMENT, "%s has no option '%s'", algorithm->name, name);
  return 0;
}

static double get_option(tn_context *cx, const char *call, tn_optimizer *optimizer, int64_t number,
                         const char *name) {
  call_frame frame;
  if (!call_begin(cx, &frame, call)) return NAN;
  const struct group *group = group_at(cx, optimizer, number);
  double value = group ? group->options[option_index(cx, optimizer->algorithm, name)] : NAN;
  call_end(cx, &frame, NULL);
  return failed(cx) ? NAN : value;
}

static void set_option(tn_context *cx, const char *call, tn_optimizer *optimizer, int64_t number,
                       const char *name, double value) {
  call_frame frame;
  if (!call_begin(cx, &frame, call)) return;
  bool all = number == TN_ALL_GROUPS;
  if (write_optimizer(cx, optimizer) && (all || group_at(cx, optimizer, number))) {
    int index = option_index(cx, optimizer->algorithm, name);
    require_option(cx, optimizer->algorithm, index, value);
    for (int64_t g = 0; g < optimizer->groups.count && !failed(cx); g++) {
      if (all || g == number) optimizer->groups.at[g].options[index] = value;
    }
  }
  call_end(cx, &frame, NULL);
}

double tn_optimizer_get_option(tn_context *cx, tn_optimizer *optimizer, int64_t group,
                               const char *name) {
  return get_option(cx, "optimizer_get_option", optimizer, group, name);
}

void tn_optimizer_set_option(tn_context *cx, tn_optimizer *optimizer, int64_t group,
                             const char *name, double value) {
  set_option(cx, "optimizer_set_option", optimizer, group, name, value);
}

double tn_optimizer_get_lr(tn_context *cx, tn_optimizer *optimizer, int64_t group) {
  return get_option(cx, "optimizer_get_lr", optimizer, group, "lr");
}

void tn_optimizer_set_lr(tn_context *cx, tn_optimizer *optimizer, int64_t group, double lr) {
  set_option(cx, "optimizer_set_lr", optimizer, group, "lr", lr);
}
