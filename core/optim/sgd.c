/* Stochastic gradient descent, with momentum. */
#include "ops/entry.h"
#include "optim/optimizer.h"

/* The numbers come first, in the order of the kernel's settings. */
enum { LR, MOMENTUM, DAMPENING, WEIGHT_DECAY, NESTEROV, MAXIMIZE };
enum { VELOCITY };

static bool sgd_uses_moment(const double *options, int moment) {
  return moment == VELOCITY && options[MOMENTUM] != 0;
}

static bool sgd_fused(tn_context *cx, const double *options, const struct batch *batch) {
  return launch(
      cx, KERNEL_SGD_STEP,
      &(tn_sgd_step_args){OPERANDS(batch, params), OPERANDS(batch, grads),
                          OPERANDS(batch, moments[VELOCITY]),
                          .settings = IMMEDIATE(options, TN_FLOAT64, WEIGHT_DECAY + 1),
                          .found_inf = batch->found_inf, .nesterov = options[NESTEROV],
                          .maximize = options[MAXIMIZE], .first_step = !batch->has_history});
}

static void sgd_composed(tn_context *cx, const double *options, const struct work *work) {
  tn_tensor *direction = work->grad, *velocity = work->moments[VELOCITY];
  adjust_gradient(cx, work, options[MAXIMIZE], options[WEIGHT_DECAY]);
  if (options[MOMENTUM] != 0) {
    if (work->has_history) {
      multiply_by(cx, velocity, options[MOMENTUM]);
      add_times(cx, work, velocity, work->grad, NUMBER(1 - options[DAMPENING]));
    } else {
      compute_into(cx, velocity, KERNEL_COPY, work->grad, NULL);
    }
    if (options[NESTEROV]) {
      add_times(cx, work, direction, velocity, NUMBER(options[MOMENTUM]));
    } else {
      direction = velocity;
    }
  }
  add_times(cx, work, work->param, direction, NUMBER(-options[LR]));
}

static const struct option sgd_options[] = {
    [LR] = {"lr", RANGE_NOT_NEGATIVE},      [MOMENTUM] = {"momentum", RANGE_NOT_NEGATIVE},
    [DAMPENING] = {"dampening", RANGE_ANY}, [WEIGHT_DECAY] = {"weight_decay", RANGE_NOT_NEGATIVE},
    [NESTEROV] = {"nesterov", RANGE_FLAG},  [MAXIMIZE] = {"maximize", RANGE_FLAG},
};

static const struct algorithm sgd = {
    .name = "SGD",
    OPTION_TABLE(sgd_options),
    .lists_fused = true,
    .moments = {"momentum_buffer"},
    .uses_moment = sgd_uses_moment,
    .fused = sgd_fused,
    .kernel = KERNEL_SGD_STEP,
    .composed = sgd_composed,
};

static const tn_optim_sgd_options sgd_defaults = {.lr = 1e-3};

void tn_optim_sgd_options_init(tn_optim_sgd_options *options, uint64_t size) {
  init_options(options, size, &sgd_defaults, sizeof sgd_defaults);
}

tn_optimizer *tn_optim_sgd(tn_context *cx, tn_tensor *const *params, int64_t params_count,
                           const tn_optim_sgd_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "optim_sgd")) return NULL;
  tn_optim_sgd_options chosen = sgd_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  if (chosen.nesterov && (chosen.momentum == 0 || chosen.dampening != 0)) {
    store_error(cx, TN_ERROR_ARGUMENT, "nesterov needs a momentum, and no dampening");
  }
  double values[] = {chosen.lr,           chosen.momentum,      chosen.dampening,
                     chosen.weight_decay, chosen.nesterov != 0, chosen.maximize != 0};
  return call_end(cx, &frame, optimizer_new(cx, &sgd, (tensor_list){params, params_count}, values));
}
