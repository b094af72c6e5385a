/* ReduceLROnPlateau. Its table is a list of each group's lowest rate. */
#include "optim/schedulers/scheduler.h"

const char *const metric_modes[] = {"min", "max", NULL};
static const char *const threshold_modes[] = {"rel", "abs", NULL};

static void check_plateau(tn_context *cx, const struct schedule *schedule) {
  require_constant(cx, schedule->plateau.mode, TN_METRIC_MODE_MIN, TN_METRIC_MODE_MAX, "mode");
  require_constant(cx, schedule->plateau.threshold_mode, TN_THRESHOLD_MODE_REL,
                   TN_THRESHOLD_MODE_ABS, "threshold_mode");
  require_in_range(cx, "factor", RANGE_BELOW_ONE, schedule->plateau.factor);
  require_in_range(cx, "threshold", RANGE_ANY, schedule->plateau.threshold);
  require_in_range(cx, "eps", RANGE_ANY, schedule->plateau.eps);
  require_at_least(cx, schedule->plateau.patience, 0, "patience");
  require_at_least(cx, schedule->plateau.cooldown, 0, "cooldown");
  require_between(cx, (double)schedule->plateau.num_bad_epochs, 0, 0x1p53, "num_bad_epochs");
  require_between(cx, schedule->plateau.best, -INFINITY, INFINITY, "best");
}

static bool is_better(const struct schedule *now, double metric) {
  bool falls = now->plateau.mode == TN_METRIC_MODE_MIN;
  double best = now->plateau.best,
         margin = falls ? -now->plateau.threshold : now->plateau.threshold;
  double bar =
      now->plateau.threshold_mode == TN_THRESHOLD_MODE_REL ? best * (1 + margin) : best + margin;
  return falls ? metric < bar : metric > bar;
}

static double reduced_rate(tn_context *cx, struct change *change, int64_t group) {
  const struct schedule *now = &change->next;
  const tn_list *min_lrs = now->table;
  double lowest =
      group < min_lrs->count ? scalar_f64(min_lrs->items[group]) : now->plateau.default_min_lr;
  if (isnan(lowest)) {
    store_error(cx, TN_ERROR_STATE,
                "min_lrs has nothing for group %" PRId64
                "; add every group before making the "
                "scheduler, or give it one min_lr",
                group);
  }
  double lr = current_rate(cx, change, group), reduced = fmax(lr * now->plateau.factor, lowest);
  return lr - reduced > now->plateau.eps ? reduced : lr;
}

static void take_metric(tn_context *cx, struct change *change, double metric) {
  struct schedule *now = &change->next;
  now->last_epoch++;
  now->plateau.num_bad_epochs++;
  if (is_better(now, metric)) {
    now->plateau.best = metric;
    now->plateau.num_bad_epochs = 0;
  }
  if (now->plateau.cooldown_counter > 0) {
    now->plateau.cooldown_counter--;
    now->plateau.num_bad_epochs = 0;
  }
  bool reduces = now->plateau.num_bad_epochs > now->plateau.patience;
  if (reduces) {
    now->plateau.cooldown_counter = now->plateau.cooldown;
    now->plateau.num_bad_epochs = 0;
  }
  set_rates(cx, change, reduces ? reduced_rate : current_rate);
}

static void refuse_plain_step(tn_context *cx, struct change *change) {
  (void)change;
  store_error(cx, TN_ERROR_ARGUMENT,
              "ReduceLROnPlateau needs a metric; call tn_scheduler_step_metrics");
}

static void save_plateau(tn_context *cx, const tn_scheduler *scheduler, tn_dict *state) {
  const struct schedule *schedule = &scheduler->schedule;
  double common = schedule->plateau.default_min_lr;
  tn_dict_set(cx, state, "default_min_lr", isnan(common) ? NULL : tn_scalar_f64(cx, common));
  tn_dict_set(cx, state, "min_lrs", schedule->table);
  put_real(cx, state, "mode_worse", worst_metric(schedule->plateau.mode));
}

static void load_plateau(tn_context *cx, struct change *change, tn_dict *state) {
  change->next.table = state_group_rates(cx, change, state, "min_lrs", change->next.table);
  const struct dict_entry *common = dict_find(state, "default_min_lr");
  if (!common) return;
  change->next.plateau.default_min_lr = common->value ? state_real(cx, state, common->key) : NAN;
}

static const struct policy reduce_lr_on_plateau = {
    .name = "ReduceLROnPlateau",
    .fields = {FIELD("factor", REAL, plateau.factor), FIELD("patience", INT, plateau.patience),
               FIELD("cooldown", INT, plateau.cooldown), FIELD("eps", REAL, plateau.eps),
               FIELD("mode", WORD, plateau.mode, metric_modes),
               FIELD("threshold", REAL, plateau.threshold),
               FIELD("threshold_mode", WORD, plateau.threshold_mode, threshold_modes),
               FIELD("best", REAL, plateau.best),
               FIELD("cooldown_counter", INT, plateau.cooldown_counter),
               FIELD("num_bad_epochs", INT, plateau.num_bad_epochs)},
    .check = check_plateau,
    .step = refuse_plain_step,
    .save = save_plateau,
    .load = load_plateau,
};

static tn_list *lowest_rates(tn_context *cx, const struct change *change,
                             const tn_optim_reduce_lr_on_plateau_options *chosen) {
  bool is_listed = chosen->min_lrs_count != 0;
  if (is_listed)
    require_one_per_group(cx, change, chosen->min_lrs, chosen->min_lrs_count, "min_lrs");
  tn_list *rates = list_new(cx, change->groups);
  for (int64_t g = 0; g < change->groups && !failed(cx); g++) {
    double lowest = is_listed ? chosen->min_lrs[g] : chosen->min_lr;
    require_in_range(cx, "min_lr", RANGE_ANY, lowest);
    list_set(rates, g, tn_scalar_f64(cx, lowest));
  }
  return rates;
}

static const tn_optim_reduce_lr_on_plateau_options plateau_defaults = {
    .factor = 0.1, .patience = 10, .threshold = 1e-4, .eps = 1e-8};

void tn_optim_reduce_lr_on_plateau_options_init(tn_optim_reduce_lr_on_plateau_options *options,
                                                uint64_t size) {
  init_options(options, size, &plateau_defaults, sizeof plateau_defaults);
}

tn_scheduler *tn_optim_reduce_lr_on_plateau(tn_context *cx, tn_optimizer *optimizer,
                                            const tn_optim_reduce_lr_on_plateau_options *options) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optim_reduce_lr_on_plateau")) return NULL;
  tn_optim_reduce_lr_on_plateau_options chosen = plateau_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct schedule settings = {
      .plateau = {.factor = chosen.factor,
                  .threshold = chosen.threshold,
                  .eps = chosen.eps,
                  .best = worst_metric(chosen.mode),
                  .default_min_lr = chosen.min_lrs_count != 0 ? NAN : chosen.min_lr,
                  .patience = chosen.patience,
                  .cooldown = chosen.cooldown,
                  .mode = chosen.mode,
                  .threshold_mode = chosen.threshold_mode}};
  tn_scheduler *scheduler = scheduler_new(cx, &reduce_lr_on_plateau, optimizer, &settings);
  struct change change;
  if (begin_change(cx, scheduler, &change)) {
    change.next.table = lowest_rates(cx, &change, &chosen);
    set_rates(cx, &change, current_rate);
    commit_schedule(cx, &change);
  }
  return call_end(cx, &frame, scheduler);
}

void tn_scheduler_step_metrics(tn_context *cx, tn_scheduler *scheduler, double metrics) {
  call_frame frame;
  if (!call_begin(cx, &frame, "scheduler_step_metrics")) return;
  struct change change;
  if (begin_change(cx, scheduler, &change)) {
    if (scheduler->policy == &reduce_lr_on_plateau) {
      take_metric(cx, &change, metrics);
      commit_change(cx, &change);
    } else {
      store_error(cx, TN_ERROR_ARGUMENT, "%s takes no metric; call tn_scheduler_step",
                  scheduler->policy->name);
    }
  }
  call_end(cx, &frame, NULL);
}
