#include "nn/layers/layer.h"

/* An activation is an op, and up to two numbers for it. */
struct activation_kind {
  struct module_type type;
  const char *labels[2]; /* what is printed before each number */
  bool hides_inplace;    /* when it is printed */
  /* Whichever of these its forward function uses. */
  __typeof__(&tn_relu) plain;
  __typeof__(&tn_relu_) plain_in_place;
  __typeof__(&tn_elu) tuned;
  __typeof__(&tn_elu_) tuned_in_place;
  __typeof__(&tn_threshold) bounded;
  __typeof__(&tn_threshold_) bounded_in_place;
  __typeof__(&tn_softmax) along;
};

struct activation {
  const struct activation_kind *kind;
  bool inplace;
  double numbers[2];
  int64_t choice; /* a dimension, a constant or a count */
};

static tn_tensor *plain_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct activation *layer = settings_of(self);
  if (!layer->inplace) return layer->kind->plain(cx, input);
  layer->kind->plain_in_place(cx, input);
  return input;
}

static tn_tensor *tuned_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct activation *layer = settings_of(self);
  if (!layer->inplace) return layer->kind->tuned(cx, input, layer->numbers[0]);
  layer->kind->tuned_in_place(cx, input, layer->numbers[0]);
  return input;
}

static tn_tensor *bounded_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct activation *layer = settings_of(self);
  tn_tensor *first = real(cx, layer->numbers[0]), *second = real(cx, layer->numbers[1]);
  if (!layer->inplace) return layer->kind->bounded(cx, input, first, second);
  layer->kind->bounded_in_place(cx, input, first, second);
  return input;
}

static tn_tensor *along_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct activation *layer = settings_of(self);
  return layer->kind->along(cx, input, layer->choice, TN_DTYPE_DEFAULT);
}

static void numbers_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct activation *layer = settings_of(self);
  const char *separator = "";
  for (int i = 0; i < 2 && layer->kind->labels[i]; i++, separator = ", ") {
    text_add(cx, out, "%s%s%s", separator, layer->kind->labels[i], PYTHON_FLOAT(layer->numbers[i]));
  }
  if (layer->inplace && !layer->kind->hides_inplace) text_add(cx, out, "%sinplace=True", separator);
}

static void choice_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct activation *layer = settings_of(self);
  text_add(cx, out, "%s%" PRId64, layer->kind->labels[0], layer->choice);
}

#define BY_NUMBERS(name, forward) {name, forward, .extra_repr = numbers_repr}
#define BY_CHOICE(name, forward) {name, forward, .extra_repr = choice_repr}

/* `need` is what the settings fail to meet, or NULL if they are sound. */
static tn_module *activation_new(tn_context *cx, const char *name, struct activation settings,
                                 const char *need) {
  call_frame frame;
  if (!op_begin(cx, &frame, name)) return NULL;
  if (need) store_error(cx, TN_ERROR_ARGUMENT, "%s", need);
  return call_end(cx, &frame, module_new(cx, &settings.kind->type, &settings, sizeof settings));
}

#define FIXED_FUNCTION(name, type_name, op)                                                 \
  tn_module *tn_nn_##name(tn_context *cx) {                                                 \
    static const struct activation_kind kind = {{type_name, plain_forward}, .plain = (op)}; \
    return activation_new(cx, "nn_" #name, (struct activation){&kind}, NULL);               \
  }

FIXED_FUNCTION(sigmoid, "Sigmoid", tn_sigmoid)
FIXED_FUNCTION(log_sigmoid, "LogSigmoid", tn_logsigmoid)
FIXED_FUNCTION(tanh, "Tanh", tn_tanh)
FIXED_FUNCTION(tanhshrink, "Tanhshrink", tn_tanhshrink)
FIXED_FUNCTION(softsign, "Softsign", tn_softsign)

#define MAYBE_IN_PLACE(op, type_name, hides)                                                \
  tn_module *tn_nn_##op(tn_context *cx, bool inplace) {                                     \
    static const struct activation_kind kind = {BY_NUMBERS(type_name, plain_forward),       \
                                                .hides_inplace = (hides), .plain = tn_##op, \
                                                .plain_in_place = tn_##op##_};              \
    return activation_new(cx, "nn_" #op, (struct activation){&kind, inplace}, NULL);        \
  }

MAYBE_IN_PLACE(relu, "ReLU", false)
MAYBE_IN_PLACE(relu6, "ReLU6", false)
MAYBE_IN_PLACE(selu, "SELU", false)
MAYBE_IN_PLACE(silu, "SiLU", false)
MAYBE_IN_PLACE(mish, "Mish", false)
MAYBE_IN_PLACE(hardsigmoid, "Hardsigmoid", true)
MAYBE_IN_PLACE(hardswish, "Hardswish", true)

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are the names of parameters. */
#define TUNED(op, type_name, number, need)                                                     \
  tn_module *tn_nn_##op(tn_context *cx, double number, bool inplace) {                         \
    static const struct activation_kind kind = {BY_NUMBERS(type_name, tuned_forward),          \
                                                {#number "="},                                 \
                                                .tuned = tn_##op,                              \
                                                .tuned_in_place = tn_##op##_};                 \
    return activation_new(cx, "nn_" #op, (struct activation){&kind, inplace, {number}}, need); \
  }

TUNED(leaky_relu, "LeakyReLU", negative_slope, NULL)
TUNED(elu, "ELU", alpha, NULL)
TUNED(celu, "CELU", alpha, alpha != 0 ? NULL : "alpha cannot be 0")

#define SHRINK(op, type_name, need)                                                             \
  tn_module *tn_nn_##op(tn_context *cx, double lambd) {                                         \
    static const struct activation_kind kind = {                                                \
        BY_NUMBERS(type_name, tuned_forward), {""}, .tuned = tn_##op};                          \
    return activation_new(cx, "nn_" #op, (struct activation){&kind, .numbers = {lambd}}, need); \
  }

SHRINK(hardshrink, "Hardshrink", NULL)
SHRINK(softshrink, "Softshrink", lambd >= 0 ? NULL : "lambd must be at least 0")

#define BOUNDED(op, type_name, first, second, need)                                     \
  tn_module *tn_nn_##op(tn_context *cx, double first, double second, bool inplace) {    \
    static const struct activation_kind kind = {BY_NUMBERS(type_name, bounded_forward), \
                                                {#first "=", #second "="},              \
                                                .bounded = tn_##op,                     \
                                                .bounded_in_place = tn_##op##_};        \
    struct activation settings = {&kind, inplace, {first, second}};                     \
    return activation_new(cx, "nn_" #op, settings, need);                               \
  }

BOUNDED(threshold, "Threshold", threshold, value, NULL)
BOUNDED(hardtanh, "Hardtanh", min_val, max_val,
        min_val < max_val ? NULL : "min_val must be less than max_val")
/* NOLINTEND(bugprone-macro-parentheses) */

#define ALONG(op, type_name, forward, function)                                            \
  tn_module *tn_nn_##op(tn_context *cx, int64_t dim) {                                     \
    static const struct activation_kind kind = {                                           \
        BY_CHOICE(type_name, forward), {"dim="}, .along = (function)};                     \
    return activation_new(cx, "nn_" #op, (struct activation){&kind, .choice = dim}, NULL); \
  }

static tn_tensor *glu_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct activation *layer = settings_of(self);
  return tn_glu(cx, input, layer->choice);
}

ALONG(softmax, "Softmax", along_forward, tn_softmax)
ALONG(log_softmax, "LogSoftmax", along_forward, tn_log_softmax)
ALONG(softmin, "Softmin", along_forward, tn_softmin)
ALONG(glu, "GLU", glu_forward, NULL)

/* Those that are like no other. */

static tn_tensor *softmax2d_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  require_input_ndim(cx, self, input, 3, 4);
  return tn_softmax(cx, input, -3, TN_DTYPE_DEFAULT);
}

tn_module *tn_nn_softmax2d(tn_context *cx) {
  static const struct activation_kind kind = {{"Softmax2d", softmax2d_forward}};
  return activation_new(cx, "nn_softmax2d", (struct activation){&kind}, NULL);
}

static tn_tensor *softplus_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct activation *layer = settings_of(self);
  return tn_softplus(cx, input, layer->numbers[0], layer->numbers[1]);
}

tn_module *tn_nn_softplus(tn_context *cx, double beta, double threshold) {
  static const struct activation_kind kind = {BY_NUMBERS("Softplus", softplus_forward),
                                              {"beta=", "threshold="}};
  return activation_new(cx, "nn_softplus", (struct activation){&kind, .numbers = {beta, threshold}},
                        NULL);
}

static tn_tensor *rrelu_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct activation *layer = settings_of(self);
  double lower = layer->numbers[0], upper = layer->numbers[1];
  if (!layer->inplace) return tn_rrelu(cx, input, lower, upper, self->training, NULL);
  tn_rrelu_(cx, input, lower, upper, self->training, NULL);
  return input;
}

tn_module *tn_nn_rrelu(tn_context *cx, double lower, double upper, bool inplace) {
  static const struct activation_kind kind = {BY_NUMBERS("RReLU", rrelu_forward),
                                              {"lower=", "upper="}};
  return activation_new(cx, "nn_rrelu", (struct activation){&kind, inplace, {lower, upper}},
                        lower <= upper ? NULL : "lower must be at most upper");
}

static tn_tensor *gelu_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct activation *layer = settings_of(self);
  return tn_gelu(cx, input, (tn_approximation)layer->choice);
}

static void gelu_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct activation *layer = settings_of(self);
  text_add(cx, out, "approximate='%s'", layer->choice == TN_APPROXIMATION_TANH ? "tanh" : "none");
}

tn_module *tn_nn_gelu(tn_context *cx, tn_approximation approximate) {
  static const struct activation_kind kind = {{"GELU", gelu_forward, .extra_repr = gelu_repr}};
  bool known = approximate == TN_APPROXIMATION_NONE || approximate == TN_APPROXIMATION_TANH;
  return activation_new(cx, "nn_gelu", (struct activation){&kind, .choice = approximate},
                        known ? NULL : "approximate is not one of its constants");
}

static tn_tensor *prelu_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  return tn_prelu(cx, input, member(self, "weight"));
}

OPTIONS_DEFAULTS(prelu, .num_parameters = 1, .init = 0.25);

tn_module *tn_nn_prelu(tn_context *cx, const tn_nn_prelu_options *options) {
  static const struct activation_kind kind = {BY_CHOICE("PReLU", prelu_forward),
                                              {"num_parameters="}};
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_prelu")) return NULL;
  tn_nn_prelu_options chosen = prelu_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  require_at_least(cx, chosen.num_parameters, 0, "num_parameters");
  struct activation settings = {&kind, .choice = chosen.num_parameters};
  tn_module *layer = module_new(cx, &kind.type, &settings, sizeof settings);
  tn_tensor *weight =
      add_parameter(cx, layer, "weight", INTS(chosen.num_parameters), PLACEMENT(chosen));
  tn_nn_init_constant_(cx, weight, chosen.init);
  return call_end(cx, &frame, layer);
}
