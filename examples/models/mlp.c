/* A multi-layer perceptron: the simplest model, made of built-in layers alone. */
#include "models/models.h"

tn_module *mlp_new(tn_context *cx, const int64_t *widths, int64_t widths_count) {
  tn_scope_open(cx);
  tn_module *model = tn_nn_sequential(cx, TN_EMPTY);
  for (int64_t i = 1; i < widths_count; i++) {
    if (i > 1) tn_nn_sequential_append(cx, model, tn_nn_relu(cx, false));
    tn_nn_sequential_append(cx, model, tn_nn_linear(cx, widths[i - 1], widths[i], NULL));
  }
  return tn_scope_close_keep(cx, model);
}
