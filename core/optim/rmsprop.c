/* RMSprop. */
#include "ops/entry.h"
#include "optim/optimizer.h"

enum { LR, MOMENTUM, ALPHA, EPS, CENTERED, WEIGHT_DECAY, MAXIMIZE };
enum { SQUARE_AVG, VELOCITY, GRAD_AVG };

static bool rmsprop_uses_moment(const double *options, int moment) {
  return moment == SQUARE_AVG || options[moment == VELOCITY ? MOMENTUM : CENTERED] != 0;
}

static void rmsprop_composed(tn_context *cx, const double *options, const struct work *work) {
  tn_tensor *variance = work->moments[SQUARE_AVG], *deviation = work->spare;
  adjust_gradient(cx, work, options[MAXIMIZE], options[WEIGHT_DECAY]);
  average_square(cx, work, variance, options[ALPHA]);
  if (options[CENTERED]) {
    tn_tensor *mean = work->moments[GRAD_AVG];
    average_gradient(cx, work, mean, options[ALPHA]);
    compute_into(cx, work->spare, KERNEL_MUL, mean, mean);
    compute_into(cx, work->spare, KERNEL_SUB, variance, work->spare);
    variance = work->spare;
  }
  compute_into(cx, deviation, KERNEL_SQRT, variance, NULL);
  compute_into(cx, deviation, KERNEL_ADD, deviation, NUMBER(options[EPS]));
  tn_tensor *direction = work->grad;
  compute_into(cx, direction, KERNEL_DIV, work->grad, deviation);
  if (options[MOMENTUM] != 0) {
    direction = work->moments[VELOCITY];
    multiply_by(cx, direction, options[MOMENTUM]);
    compute_into(cx, direction, KERNEL_ADD, direction, work->grad);
  }
  add_times(cx, work, work->param, direction, NUMBER(-options[LR]));
}

static const struct option rmsprop_options[] = {
    [LR] = {"lr", RANGE_NOT_NEGATIVE},       [MOMENTUM] = {"momentum", RANGE_NOT_NEGATIVE},
    [ALPHA] = {"alpha", RANGE_NOT_NEGATIVE}, [EPS] = {"eps", RANGE_NOT_NEGATIVE},
    [CENTERED] = {"centered", RANGE_FLAG},   [WEIGHT_DECAY] = {"weight_decay", RANGE_NOT_NEGATIVE},
    [MAXIMIZE] = {"maximize", RANGE_FLAG},
};

static const struct algorithm rmsprop = {
    .name = "RMSprop",
    OPTION_TABLE(rmsprop_options),
    .lists_capturable = true,
    .counts_steps = true,
    .moments = {"square_avg", "momentum_buffer", "grad_avg"},
    .required_moments = 1,
    .uses_moment = rmsprop_uses_moment,
    .composed = rmsprop_composed,
};

static const tn_optim_rmsprop_options rmsprop_defaults = {.lr = 1e-2, .alpha = 0.99, .eps = 1e-8};

void tn_optim_rmsprop_options_init(tn_optim_rmsprop_options *options, uint64_t size) {
  init_options(options, size, &rmsprop_defaults, sizeof rmsprop_defaults);
}

tn_optimizer *tn_optim_rmsprop(tn_context *cx, tn_tensor *const *params, int64_t params_count,
                               const tn_optim_rmsprop_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "optim_rmsprop")) return NULL;
  tn_optim_rmsprop_options chosen = rmsprop_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  double values[] = {chosen.lr,           chosen.momentum,      chosen.alpha,
                     chosen.eps,          chosen.centered != 0, chosen.weight_decay,
                     chosen.maximize != 0};
  return call_end(cx, &frame,
                  optimizer_new(cx, &rmsprop, (tensor_list){params, params_count}, values));
}
