/* Adagrad. */
#include "ops/entry.h"
#include "ops/op.h"
#include "optim/memory.h"

enum { LR, LR_DECAY, EPS, WEIGHT_DECAY, INITIAL_ACCUMULATOR_VALUE, MAXIMIZE };
enum { SUM };
enum { STEP_SIZE };

static bool adagrad_uses_moment(const double *options, int moment) {
  (void)options;
  return moment == SUM;
}

static double adagrad_first_moment(const double *defaults) {
  return defaults[INITIAL_ACCUMULATOR_VALUE];
}

static void adagrad_factors(tn_context *cx, const double *options, tn_tensor *t,
                            tn_tensor *factors[MOST_FACTORS]) {
  tn_tensor *decay = shifted(cx, scaled(cx, shifted(cx, t, -1), options[LR_DECAY]), 1);
  factors[STEP_SIZE] = over(cx, real(cx, -options[LR]), decay);
}

static void adagrad_composed(tn_context *cx, const double *options, const struct work *work) {
  tn_tensor *grad = work->grad, *root = work->spare;
  adjust_gradient(cx, work, options[MAXIMIZE], options[WEIGHT_DECAY]);
  add_times(cx, work, work->moments[SUM], grad, grad);
  compute_into(cx, root, KERNEL_SQRT, work->moments[SUM], NULL);
  compute_into(cx, root, KERNEL_ADD, root, NUMBER(options[EPS]));
  compute_into(cx, grad, KERNEL_DIV, grad, root);
  add_times(cx, work, work->param, grad, work->factors[STEP_SIZE]);
}

static const struct option adagrad_options[] = {
    [LR] = {"lr", RANGE_NOT_NEGATIVE},
    [LR_DECAY] = {"lr_decay", RANGE_NOT_NEGATIVE},
    [EPS] = {"eps", RANGE_NOT_NEGATIVE},
    [WEIGHT_DECAY] = {"weight_decay", RANGE_NOT_NEGATIVE},
    [INITIAL_ACCUMULATOR_VALUE] = {"initial_accumulator_value", RANGE_NOT_NEGATIVE},
    [MAXIMIZE] = {"maximize", RANGE_FLAG},
};

static const struct algorithm adagrad = {
    .name = "Adagrad",
    OPTION_TABLE(adagrad_options),
    .lists_fused = true,
    .counts_steps = true,
    .moments = {"sum"},
    .required_moments = 1,
    .uses_moment = adagrad_uses_moment,
    .first_moment = adagrad_first_moment,
    .factors = adagrad_factors,
    .composed = adagrad_composed,
};

static const tn_optim_adagrad_options adagrad_defaults = {.lr = 1e-2, .eps = 1e-10};

void tn_optim_adagrad_options_init(tn_optim_adagrad_options *options, uint64_t size) {
  init_options(options, size, &adagrad_defaults, sizeof adagrad_defaults);
}

/* As in PyTorch, the first group has its state from the start. */
static void start_sums(tn_context *cx, tn_optimizer *optimizer) {
  struct modes modes = begin_untracked(cx);
  for (int64_t i = 0; i < optimizer->slots.count; i++) {
    prepare_memory(cx, optimizer, optimizer->defaults, &optimizer->slots.at[i]);
    optimizer->slots.at[i].memory.has_history = true;
  }
  cx->modes = modes;
}

tn_optimizer *tn_optim_adagrad(tn_context *cx, tn_tensor *const *params, int64_t params_count,
                               const tn_optim_adagrad_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "optim_adagrad")) return NULL;
  tn_optim_adagrad_options chosen = adagrad_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  double values[] = {chosen.lr,
                     chosen.lr_decay,
                     chosen.eps,
                     chosen.weight_decay,
                     chosen.initial_accumulator_value,
                     chosen.maximize != 0};
  tn_optimizer *optimizer =
      optimizer_new(cx, &adagrad, (tensor_list){params, params_count}, values);
  if (optimizer) start_sums(cx, optimizer);
  return call_end(cx, &frame, optimizer);
}
