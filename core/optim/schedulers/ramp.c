/* ConstantLR and LinearLR, which put a factor on the rate for the first epochs. Like PyTorch's,
 * they work from the rate before, so that other changes to it are kept. */
#include "optim/schedulers/scheduler.h"

static void check_constant(tn_context *cx, const struct schedule *schedule) {
  require_between(cx, schedule->ramp.start_factor, 0, 1, "factor");
  require_at_least(cx, schedule->ramp.total_iters, 0, "total_iters");
}

static double constant_rate(tn_context *cx, struct change *change, int64_t group) {
  const struct schedule *now = &change->next;
  double lr = current_rate(cx, change, group);
  if (now->last_epoch == 0) return lr * now->ramp.start_factor;
  return now->last_epoch == now->ramp.total_iters ? lr * (1 / now->ramp.start_factor) : lr;
}

static double constant_first_rate(tn_context *cx, struct change *change, int64_t group) {
  const struct schedule *now = &change->next;
  return base_rate(cx, change, group) * (now->ramp.total_iters > 0 ? now->ramp.start_factor : 1);
}

static const struct policy constant_lr = {
    .name = "ConstantLR",
    .fields = {FIELD("factor", REAL, ramp.start_factor),
               FIELD("total_iters", INT, ramp.total_iters)},
    .check = check_constant,
    .rate = constant_rate,
    .first_rate = constant_first_rate,
};

static const tn_optim_constant_lr_options constant_defaults = {
    .factor = 1.0 / 3, .total_iters = 5, .last_epoch = -1};

void tn_optim_constant_lr_options_init(tn_optim_constant_lr_options *options, uint64_t size) {
  init_options(options, size, &constant_defaults, sizeof constant_defaults);
}

tn_scheduler *tn_optim_constant_lr(tn_context *cx, tn_optimizer *optimizer,
                                   const tn_optim_constant_lr_options *options) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optim_constant_lr")) return NULL;
  tn_optim_constant_lr_options chosen = constant_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct schedule settings = {chosen.last_epoch, .ramp = {chosen.factor, 1, chosen.total_iters}};
  return call_end(cx, &frame, scheduler_started(cx, &constant_lr, optimizer, &settings));
}

static void check_linear(tn_context *cx, const struct schedule *schedule) {
  double first = schedule->ramp.start_factor;
  if (!(first > 0 && first <= 1)) {
    store_error(cx, TN_ERROR_ARGUMENT, "start_factor must be above 0 and at most 1, but is %g",
                first);
  }
  require_between(cx, schedule->ramp.end_factor, 0, 1, "end_factor");
  require_at_least(cx, schedule->ramp.total_iters, 0, "total_iters");
}

static double linear_rate(tn_context *cx, struct change *change, int64_t group) {
  const struct schedule *now = &change->next;
  double lr = current_rate(cx, change, group), first = now->ramp.start_factor;
  if (now->last_epoch == 0) return lr * first;
  if (change->is_initial || now->last_epoch > now->ramp.total_iters) return lr;
  double rise = now->ramp.end_factor - first;
  double before = (double)now->ramp.total_iters * first + (double)(now->last_epoch - 1) * rise;
  return lr * (1 + rise / before);
}

static double linear_first_rate(tn_context *cx, struct change *change, int64_t group) {
  return base_rate(cx, change, group) * change->next.ramp.start_factor;
}

static const struct policy linear_lr = {
    .name = "LinearLR",
    .fields = {FIELD("start_factor", REAL, ramp.start_factor),
               FIELD("end_factor", REAL, ramp.end_factor),
               FIELD("total_iters", INT, ramp.total_iters)},
    .check = check_linear,
    .rate = linear_rate,
    .first_rate = linear_first_rate,
};

static const tn_optim_linear_lr_options linear_defaults = {
    .start_factor = 1.0 / 3, .end_factor = 1, .total_iters = 5, .last_epoch = -1};

void tn_optim_linear_lr_options_init(tn_optim_linear_lr_options *options, uint64_t size) {
  init_options(options, size, &linear_defaults, sizeof linear_defaults);
}

tn_scheduler *tn_optim_linear_lr(tn_context *cx, tn_optimizer *optimizer,
                                 const tn_optim_linear_lr_options *options) {
  call_frame frame;
  if (!call_begin(cx, &frame, "optim_linear_lr")) return NULL;
  tn_optim_linear_lr_options chosen = linear_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct schedule settings = {chosen.last_epoch,
                              .ramp = {chosen.start_factor, chosen.end_factor, chosen.total_iters}};
  return call_end(cx, &frame, scheduler_started(cx, &linear_lr, optimizer, &settings));
}
