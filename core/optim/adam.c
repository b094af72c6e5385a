/* Adam, and AdamW, which is Adam with its weight decay decoupled. */
#include "ops/entry.h"
#include "ops/op.h"
#include "optim/optimizer.h"

/* The numbers come first, in the order of the kernel's settings. */
enum { LR, BETA1, BETA2, EPS, WEIGHT_DECAY, AMSGRAD, MAXIMIZE, DECOUPLED };
enum { EXP_AVG, EXP_AVG_SQ, MAX_EXP_AVG_SQ };

static int adam_moment_count(const double *options) {
  return options[AMSGRAD] ? 3 : 2;
}

static bool adam_fused(tn_context *cx, const double *options, const struct batch *batch) {
  return launch(
      cx, KERNEL_ADAM_STEP,
      &(tn_adam_step_args){OPERANDS(batch, params), OPERANDS(batch, grads),
                           OPERANDS(batch, moments[EXP_AVG]), OPERANDS(batch, moments[EXP_AVG_SQ]),
                           OPERANDS(batch, moments[MAX_EXP_AVG_SQ]), OPERANDS(batch, steps),
                           .settings = IMMEDIATE(options, TN_FLOAT64, WEIGHT_DECAY + 1),
                           .decoupled = options[DECOUPLED], .maximize = options[MAXIMIZE]});
}

/* 1 - beta^t. The difference cancels most of float32's digits, so float64 is used if it can be. */
static tn_tensor *bias_correction(tn_context *cx, double beta, tn_tensor *t) {
  if (t && has_dtype(t->device, TN_FLOAT64)) t = cast(cx, t, TN_FLOAT64);
  return minus(cx, real(cx, 1), tn_pow(cx, real(cx, beta), t));
}

static void adam_composed(tn_context *cx, const double *options, const struct slot *slot,
                          tn_tensor *grad) {
  double lr = options[LR], beta1 = options[BETA1], beta2 = options[BETA2];
  tn_tensor *p = widened(cx, slot->param), *g = widened(cx, grad);
  if (options[MAXIMIZE]) g = tn_neg(cx, g);
  if (options[DECOUPLED]) {
    p = scaled(cx, p, 1 - lr * options[WEIGHT_DECAY]);
  } else if (options[WEIGHT_DECAY] != 0) {
    g = plus(cx, g, scaled(cx, p, options[WEIGHT_DECAY]));
  }
  tn_tensor *t = shifted(cx, slot->step, 1);
  tn_tensor *m = widened(cx, slot->moments[EXP_AVG]), *v = widened(cx, slot->moments[EXP_AVG_SQ]);
  m = plus(cx, m, scaled(cx, minus(cx, g, m), 1 - beta1));
  v = plus(cx, scaled(cx, v, beta2), scaled(cx, times(cx, g, g), 1 - beta2));
  tn_tensor *largest = options[AMSGRAD] ? tn_maximum(cx, slot->moments[MAX_EXP_AVG_SQ], v) : v;
  tn_tensor *deviation = tn_sqrt(cx, over(cx, largest, bias_correction(cx, beta2, t)));
  tn_tensor *mean = over(cx, m, bias_correction(cx, beta1, t));
  p = minus(cx, p, scaled(cx, over(cx, mean, shifted(cx, deviation, options[EPS])), lr));

  tensor_copy(cx, slot->param, p);
  tensor_copy(cx, slot->step, t);
  tensor_copy(cx, slot->moments[EXP_AVG], m);
  tensor_copy(cx, slot->moments[EXP_AVG_SQ], v);
  if (options[AMSGRAD]) tensor_copy(cx, slot->moments[MAX_EXP_AVG_SQ], largest);
}

static const struct algorithm adam = {
    .name = "Adam",
    .options = {[LR] = {"lr", RANGE_NOT_NEGATIVE},
                [BETA1] = {"beta1", RANGE_BELOW_ONE},
                [BETA2] = {"beta2", RANGE_BELOW_ONE},
                [EPS] = {"eps", RANGE_NOT_NEGATIVE},
                [WEIGHT_DECAY] = {"weight_decay", RANGE_NOT_NEGATIVE},
                [AMSGRAD] = {"amsgrad", RANGE_FLAG},
                [MAXIMIZE] = {"maximize", RANGE_FLAG},
                [DECOUPLED] = {"decoupled_weight_decay", RANGE_FLAG}},
    .counts_steps = true,
    .moment_count = adam_moment_count,
    .kernel = KERNEL_ADAM_STEP,
    .fused = adam_fused,
    .composed = adam_composed,
};

static const tn_optim_adam_options adam_defaults = {
    .lr = 1e-3, .beta1 = 0.9, .beta2 = 0.999, .eps = 1e-8};

void tn_optim_adam_options_init(tn_optim_adam_options *options, uint64_t size) {
  init_options(options, size, &adam_defaults, sizeof adam_defaults);
}

tn_optimizer *tn_optim_adam(tn_context *cx, tn_tensor *const *params, int64_t params_count,
                            const tn_optim_adam_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "optim_adam")) return NULL;
  tn_optim_adam_options chosen = adam_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  double values[] = {chosen.lr,
                     chosen.beta1,
                     chosen.beta2,
                     chosen.eps,
                     chosen.weight_decay,
                     chosen.amsgrad != 0,
                     chosen.maximize != 0,
                     chosen.decoupled_weight_decay != 0};
  return call_end(cx, &frame,
                  optimizer_new(cx, &adam, (tensor_list){params, params_count}, values));
}

static const tn_optim_adamw_options adamw_defaults = {
    .lr = 1e-3, .beta1 = 0.9, .beta2 = 0.999, .eps = 1e-8, .weight_decay = 1e-2};

void tn_optim_adamw_options_init(tn_optim_adamw_options *options, uint64_t size) {
  init_options(options, size, &adamw_defaults, sizeof adamw_defaults);
}

tn_optimizer *tn_optim_adamw(tn_context *cx, tn_tensor *const *params, int64_t params_count,
                             const tn_optim_adamw_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "optim_adamw")) return NULL;
  tn_optim_adamw_options chosen = adamw_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  double values[] = {
      chosen.lr,           chosen.beta1,        chosen.beta2,         chosen.eps,
      chosen.weight_decay, chosen.amsgrad != 0, chosen.maximize != 0, [DECOUPLED] = true};
  return call_end(cx, &frame,
                  optimizer_new(cx, &adam, (tensor_list){params, params_count}, values));
}
