/* StepLR, MultiStepLR and ExponentialLR, which multiply the rate by gamma. */
#include <stdlib.h>

#include "optim/schedulers/scheduler.h"

static void check_gamma(tn_context *cx, const struct schedule *schedule) {
  require_in_range(cx, "gamma", RANGE_NOT_NEGATIVE, schedule->decay.gamma);
}

static void check_step(tn_context *cx, const struct schedule *schedule) {
  check_gamma(cx, schedule);
  require_at_least(cx, schedule->decay.step_size, 1, "step_size");
}

static double step_rate(tn_context *cx, struct change *change, int64_t group) {
  const struct schedule *now = &change->next;
  bool decays = now->last_epoch != 0 && now->last_epoch % now->decay.step_size == 0;
  return current_rate(cx, change, group) * (decays ? now->decay.gamma : 1);
}

static const struct policy step_lr = {
    .name = "StepLR",
    .fields = {FIELD("step_size", INT, decay.step_size), FIELD("gamma", REAL, decay.gamma)},
    .check = check_step,
    .rate = step_rate,
    .first_rate = base_rate,
};

static const tn_optim_step_lr_options step_defaults = {.gamma = 0.1, .last_epoch = -1};

void tn_optim_step_lr_options_init(tn_optim_step_lr_options *options, uint64_t size) {
  init_options(options, size, &step_defaults, sizeof step_defaults);
}

tn_scheduler *tn_optim_step_lr(tn_context *cx, tn_optimizer *optimizer, int64_t step_size,
                               const tn_optim_step_lr_options *options) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optim_step_lr")) return NULL;
  tn_optim_step_lr_options chosen = step_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct schedule settings = {chosen.last_epoch, .decay = {chosen.gamma, step_size}};
  return call_end(cx, &frame, scheduler_started(cx, &step_lr, optimizer, &settings));
}

/* MultiStepLR's table is a dict of how often each milestone was given. */

static int64_t times_given(const tn_dict *milestones, int64_t epoch) {
  const struct dict_entry *entry = dict_find_int(milestones, epoch);
  return entry ? scalar_i64(entry->value) : 0;
}

static double multi_step_rate(tn_context *cx, struct change *change, int64_t group) {
  const struct schedule *now = &change->next;
  double times = (double)times_given(now->table, now->last_epoch);
  return current_rate(cx, change, group) * pow(now->decay.gamma, times);
}

static double multi_step_first_rate(tn_context *cx, struct change *change, int64_t group) {
  const tn_dict *milestones = change->next.table;
  double times = 0;
  for (int64_t i = 0; i < milestones->entries.count; i++) {
    const struct dict_entry *entry = &milestones->entries.at[i];
    if (strtoll(entry->key, NULL, 10) <= 0) times += scalar_f64(entry->value);
  }
  return base_rate(cx, change, group) * pow(change->next.decay.gamma, times);
}

static tn_dict *count_milestones(tn_context *cx, const int64_t *milestones, int64_t count) {
  tn_dict *table = require_list(cx, milestones, count, "milestones") ? tn_dict_new(cx) : NULL;
  for (int64_t i = 0; i < count && !failed(cx); i++) {
    tn_dict_set_int(cx, table, milestones[i],
                    tn_scalar_i64(cx, times_given(table, milestones[i]) + 1));
  }
  return table;
}

static tn_dict *copy_milestones(tn_context *cx, const tn_dict *milestones) {
  tn_dict *copy = tn_dict_new(cx);
  for (int64_t i = 0; !failed(cx) && i < milestones->entries.count; i++) {
    const struct dict_entry *entry = &milestones->entries.at[i];
    const tn_tensor *times = tn_kind_of(entry->value) == TN_KIND_SCALAR ? entry->value : NULL;
    if (!entry->key_is_int || !times || !is_integer(times->dtype) || scalar_i64(times) < 0) {
      store_error(cx, TN_ERROR_ARGUMENT, "the state's 'milestones' must map epochs to counts");
    }
    dict_set_like(cx, copy, entry, entry->value);
  }
  return copy;
}

static void save_milestones(tn_context *cx, const tn_scheduler *scheduler, tn_dict *state) {
  tn_dict_set(cx, state, "milestones", copy_milestones(cx, scheduler->schedule.table));
}

static void load_milestones(tn_context *cx, struct change *change, tn_dict *state) {
  require_policy_key(cx, change, state, "milestones");
  change->next.table = copy_milestones(cx, state_handle(cx, state, "milestones", TN_KIND_DICT));
}

static const struct policy multi_step_lr = {
    .name = "MultiStepLR",
    .fields = {FIELD("gamma", REAL, decay.gamma)},
    .check = check_gamma,
    .rate = multi_step_rate,
    .first_rate = multi_step_first_rate,
    .save = save_milestones,
    .load = load_milestones,
};

static const tn_optim_multi_step_lr_options multi_step_defaults = {.gamma = 0.1, .last_epoch = -1};

void tn_optim_multi_step_lr_options_init(tn_optim_multi_step_lr_options *options, uint64_t size) {
  init_options(options, size, &multi_step_defaults, sizeof multi_step_defaults);
}

tn_scheduler *tn_optim_multi_step_lr(tn_context *cx, tn_optimizer *optimizer,
                                     const int64_t *milestones, int64_t milestones_count,
                                     const tn_optim_multi_step_lr_options *options) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optim_multi_step_lr")) return NULL;
  tn_optim_multi_step_lr_options chosen = multi_step_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct schedule settings = {chosen.last_epoch,
                              .table = count_milestones(cx, milestones, milestones_count),
                              .decay = {chosen.gamma}};
  return call_end(cx, &frame, scheduler_started(cx, &multi_step_lr, optimizer, &settings));
}

static double exponential_rate(tn_context *cx, struct change *change, int64_t group) {
  return current_rate(cx, change, group) * (change->is_initial ? 1 : change->next.decay.gamma);
}

/* The states of the other two have all of ExponentialLR's keys. */
static void refuse_other_decays(tn_context *cx, struct change *change, tn_dict *state) {
  (void)change;
  if (!dict_find(state, "step_size") && !dict_find(state, "milestones")) return;
  store_error(cx, TN_ERROR_ARGUMENT,
              "the state has 'step_size' or 'milestones', so it was not saved by ExponentialLR");
}

static const struct policy exponential_lr = {
    .name = "ExponentialLR",
    .fields = {FIELD("gamma", REAL, decay.gamma)},
    .check = check_gamma,
    .rate = exponential_rate,
    .first_rate = base_rate,
    .load = refuse_other_decays,
};

static const tn_optim_exponential_lr_options exponential_defaults = {.last_epoch = -1};

void tn_optim_exponential_lr_options_init(tn_optim_exponential_lr_options *options, uint64_t size) {
  init_options(options, size, &exponential_defaults, sizeof exponential_defaults);
}

tn_scheduler *tn_optim_exponential_lr(tn_context *cx, tn_optimizer *optimizer, double gamma,
                                      const tn_optim_exponential_lr_options *options) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optim_exponential_lr")) return NULL;
  tn_optim_exponential_lr_options chosen = exponential_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct schedule settings = {chosen.last_epoch, .decay = {gamma}};
  return call_end(cx, &frame, scheduler_started(cx, &exponential_lr, optimizer, &settings));
}
