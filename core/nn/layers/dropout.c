#include "nn/layers/layer.h"

struct dropout_kind {
  struct module_type type;
  __typeof__(&tn_dropout) apply;
  __typeof__(&tn_dropout_) apply_in_place; /* NULL where PyTorch ignores `inplace` */
};

struct dropout {
  const struct dropout_kind *kind;
  double p;
  bool inplace;
};

static tn_tensor *dropout_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct dropout *layer = settings_of(self);
  if (!layer->inplace || !layer->kind->apply_in_place || !self->training) {
    return layer->kind->apply(cx, input, layer->p, self->training);
  }
  layer->kind->apply_in_place(cx, input, layer->p, true);
  return input;
}

static void dropout_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct dropout *layer = settings_of(self);
  text_add(cx, out, "p=%s, inplace=%s", PYTHON_FLOAT(layer->p), python_bool(layer->inplace));
}

static tn_module *dropout_new(tn_context *cx, const char *name, struct dropout settings) {
  call_frame frame;
  if (!op_begin(cx, &frame, name)) return NULL;
  require_between(cx, settings.p, 0, 1, "p");
  return call_end(cx, &frame, module_new(cx, &settings.kind->type, &settings, sizeof settings));
}

#define DROPOUT(op, type_name, in_place)                                              \
  tn_module *tn_nn_##op(tn_context *cx, double p, bool inplace) {                     \
    static const struct dropout_kind kind = {                                         \
        {type_name, dropout_forward, .extra_repr = dropout_repr}, tn_##op, in_place}; \
    return dropout_new(cx, "nn_" #op, (struct dropout){&kind, p, inplace});           \
  }

DROPOUT(dropout, "Dropout", tn_dropout_)
DROPOUT(dropout1d, "Dropout1d", tn_dropout1d_)
DROPOUT(dropout2d, "Dropout2d", tn_dropout2d_)
DROPOUT(dropout3d, "Dropout3d", tn_dropout3d_)
DROPOUT(alpha_dropout, "AlphaDropout", NULL)
DROPOUT(feature_alpha_dropout, "FeatureAlphaDropout", NULL)
