/* SequentialLR. Its table is a list of the milestones. */
#include "optim/schedulers/scheduler.h"

/* The child whose turn it is. */
static int64_t child_at(const tn_list *milestones, int64_t epoch) {
  int64_t index = 0;
  while (index < milestones->count && scalar_i64(milestones->items[index]) <= epoch) index++;
  return index;
}

/* A child's change works on its parent's copy of the options. */
static bool begin_child_change(tn_context *cx, const struct change *parent, int64_t index,
                               struct change *change) {
  if (!begin_change(cx, parent->scheduler->children->items[index], change)) return false;
  change->options = parent->options;
  return true;
}

static void step_sequence(tn_context *cx, struct change *change) {
  const tn_list *milestones = change->next.table;
  int64_t epoch = ++change->next.last_epoch, index = child_at(milestones, epoch);
  struct change child;
  if (!begin_child_change(cx, change, index, &child)) return;
  change->scheduler->is_calling_back = true;
  if (index > 0 && scalar_i64(milestones->items[index - 1]) == epoch) {
    const struct policy *policy = child.scheduler->policy;
    child.next.last_epoch = 0;
    set_rates(cx, &child, policy->first_rate ? policy->first_rate : policy->rate);
  } else {
    step_schedule(cx, &child);
  }
  change->scheduler->is_calling_back = false;
  change->next.last_lr = child.next.last_lr;
  commit_schedule(cx, &child);
}

static tn_list *milestone_list(tn_context *cx, const int64_t *milestones, int64_t count,
                               int64_t children) {
  if (!require_list(cx, milestones, count, "milestones")) return NULL;
  if (count != children - 1) {
    return fail(cx, TN_ERROR_ARGUMENT,
                "%" PRId64 " schedulers need %" PRId64 " milestones, but there are %" PRId64,
                children, children - 1, count);
  }
  tn_list *list = list_new(cx, count);
  for (int64_t i = 0; i < count; i++) {
    if (i > 0 && milestones[i] < milestones[i - 1]) {
      return fail(cx, TN_ERROR_ARGUMENT,
                  "the milestones must rise, but %" PRId64 " follows %" PRId64, milestones[i],
                  milestones[i - 1]);
    }
    list_set(list, i, tn_scalar_i64(cx, milestones[i]));
  }
  return list;
}

static void save_sequence(tn_context *cx, const tn_scheduler *scheduler, tn_dict *state) {
  const tn_list *children = scheduler->children;
  tn_list *states = list_new(cx, children->count);
  for (int64_t i = 0; i < children->count && read_scheduler(cx, children->items[i]); i++) {
    list_set(states, i, save_schedule(cx, children->items[i]));
  }
  tn_dict_set(cx, state, "_milestones", scheduler->schedule.table);
  tn_dict_set(cx, state, "_schedulers", states);
}

static void load_milestones(tn_context *cx, struct change *change, tn_dict *state) {
  require_policy_key(cx, change, state, "_milestones");
  int64_t count = change->scheduler->children->count - 1;
  double *saved = call_allocate(cx, count, sizeof *saved);
  int64_t *milestones = call_allocate(cx, count, sizeof *milestones);
  state_reals(cx, state, "_milestones", saved, count);
  for (int64_t i = 0; i < count && !failed(cx); i++) {
    if (require_in_range(cx, "a milestone", RANGE_WHOLE, saved[i]))
      milestones[i] = (int64_t)saved[i];
  }
  change->next.table = milestone_list(cx, milestones, count, count + 1);
}

struct changes load_children(tn_context *cx, const tn_scheduler *scheduler, tn_dict *state) {
  const tn_list *children = scheduler->children;
  const tn_list *states = children ? state_handle(cx, state, "_schedulers", TN_KIND_LIST) : NULL;
  if (!states) return (struct changes){NULL, 0};
  if (states->count != children->count) {
    store_error(cx, TN_ERROR_ARGUMENT, "the state has %" PRId64 " schedulers, not %" PRId64,
                states->count, children->count);
  }
  struct changes changes = {call_allocate(cx, children->count, sizeof(struct change)),
                            children->count};
  for (int64_t i = 0; i < changes.count && !failed(cx); i++) {
    if (read_dict(cx, states->items[i], "an item of '_schedulers'") &&
        begin_change(cx, children->items[i], &changes.at[i])) {
      load_schedule(cx, &changes.at[i], states->items[i]);
    }
  }
  return changes;
}

static const struct policy sequential_lr = {
    .name = "SequentialLR",
    .step = step_sequence,
    .save = save_sequence,
    .load = load_milestones,
};

static tn_list *child_list(tn_context *cx, const tn_optimizer *optimizer,
                           tn_scheduler *const *schedulers, int64_t count) {
  if (!require_list(cx, schedulers, count, "schedulers")) return NULL;
  if (count == 0) return fail(cx, TN_ERROR_ARGUMENT, "the list of schedulers is empty");
  tn_list *children = list_new(cx, count);
  for (int64_t i = 0; i < count && read_scheduler(cx, schedulers[i]); i++) {
    if (!schedulers[i]->policy->rate) {
      store_error(cx, TN_ERROR_ARGUMENT,
                  "scheduler %" PRId64 " is a %s, which cannot be in a sequence", i,
                  schedulers[i]->policy->name);
    } else if (schedulers[i]->optimizer != optimizer) {
      store_error(cx, TN_ERROR_ARGUMENT, "scheduler %" PRId64 " belongs to another optimizer", i);
    }
    list_set(children, i, schedulers[i]);
  }
  return children;
}

/* Each child set the rates as it was made. That is taken back, and the first one starts again. */
static void start_sequence(tn_context *cx, struct change *change) {
  int64_t count = change->scheduler->children->count, first = child_at(change->next.table, 0);
  struct change *children = call_allocate(cx, count, sizeof *children);
  for (int64_t i = 0; i < count && children && begin_child_change(cx, change, i, &children[i]);
       i++) {
    children[i].next.last_epoch--;
  }
  if (!children || failed(cx)) return;
  for (int64_t g = 0; g < change->groups; g++) {
    double initial = *schedule_option(change, g, INITIAL_LR);
    row_of(change, g)[change->lr] = isnan(initial) ? base_rate(cx, &children[first], g) : initial;
  }
  change->is_initial = children[first].is_initial = true;
  children[first].next.step_count = 0;
  step_schedule(cx, &children[first]);
  change->next.last_epoch++;
  change->next.last_lr = children[first].next.last_lr;
  /* The first one goes last, in case it is in the list again. */
  for (int64_t i = 1; i <= count; i++) commit_schedule(cx, &children[(first + i) % count]);
}

static const tn_optim_sequential_lr_options sequential_defaults = {.last_epoch = -1};

void tn_optim_sequential_lr_options_init(tn_optim_sequential_lr_options *options, uint64_t size) {
  init_options(options, size, &sequential_defaults, sizeof sequential_defaults);
}

tn_scheduler *tn_optim_sequential_lr(tn_context *cx, tn_optimizer *optimizer,
                                     tn_scheduler *const *schedulers, int64_t schedulers_count,
                                     const int64_t *milestones, int64_t milestones_count,
                                     const tn_optim_sequential_lr_options *options) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optim_sequential_lr")) return NULL;
  tn_optim_sequential_lr_options chosen = sequential_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  require_handle(cx, optimizer, TN_KIND_OPTIMIZER, "optimizer");
  tn_list *children = child_list(cx, optimizer, schedulers, schedulers_count);
  struct schedule settings = {
      chosen.last_epoch,
      .table = milestone_list(cx, milestones, milestones_count, schedulers_count)};
  tn_scheduler *scheduler = scheduler_new(cx, &sequential_lr, optimizer, &settings);
  struct change change;
  if (begin_change(cx, scheduler, &change)) {
    scheduler->children = tn_retain(children);
    start_sequence(cx, &change);
    commit_change(cx, &change);
  }
  return call_end(cx, &frame, scheduler);
}
