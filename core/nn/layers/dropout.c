#include "nn/layers/layer.h"

struct dropout {
  double p;
  bool inplace;
};

static tn_tensor *dropout_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct dropout *layer = settings_of(self);
  if (!self->training) return input;
  if (!layer->inplace) return tn_dropout(cx, input, layer->p, true);
  tn_dropout_(cx, input, layer->p, true);
  return input;
}

static const struct module_type dropout_type = {"Dropout", dropout_forward};

tn_module *tn_nn_dropout(tn_context *cx, double p, bool inplace) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_dropout")) return NULL;
  require_between(cx, p, 0, 1, "p");
  struct dropout settings = {p, inplace};
  return call_end(cx, &frame, module_new(cx, &dropout_type, &settings, sizeof settings));
}
