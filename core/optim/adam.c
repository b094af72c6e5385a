/* Adam, and AdamW, which is Adam with its weight decay decoupled. */
#include "ops/entry.h"
#include "ops/op.h"
#include "optim/optimizer.h"

/* The numbers come first, in the order of the kernel's settings. */
enum { LR, BETA1, BETA2, EPS, WEIGHT_DECAY, AMSGRAD, MAXIMIZE, DECOUPLED };
enum { EXP_AVG, EXP_AVG_SQ, MAX_EXP_AVG_SQ };
enum { STEP_SIZE, ROOT_CORRECTION };

static bool adam_uses_moment(const double *options, int moment) {
  return moment != MAX_EXP_AVG_SQ || options[AMSGRAD];
}

static bool adam_fused(tn_context *cx, const double *options, const struct batch *batch) {
  return launch(
      cx, KERNEL_ADAM_STEP,
      &(tn_adam_step_args){OPERANDS(batch, params), OPERANDS(batch, grads),
                           OPERANDS(batch, moments[EXP_AVG]), OPERANDS(batch, moments[EXP_AVG_SQ]),
                           OPERANDS(batch, moments[MAX_EXP_AVG_SQ]), OPERANDS(batch, steps),
                           .settings = IMMEDIATE(options, TN_FLOAT64, WEIGHT_DECAY + 1),
                           .found_inf = batch->found_inf, .decoupled = options[DECOUPLED],
                           .maximize = options[MAXIMIZE]});
}

static tn_tensor *bias_correction(tn_context *cx, double beta, tn_tensor *t) {
  return minus(cx, real(cx, 1), tn_pow(cx, real(cx, beta), t));
}

static void adam_factors(tn_context *cx, const double *options, tn_tensor *t,
                         tn_tensor *factors[MOST_FACTORS]) {
  factors[STEP_SIZE] = over(cx, real(cx, -options[LR]), bias_correction(cx, options[BETA1], t));
  factors[ROOT_CORRECTION] = tn_sqrt(cx, bias_correction(cx, options[BETA2], t));
}

static void adam_composed(tn_context *cx, const double *options, const struct work *work) {
  tn_tensor *mean = work->moments[EXP_AVG], *square = work->moments[EXP_AVG_SQ];
  adjust_gradient(cx, work, options[MAXIMIZE], options[DECOUPLED] ? 0 : options[WEIGHT_DECAY]);
  if (options[DECOUPLED]) multiply_by(cx, work->param, 1 - options[LR] * options[WEIGHT_DECAY]);
  average_gradient(cx, work, mean, options[BETA1]);
  average_square(cx, work, square, options[BETA2]);
  if (options[AMSGRAD]) {
    tn_tensor *largest = work->moments[MAX_EXP_AVG_SQ];
    compute_into(cx, largest, KERNEL_MAXIMUM, largest, square);
    square = largest;
  }
  tn_tensor *deviation = work->spare;
  compute_into(cx, deviation, KERNEL_SQRT, square, NULL);
  compute_into(cx, deviation, KERNEL_DIV, deviation, work->factors[ROOT_CORRECTION]);
  compute_into(cx, deviation, KERNEL_ADD, deviation, NUMBER(options[EPS]));
  compute_into(cx, work->grad, KERNEL_DIV, mean, deviation);
  add_times(cx, work, work->param, work->grad, work->factors[STEP_SIZE]);
}

/* An AdamW stays one, whatever state it loads. */
#define ADAM(type_name, stays_decoupled)                                                           \
  {                                                                                                \
      .name = (type_name),                                                                         \
      .options = (const struct option[]){{"lr", RANGE_NOT_NEGATIVE},                               \
                                         {"beta1", RANGE_BELOW_ONE},                               \
                                         {"beta2", RANGE_BELOW_ONE},                               \
                                         {"eps", RANGE_NOT_NEGATIVE},                              \
                                         {"weight_decay", RANGE_NOT_NEGATIVE},                     \
                                         {"amsgrad", RANGE_FLAG},                                  \
                                         {"maximize", RANGE_FLAG},                                 \
                                         {"decoupled_weight_decay", RANGE_FLAG, stays_decoupled}}, \
      .option_count = DECOUPLED + 1,                                                               \
      .lists_capturable = true,                                                                    \
      .lists_fused = true,                                                                         \
      .counts_steps = true,                                                                        \
      .moments = {"exp_avg", "exp_avg_sq", "max_exp_avg_sq"},                                      \
      .required_moments = 2,                                                                       \
      .uses_moment = adam_uses_moment,                                                             \
      .fused = adam_fused,                                                                         \
      .kernel = KERNEL_ADAM_STEP,                                                                  \
      .factors = adam_factors,                                                                     \
      .composed = adam_composed,                                                                   \
  }

static const struct algorithm adam = ADAM("Adam", false), adamw = ADAM("AdamW", true);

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
                  optimizer_new(cx, &adamw, (tensor_list){params, params_count}, values));
}
