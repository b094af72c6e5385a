#include "nn/layers/layer.h"

static tn_tensor *linear_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  return tn_linear(cx, input, member(self, "weight"), member(self, "bias"));
}

static const struct module_type linear_type = {"Linear", linear_forward};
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
  tn_module *layer = module_new(cx, &linear_type, NULL, 0);
  add_weight_and_bias(cx, layer, INTS(out_features, in_features), chosen.bias, PLACEMENT(chosen));
  return call_end(cx, &frame, layer);
}
