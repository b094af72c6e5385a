#include "nn/layers/layer.h"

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
static const tn_nn_linear_options linear_defaults = {.bias = true};

void tn_nn_linear_options_init(tn_nn_linear_options *options, uint64_t size) {
  init_options(options, size, &linear_defaults, sizeof linear_defaults);
}

tn_module *tn_nn_linear(tn_context *cx, int64_t in_features, int64_t out_features,
                        const tn_nn_linear_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_linear")) return NULL;
  tn_nn_linear_options chosen = linear_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  require_at_least(cx, in_features, 0, "in_features");
  require_at_least(cx, out_features, 0, "out_features");
  struct linear settings = {in_features, out_features};
  tn_module *layer = module_new(cx, &linear_type, &settings, sizeof settings);
  add_weight_and_bias(cx, layer, INTS(out_features, in_features), chosen.bias, PLACEMENT(chosen));
  return call_end(cx, &frame, layer);
}
