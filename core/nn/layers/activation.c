#include "nn/layers/layer.h"

static tn_tensor *relu_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const bool *inplace = settings_of(self);
  if (!*inplace) return tn_relu(cx, input);
  tn_relu_(cx, input);
  return input;
}

static const struct module_type relu_type = {"ReLU", relu_forward};

tn_module *tn_nn_relu(tn_context *cx, bool inplace) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_relu")) return NULL;
  return call_end(cx, &frame, module_new(cx, &relu_type, &inplace, sizeof inplace));
}

static tn_tensor *gelu_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const tn_approximation *approximate = settings_of(self);
  return tn_gelu(cx, input, *approximate);
}

static const struct module_type gelu_type = {"GELU", gelu_forward};

tn_module *tn_nn_gelu(tn_context *cx, tn_approximation approximate) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_gelu")) return NULL;
  require_constant(cx, approximate, TN_APPROXIMATION_NONE, TN_APPROXIMATION_TANH, "approximate");
  return call_end(cx, &frame, module_new(cx, &gelu_type, &approximate, sizeof approximate));
}
