/* CosineAnnealingLR and CosineAnnealingWarmRestarts. */
#include "optim/schedulers/scheduler.h"

/* Falls from 2 to 0 over a period. */
static double wave(double epoch, int64_t period) {
  return 1 + cos(M_PI * epoch / (double)period);
}

static double on_wave(tn_context *cx, struct change *change, int64_t group, double height) {
  double lowest = change->next.cosine.eta_min;
  return lowest + (base_rate(cx, change, group) - lowest) * height / 2;
}

static void check_cosine(tn_context *cx, const struct schedule *schedule) {
  require_between(cx, (double)schedule->cosine.t_max, 1, 0x1p53, "t_max");
  require_in_range(cx, "eta_min", RANGE_ANY, schedule->cosine.eta_min);
}

/* Like PyTorch's, it works from the rate before, so that other changes to that are kept. */
static double cosine_rate(tn_context *cx, struct change *change, int64_t group) {
  const struct schedule *now = &change->next;
  int64_t period = now->cosine.t_max;
  double lr = current_rate(cx, change, group), lowest = now->cosine.eta_min;
  double epoch = (double)now->last_epoch;
  if (change->is_initial) return lr;
  if ((now->last_epoch - 1 - period) % (2 * period) == 0) {
    /* The epoch before was a trough, from which there is no ratio. */
    return lr + (base_rate(cx, change, group) - lowest) * (1 - cos(M_PI / (double)period)) / 2;
  }
  return wave(epoch, period) / wave(epoch - 1, period) * (lr - lowest) + lowest;
}

static double cosine_first_rate(tn_context *cx, struct change *change, int64_t group) {
  return on_wave(cx, change, group, 2);
}

static const struct policy cosine_annealing_lr = {
    .name = "CosineAnnealingLR",
    .fields = {FIELD("T_max", INT, cosine.t_max), FIELD("eta_min", REAL, cosine.eta_min)},
    .check = check_cosine,
    .rate = cosine_rate,
    .first_rate = cosine_first_rate,
};

static const tn_optim_cosine_annealing_lr_options cosine_defaults = {.last_epoch = -1};

void tn_optim_cosine_annealing_lr_options_init(tn_optim_cosine_annealing_lr_options *options,
                                               uint64_t size) {
  init_options(options, size, &cosine_defaults, sizeof cosine_defaults);
}

tn_scheduler *tn_optim_cosine_annealing_lr(tn_context *cx, tn_optimizer *optimizer, int64_t t_max,
                                           const tn_optim_cosine_annealing_lr_options *options) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optim_cosine_annealing_lr")) return NULL;
  tn_optim_cosine_annealing_lr_options chosen = cosine_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct schedule settings = {chosen.last_epoch,
                              .cosine = {.eta_min = chosen.eta_min, .t_max = t_max}};
  return call_end(cx, &frame, scheduler_started(cx, &cosine_annealing_lr, optimizer, &settings));
}

static void check_restarts(tn_context *cx, const struct schedule *schedule) {
  require_at_least(cx, schedule->cosine.t_0, 1, "t_0");
  require_at_least(cx, schedule->cosine.t_i, 1, "T_i");
  require_at_least(cx, schedule->cosine.t_mult, 1, "t_mult");
  require_between(cx, schedule->cosine.t_cur, -1, 0x1p53, "T_cur");
  require_in_range(cx, "eta_min", RANGE_ANY, schedule->cosine.eta_min);
}

static double restarts_rate(tn_context *cx, struct change *change, int64_t group) {
  return on_wave(cx, change, group, wave(change->next.cosine.t_cur, change->next.cosine.t_i));
}

static void lengthen_period(struct schedule *now) {
  if (__builtin_mul_overflow(now->cosine.t_i, now->cosine.t_mult, &now->cosine.t_i)) {
    now->cosine.t_i = INT64_MAX;
  }
}

static void move_to_epoch(tn_context *cx, struct change *change, double epoch) {
  struct schedule *now = &change->next;
  now->last_epoch = (int64_t)epoch;
  now->cosine.t_i = now->cosine.t_0;
  now->cosine.t_cur = now->cosine.t_mult == 1 ? fmod(epoch, (double)now->cosine.t_0) : epoch;
  while (now->cosine.t_cur >= (double)now->cosine.t_i) {
    now->cosine.t_cur -= (double)now->cosine.t_i;
    lengthen_period(now);
  }
  set_rates(cx, change, restarts_rate);
}

static void step_restarts(tn_context *cx, struct change *change) {
  struct schedule *now = &change->next;
  if (now->last_epoch < 0) {
    move_to_epoch(cx, change, 0);
    return;
  }
  now->last_epoch++;
  now->cosine.t_cur++;
  if (now->cosine.t_cur >= (double)now->cosine.t_i) {
    now->cosine.t_cur = fmod(now->cosine.t_cur, (double)now->cosine.t_i);
    lengthen_period(now);
  }
  set_rates(cx, change, restarts_rate);
}

static const struct policy cosine_annealing_warm_restarts = {
    .name = "CosineAnnealingWarmRestarts",
    .fields = {FIELD("T_0", INT, cosine.t_0), FIELD("T_i", INT, cosine.t_i),
               FIELD("T_mult", INT, cosine.t_mult), FIELD("eta_min", REAL, cosine.eta_min),
               FIELD("T_cur", REAL, cosine.t_cur)},
    .check = check_restarts,
    .rate = restarts_rate,
    .step = step_restarts,
};

static const tn_optim_cosine_annealing_warm_restarts_options restarts_defaults = {.t_mult = 1,
                                                                                  .last_epoch = -1};

void tn_optim_cosine_annealing_warm_restarts_options_init(
    tn_optim_cosine_annealing_warm_restarts_options *options, uint64_t size) {
  init_options(options, size, &restarts_defaults, sizeof restarts_defaults);
}

tn_scheduler *tn_optim_cosine_annealing_warm_restarts(
    tn_context *cx, tn_optimizer *optimizer, int64_t t_0,
    const tn_optim_cosine_annealing_warm_restarts_options *options) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optim_cosine_annealing_warm_restarts")) return NULL;
  tn_optim_cosine_annealing_warm_restarts_options chosen = restarts_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct schedule settings = {chosen.last_epoch, .cosine = {.eta_min = chosen.eta_min,
                                                            .t_cur = (double)chosen.last_epoch,
                                                            .t_0 = t_0,
                                                            .t_i = t_0,
                                                            .t_mult = chosen.t_mult}};
  return call_end(cx, &frame,
                  scheduler_started(cx, &cosine_annealing_warm_restarts, optimizer, &settings));
}

void tn_scheduler_step_epoch(tn_context *cx, tn_scheduler *scheduler, double epoch) {
  call_frame frame;
  if (!call_begin(cx, &frame, "scheduler_step_epoch")) return;
  struct change change;
  if (begin_change(cx, scheduler, &change) && require_between(cx, epoch, 0, 0x1p53, "epoch")) {
    if (scheduler->policy == &cosine_annealing_warm_restarts) {
      move_to_epoch(cx, &change, epoch);
      commit_change(cx, &change);
    } else {
      store_error(cx, TN_ERROR_ARGUMENT, "only CosineAnnealingWarmRestarts takes an epoch, not %s",
                  scheduler->policy->name);
    }
  }
  call_end(cx, &frame, NULL);
}
