#include "nn/layers/layer.h"

static tn_tensor *identity_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  (void)cx;
  (void)self;
  return input;
}

static const struct module_type identity_type = {"Identity", identity_forward};

tn_module *tn_nn_identity(tn_context *cx) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_identity")) return NULL;
  return call_end(cx, &frame, module_new(cx, &identity_type, NULL, 0));
}

struct linear {
  int64_t in_features, out_features;
};

static tn_tensor *linear_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  return tn_linear(cx, input, member(self, "weight"), member(self, "bias"));
}

static void linear_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct linear *layer = settings_of(self);
  text_add(cx, out, "in_features=%" PRId64 ", out_features=%" PRId64 ", bias=%s",
           layer->in_features, layer->out_features, python_bool(member(self, "bias")));
}

static const struct module_type linear_type = {"Linear", linear_forward, .extra_repr = linear_repr};
static const struct module_type output_projection_type = {
    "NonDynamicallyQuantizableLinear", linear_forward, .extra_repr = linear_repr};

static tn_module *linear_new(tn_context *cx, const struct module_type *type, struct linear settings,
                             bool has_bias, struct placement placement) {
  require_at_least(cx, settings.in_features, 0, "in_features");
  require_at_least(cx, settings.out_features, 0, "out_features");
  tn_module *layer = module_new(cx, type, &settings, sizeof settings);
  add_weight_and_bias(cx, layer, INTS(settings.out_features, settings.in_features), has_bias,
                      settings.out_features, placement);
  return layer;
}

OPTIONS_DEFAULTS(linear, .bias = true);

tn_module *tn_nn_linear(tn_context *cx, int64_t in_features, int64_t out_features,
                        const tn_nn_linear_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_linear")) return NULL;
  tn_nn_linear_options chosen = linear_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct linear settings = {in_features, out_features};
  return call_end(cx, &frame,
                  linear_new(cx, &linear_type, settings, chosen.bias, PLACEMENT(chosen)));
}

tn_module *output_projection_new(tn_context *cx, int64_t width, bool has_bias,
                                 struct placement placement) {
  return linear_new(cx, &output_projection_type, (struct linear){width, width}, has_bias,
                    placement);
}
