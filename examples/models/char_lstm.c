/* A recurrent language model. */
#include "models/models.h"

static tn_tensor *char_lstm_forward(tn_context *cx, tn_module *self, tn_tensor *tokens,
                                    void *user) {
  (void)user;
  tn_scope_open(cx);
  tn_tensor *x = call_child(cx, self, "token", tokens); /* [batch, length, width] */
  /* An LSTM has three outputs: every step's hidden state, and the last hidden and cell states. */
  tn_list *outputs = tn_module_call(cx, tn_module_get_submodule(cx, self, "lstm"), TN_TENSORS(x));
  x = call_child(cx, self, "head", tn_list_get(cx, outputs, 0));
  return tn_scope_close_keep(cx, tn_flatten(cx, x, 0, 1));
}

tn_module *char_lstm_new(tn_context *cx, int64_t vocab, int64_t width) {
  tn_nn_lstm_options options;
  tn_nn_lstm_options_init(&options, sizeof options);
  options.num_layers = 2;
  options.batch_first = true;

  tn_scope_open(cx);
  tn_module *model = tn_module_new1(cx, "CharLstm", char_lstm_forward, NULL, NULL);
  tn_module_add_module(cx, model, "token", tn_nn_embedding(cx, vocab, width, NULL));
  tn_module_add_module(cx, model, "lstm", tn_nn_lstm(cx, width, width, &options));
  tn_module_add_module(cx, model, "head", tn_nn_linear(cx, width, vocab, NULL));
  return tn_scope_close_keep(cx, model);
}
