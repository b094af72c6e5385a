#include "gpt2/generate.h"

static int64_t draw(tn_context *cx, tn_tensor *logits, int64_t top_k) {
  tn_tensor *scores = NULL, *candidates = NULL;
  tn_topk(cx, logits, top_k, 0, /*largest=*/true, /*sorted=*/true, &scores, &candidates);
  tn_tensor *pick = tn_multinomial(cx, tn_softmax(cx, scores, 0, TN_DTYPE_DEFAULT), 1, false, NULL);
  return tn_item_i64(cx, tn_index_select(cx, candidates, 0, pick));
}

int64_t gpt2_generate(tn_context *cx, tn_module *model, const struct gpt2_config *config,
                      int64_t *tokens, int64_t count, int64_t capacity, int64_t top_k) {
  bool was_recording = tn_set_grad_enabled(cx, false);
  tn_scope_open(cx);
  tn_tensor *cache = gpt2_cache_new(cx, config, 1, capacity);
  if (top_k > config->vocab) top_k = config->vocab;

  /* The first pass reads the whole prompt, and each later one only the token that was just drawn.
   */
  bool ended = false;
  for (int64_t past = 0; count < capacity && !ended && !tn_failed(cx); past = count++) {
    tn_scope_open(cx);
    tn_tensor *unseen = tn_from_data(cx, tokens + past, TN_INT64, TN_INTS(1, count - past), NULL);
    tn_tensor *states = tn_select(cx, gpt2_states(cx, model, unseen, cache, past), 0, 0);
    tokens[count] = draw(cx, gpt2_logits(cx, model, tn_select(cx, states, 0, -1)), top_k);
    ended = tokens[count] == config->end_token;
    tn_scope_close(cx);
  }
  tn_scope_close(cx);
  tn_set_grad_enabled(cx, was_recording);
  return count;
}
