/* Stochastic gradient descent, with momentum. */
#include "ops/entry.h"
#include "ops/op.h"
#include "optim/optimizer.h"

/* The numbers come first, in the order of the kernel's settings. */
enum { LR, MOMENTUM, DAMPENING, WEIGHT_DECAY, NESTEROV, MAXIMIZE };
enum { VELOCITY };

static int sgd_moment_count(const double *options) {
  return options[MOMENTUM] != 0;
}

static bool sgd_fused(tn_context *cx, const double *options, const struct batch *batch) {
  return launch(cx, KERNEL_SGD_STEP,
                &(tn_sgd_step_args){OPERANDS(batch, params), OPERANDS(batch, grads),
                                    OPERANDS(batch, moments[VELOCITY]),
                                    .settings = IMMEDIATE(options, TN_FLOAT64, WEIGHT_DECAY + 1),
                                    .nesterov = options[NESTEROV], .maximize = options[MAXIMIZE],
                                    .first_step = !batch->has_history});
}

static void sgd_composed(tn_context *cx, const double *options, const struct slot *slot,
                         tn_tensor *grad) {
  tn_tensor *p = widened(cx, slot->param), *g = widened(cx, grad);
  if (options[MAXIMIZE]) g = tn_neg(cx, g);
  if (options[WEIGHT_DECAY] != 0) g = plus(cx, g, scaled(cx, p, options[WEIGHT_DECAY]));
  tn_tensor *v = NULL;
  if (options[MOMENTUM] != 0) {
    v = g;
    if (slot->has_history) {
      tn_tensor *kept = scaled(cx, widened(cx, slot->moments[VELOCITY]), options[MOMENTUM]);
      v = plus(cx, kept, scaled(cx, g, 1 - options[DAMPENING]));
    }
    g = options[NESTEROV] ? plus(cx, g, scaled(cx, v, options[MOMENTUM])) : v;
  }
  tensor_copy(cx, slot->param, minus(cx, p, scaled(cx, g, options[LR])));
  if (v) tensor_copy(cx, slot->moments[VELOCITY], v);
}

static const struct algorithm sgd = {
    .name = "SGD",
    .options = {[LR] = {"lr", RANGE_NOT_NEGATIVE},
                [MOMENTUM] = {"momentum", RANGE_NOT_NEGATIVE},
                [DAMPENING] = {"dampening", RANGE_ANY},
                [WEIGHT_DECAY] = {"weight_decay", RANGE_NOT_NEGATIVE},
                [NESTEROV] = {"nesterov", RANGE_FLAG},
                [MAXIMIZE] = {"maximize", RANGE_FLAG}},
    .moment_count = sgd_moment_count,
    .kernel = KERNEL_SGD_STEP,
    .fused = sgd_fused,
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
  double values[MOST_OPTIONS] = {chosen.lr,           chosen.momentum,      chosen.dampening,
                                 chosen.weight_decay, chosen.nesterov != 0, chosen.maximize != 0};
  return call_end(cx, &frame, optimizer_new(cx, &sgd, (tensor_list){params, params_count}, values));
}
