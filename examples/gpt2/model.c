/* The model, a block and its attention each take (input, cache). The cache is None, or has a place
 * for every token so far; the last of those places are for the input, and are filled here. */
#include "gpt2/model.h"

#include <stdlib.h>

#include "models/models.h"

static const double initial_deviation = 0.02;

/* A module whose forward gets its own copy of the configuration. */
static tn_module *configured(tn_context *cx, const char *type_name, tn_forward forward,
                             const struct gpt2_config *config) {
  struct gpt2_config *copy = malloc(sizeof *copy);
  if (copy) {
    *copy = *config;
  } else {
    tn_error_set(cx, TN_ERROR_MEMORY, "out of memory", NULL, NULL);
  }
  return tn_module_new(cx, type_name, forward, copy, free);
}

static tn_tensor *call_cached(tn_context *cx, tn_module *module, tn_tensor *x, tn_tensor *cache) {
  return tn_list_get(cx, tn_module_call(cx, module, TN_TENSORS(x, cache)), 0);
}

static tn_tensor *cache_among(tn_tensor *const *inputs, int64_t count) {
  return count > 1 ? inputs[1] : NULL;
}

/* Ends a forward function that opened a scope. */
static tn_list *only_output(tn_context *cx, tn_tensor *output) {
  return tn_scope_close_keep(cx, tn_list_of_tensors(cx, TN_TENSORS(output)));
}

/* GPT-2's linear layers keep their weight as [in, out], and go by the name Conv1D. */
static tn_tensor *conv1d_forward(tn_context *cx, tn_module *self, tn_tensor *x, void *user) {
  (void)user;
  tn_scope_open(cx);
  tn_tensor *weight = tn_t(cx, tn_module_get_parameter(cx, self, "weight"));
  tn_tensor *bias = tn_module_get_parameter(cx, self, "bias");
  return tn_scope_close_keep(cx, tn_linear(cx, x, weight, bias));
}

static tn_module *conv1d_new(tn_context *cx, int64_t in, int64_t out) {
  tn_module *layer = tn_module_new1(cx, "Conv1D", conv1d_forward, NULL, NULL);
  tn_tensor *weight = tn_empty(cx, TN_INTS(in, out), TN_FLOAT32, NULL, TN_CONTIGUOUS_FORMAT);
  tn_nn_init_normal_(cx, weight, 0, initial_deviation, NULL);
  tn_module_register_parameter(cx, layer, "weight", weight, true);
  tn_tensor *bias = tn_zeros(cx, TN_INTS(out), TN_FLOAT32, NULL);
  tn_module_register_parameter(cx, layer, "bias", bias, true);
  return layer;
}

static tn_module *embedding_new(tn_context *cx, int64_t count, int64_t width) {
  tn_module *layer = tn_nn_embedding(cx, count, width, NULL);
  tn_nn_init_normal_(cx, tn_module_get_parameter(cx, layer, "weight"), 0, initial_deviation, NULL);
  return layer;
}

static tn_module *layer_norm_new(tn_context *cx, const struct gpt2_config *config) {
  tn_nn_layer_norm_options options;
  tn_nn_layer_norm_options_init(&options, sizeof options);
  options.eps = config->epsilon;
  return tn_nn_layer_norm(cx, TN_INTS(config->width), &options);
}

static tn_list *attention_forward(tn_context *cx, tn_module *self, tn_tensor *const *inputs,
                                  int64_t count, void *user) {
  const struct gpt2_config *config = user;
  tn_scope_open(cx);
  tn_tensor *x = inputs[0], *cache = cache_among(inputs, count);
  int64_t batch = tn_size(cx, x, 0), length = tn_size(cx, x, 1), past = 0;
  tn_tensor *qkv = call_child(cx, self, "c_attn", x);
  qkv = tn_view(cx, qkv, TN_INTS(batch, length, 3, config->heads, -1));
  qkv = tn_permute(cx, qkv, TN_INTS(2, 0, 3, 1, 4)); /* [3, batch, heads, length, width / heads] */
  tn_tensor *query = tn_select(cx, qkv, 0, 0), *pairs = tn_narrow(cx, qkv, 0, 1, 2);
  if (cache) {
    past = tn_size(cx, cache, -2) - length;
    tn_copy_(cx, tn_narrow(cx, cache, -2, past, length), pairs, false);
    pairs = cache;
  }

  /* `is_causal` pairs the first query with the first key, which is right only without a past. One
   * new token sees every key, and several need a mask that starts `past` keys further on. */
  tn_tensor *mask = NULL;
  if (past > 0 && length > 1) {
    mask = tn_tril(cx, tn_ones(cx, TN_INTS(length, past + length), TN_BOOL, NULL), past);
  }
  double dropout = tn_module_is_training(cx, self) ? config->attention_dropout : 0;
  x = tn_scaled_dot_product_attention(cx, query, tn_select(cx, pairs, 0, 0),
                                      tn_select(cx, pairs, 0, 1), mask, dropout,
                                      /*is_causal=*/past == 0, NULL, false);
  x = tn_reshape(cx, tn_transpose(cx, x, 1, 2), TN_INTS(batch, length, -1));
  return only_output(cx, call_child(cx, self, "resid_dropout", call_child(cx, self, "c_proj", x)));
}

static tn_module *attention_new(tn_context *cx, const struct gpt2_config *config) {
  tn_module *attention = configured(cx, "GPT2Attention", attention_forward, config);
  tn_module_add_module(cx, attention, "c_attn", conv1d_new(cx, config->width, 3 * config->width));
  tn_module_add_module(cx, attention, "c_proj", conv1d_new(cx, config->width, config->width));
  tn_module_add_module(cx, attention, "resid_dropout",
                       tn_nn_dropout(cx, config->residual_dropout, false));
  return attention;
}

static tn_module *perceptron_new(tn_context *cx, const struct gpt2_config *config) {
  tn_module *mlp = tn_nn_sequential(cx, TN_EMPTY);
  tn_module_add_module(cx, mlp, "c_fc", conv1d_new(cx, config->width, config->hidden));
  tn_module_add_module(cx, mlp, "act", tn_nn_gelu(cx, config->gelu));
  tn_module_add_module(cx, mlp, "c_proj", conv1d_new(cx, config->hidden, config->width));
  tn_module_add_module(cx, mlp, "dropout", tn_nn_dropout(cx, config->residual_dropout, false));
  return mlp;
}

static tn_list *block_forward(tn_context *cx, tn_module *self, tn_tensor *const *inputs,
                              int64_t count, void *user) {
  (void)user;
  tn_scope_open(cx);
  tn_tensor *x = inputs[0];
  tn_tensor *attended = call_cached(cx, tn_module_get_submodule(cx, self, "attn"),
                                    call_child(cx, self, "ln_1", x), cache_among(inputs, count));
  x = tn_add(cx, x, attended, NULL);
  x = tn_add(cx, x, call_child(cx, self, "mlp", call_child(cx, self, "ln_2", x)), NULL);
  return only_output(cx, x);
}

static tn_module *block_new(tn_context *cx, const struct gpt2_config *config) {
  tn_module *block = tn_module_new(cx, "GPT2Block", block_forward, NULL, NULL);
  tn_module_add_module(cx, block, "ln_1", layer_norm_new(cx, config));
  tn_module_add_module(cx, block, "attn", attention_new(cx, config));
  tn_module_add_module(cx, block, "ln_2", layer_norm_new(cx, config));
  tn_module_add_module(cx, block, "mlp", perceptron_new(cx, config));
  return block;
}

static tn_list *model_forward(tn_context *cx, tn_module *self, tn_tensor *const *inputs,
                              int64_t count, void *user) {
  const struct gpt2_config *config = user;
  tn_scope_open(cx);
  tn_tensor *tokens = inputs[0], *cache = cache_among(inputs, count);
  int64_t length = tn_size(cx, tokens, 1), past = cache ? tn_size(cx, cache, -2) - length : 0;
  tn_tensor *places =
      tn_narrow(cx, tn_module_get_parameter(cx, self, "wpe.weight"), 0, past, length);
  tn_tensor *x = tn_add(cx, call_child(cx, self, "wte", tokens), places, NULL);
  x = call_child(cx, self, "drop", x);
  tn_dict *blocks = tn_module_named_children(cx, tn_module_get_submodule(cx, self, "h"));
  for (int64_t i = 0; i < config->layers; i++) {
    tn_tensor *own_cache = cache ? tn_select(cx, cache, 0, i) : NULL;
    x = call_cached(cx, tn_dict_value_at(cx, blocks, i), x, own_cache);
  }
  return only_output(cx, call_child(cx, self, "ln_f", x));
}

tn_module *gpt2_new(tn_context *cx, const struct gpt2_config *config) {
  tn_scope_open(cx);
  tn_module *blocks = tn_nn_module_list(cx, TN_EMPTY);
  for (int64_t i = 0; i < config->layers && !tn_failed(cx); i++) {
    tn_nn_module_list_append(cx, blocks, block_new(cx, config));
  }
  tn_module *model = configured(cx, "GPT2Model", model_forward, config);
  tn_module_add_module(cx, model, "wte", embedding_new(cx, config->vocab, config->width));
  tn_module_add_module(cx, model, "wpe", embedding_new(cx, config->positions, config->width));
  tn_module_add_module(cx, model, "drop", tn_nn_dropout(cx, config->embedding_dropout, false));
  tn_module_add_module(cx, model, "h", blocks);
  tn_module_add_module(cx, model, "ln_f", layer_norm_new(cx, config));
  return tn_scope_close_keep(cx, model);
}

tn_tensor *gpt2_cache_new(tn_context *cx, const struct gpt2_config *config, int64_t batch,
                          int64_t length) {
  int64_t head_width = config->width / config->heads;
  return tn_empty(cx, TN_INTS(config->layers, 2, batch, config->heads, length, head_width),
                  TN_FLOAT32, NULL, TN_CONTIGUOUS_FORMAT);
}

tn_tensor *gpt2_states(tn_context *cx, tn_module *model, tn_tensor *tokens, tn_tensor *cache,
                       int64_t past) {
  tn_scope_open(cx);
  if (cache) cache = tn_narrow(cx, cache, -2, 0, past + tn_size(cx, tokens, 1));
  return tn_scope_close_keep(cx, call_cached(cx, model, tokens, cache));
}

/* The output layer is the token embedding, read the other way. */
tn_tensor *gpt2_logits(tn_context *cx, tn_module *model, tn_tensor *states) {
  tn_scope_open(cx);
  tn_tensor *weight = tn_module_get_parameter(cx, model, "wte.weight");
  return tn_scope_close_keep(cx, tn_linear(cx, states, weight, NULL));
}
