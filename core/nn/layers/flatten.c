#include "nn/layers/layer.h"

struct flatten {
  int64_t start_dim, end_dim;
};

static tn_tensor *flatten_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct flatten *layer = settings_of(self);
  return tn_flatten(cx, input, layer->start_dim, layer->end_dim);
}

static const struct module_type flatten_type = {"Flatten", flatten_forward};

tn_module *tn_nn_flatten(tn_context *cx, int64_t start_dim, int64_t end_dim) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_flatten")) return NULL;
  struct flatten settings = {start_dim, end_dim};
  return call_end(cx, &frame, module_new(cx, &flatten_type, &settings, sizeof settings));
}
