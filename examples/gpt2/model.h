/* GPT-2, with the state_dict of Hugging Face's GPT2Model. */
#ifndef EXAMPLES_GPT2_MODEL_H
#define EXAMPLES_GPT2_MODEL_H

#include <tenon/tenon.h>

#ifdef __cplusplus
extern "C" {
#endif

struct gpt2_config {
  int64_t vocab;
  int64_t positions; /* the most tokens that it sees at once */
  int64_t width, heads, layers;
  int64_t hidden; /* the width inside the perceptrons */
  double epsilon;
  double embedding_dropout, attention_dropout, residual_dropout;
  tn_approximation gelu;
  int64_t end_token; /* ends a text; -1 if none does */
};

/* A model with random weights, on the default device. */
tn_module *gpt2_new(tn_context *cx, const struct gpt2_config *config);

/* Room for the keys and values of `length` positions:
 * [layers, 2, batch, heads, length, width / heads]. */
tn_tensor *gpt2_cache_new(tn_context *cx, const struct gpt2_config *config, int64_t batch,
                          int64_t length);

/* What the model makes of each token: [batch, length] -> [batch, length, width]. With a cache,
 * which may be NULL, they follow the `past` tokens that it holds, and join them there. */
tn_tensor *gpt2_states(tn_context *cx, tn_module *model, tn_tensor *tokens, tn_tensor *cache,
                       int64_t past);

/* The score of each token that could come next: [..., width] -> [..., vocab]. */
tn_tensor *gpt2_logits(tn_context *cx, tn_module *model, tn_tensor *states);

#ifdef __cplusplus
}
#endif

#endif
