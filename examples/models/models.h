/* The models that the trainers, the benchmark and the tests share. Each has the state_dict of its
 * twin in tests/benchmarks/workloads.py, and is made on the context's default device. */
#ifndef EXAMPLES_MODELS_H
#define EXAMPLES_MODELS_H

#include <tenon/tenon.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Linear layers with a ReLU between each two: [batch, first width] -> [batch, last width]. */
tn_module *mlp_new(tn_context *cx, const int64_t *widths, int64_t widths_count);

struct cnn_sizes {
  int64_t side;     /* of the square, grey images */
  int64_t channels; /* of the first convolution; the second has twice as many */
  int64_t hidden, classes;
};

/* Two convolutions and two linear layers: [batch, 1, side, side] -> [batch, classes]. */
tn_module *cnn_new(tn_context *cx, struct cnn_sizes sizes);

/* ResNet-18 for small images, whose first stage has `channels`: [batch, 3, height, width] ->
 * [batch, classes]. */
tn_module *resnet18_new(tn_context *cx, int64_t channels, int64_t classes);

struct gpt_sizes {
  int64_t vocab;
  int64_t length; /* the most tokens that it sees at once */
  int64_t width, heads, layers;
  bool sees_ahead; /* has no causal mask, and so can read the answer */
};

/* A transformer that predicts each next token: [batch, length] -> [batch * length, vocab]. */
tn_module *gpt_new(tn_context *cx, struct gpt_sizes sizes);

/* Two LSTM layers that predict each next token: [batch, length] -> [batch * length, vocab]. */
tn_module *char_lstm_new(tn_context *cx, int64_t vocab, int64_t width);

/* Runs the child of this name, as `self.name(x)` does in Python. */
static inline tn_tensor *call_child(tn_context *cx, tn_module *self, const char *name,
                                    tn_tensor *x) {
  return tn_module_call1(cx, tn_module_get_submodule(cx, self, name), x);
}

#ifdef __cplusplus
}
#endif

#endif
