#include "training/generation.h"

/* The logits of the token after each of some rows, from their last `window` tokens: [rows, vocab].
 */
static tn_tensor *next_logits(tn_context *cx, tn_module *model, tn_tensor *rows, int64_t window) {
  tn_tensor *logits = tn_module_call1(cx, model, tn_narrow(cx, rows, 1, -window, window));
  return tn_select(cx, tn_view(cx, logits, TN_INTS(tn_size(cx, rows, 0), window, -1)), 1, -1);
}

/* The largest `k` of each row, or the whole row if it is shorter, largest first. */
static tn_tensor *largest(tn_context *cx, tn_tensor *scores, int64_t k, tn_tensor **places) {
  int64_t size = tn_size(cx, scores, -1);
  tn_tensor *values = NULL;
  tn_topk(cx, scores, k > 0 && k < size ? k : size, -1, true, true, &values, places);
  return values;
}

/* A loop's variable outlives each round's scope, so it holds a reference of its own. */
static void assign(tn_tensor **variable, tn_tensor *value) {
  tn_retain(value);
  tn_release(*variable);
  *variable = value;
}

/* What follows the prompt in the first row. It releases `rows` and closes a scope. */
static tn_tensor *conclude(tn_context *cx, tn_tensor *rows, int64_t window, int64_t count) {
  tn_tensor *continuation = tn_narrow(cx, tn_select(cx, rows, 0, 0), 0, window, count);
  tn_release(rows);
  return tn_scope_close_keep(cx, continuation);
}

tn_tensor *sample_tokens(tn_context *cx, tn_module *model, tn_tensor *prompt, int64_t count,
                         int64_t top_k) {
  int64_t window = tn_numel(cx, prompt);
  tn_scope_open(cx);
  tn_tensor *row = tn_retain(tn_unsqueeze(cx, prompt, 0));
  for (int64_t i = 0; i < count && !tn_failed(cx); i++) {
    tn_scope_open(cx);
    tn_tensor *tokens = NULL;
    tn_tensor *logits = largest(cx, next_logits(cx, model, row, window), top_k, &tokens);
    tn_tensor *choice = tn_multinomial(cx, tn_softmax(cx, logits, 1, TN_FLOAT32), 1, false, NULL);
    assign(&row, tn_cat(cx, TN_TENSORS(row, tn_gather(cx, tokens, 1, choice)), 1));
    tn_scope_close(cx);
  }
  return conclude(cx, row, window, count);
}

tn_tensor *beam_search(tn_context *cx, tn_module *model, tn_tensor *prompt, int64_t count,
                       int64_t width) {
  int64_t window = tn_numel(cx, prompt);
  tn_scope_open(cx);
  tn_tensor *beams = tn_retain(tn_unsqueeze(cx, prompt, 0));
  tn_tensor *scores = tn_retain(tn_new_zeros(cx, prompt, TN_INTS(1, 1), TN_FLOAT32, NULL));
  for (int64_t i = 0; i < count && !tn_failed(cx); i++) {
    tn_scope_open(cx);
    tn_tensor *next = tn_log_softmax(cx, next_logits(cx, model, beams, window), 1, TN_FLOAT32);
    tn_tensor *vocab = tn_scalar_i64(cx, tn_size(cx, next, 1));
    tn_tensor *places = NULL; /* each is beam * vocab + token */
    tn_tensor *best =
        largest(cx, tn_flatten(cx, tn_add(cx, scores, next, NULL), 0, 1), width, &places);
    tn_tensor *parents = tn_index_select(cx, beams, 0, tn_floor_divide(cx, places, vocab));
    tn_tensor *tokens = tn_unsqueeze(cx, tn_remainder(cx, places, vocab), 1);
    assign(&beams, tn_cat(cx, TN_TENSORS(parents, tokens), 1));
    assign(&scores, tn_unsqueeze(cx, best, 1));
    tn_scope_close(cx);
  }
  tn_release(scores);
  return conclude(cx, beams, window, count);
}
