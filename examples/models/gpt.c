/* A GPT, as two modules of our own.
 *
 * A forward function opens a scope, so that it need not release anything, and keeps only its
 * result. It checks no errors either: after the first one, every call returns NULL. */
#include <stdlib.h>

#include "models/models.h"

/* Lets each position read the ones before it: [batch, length, 3 * width] -> [batch, length, width]
 */
static tn_tensor *attend(tn_context *cx, tn_tensor *qkv, const struct gpt_sizes *sizes) {
  int64_t batch = tn_size(cx, qkv, 0), length = tn_size(cx, qkv, 1);
  qkv = tn_view(cx, qkv, TN_INTS(batch, length, 3, sizes->heads, -1));
  tn_list *parts = tn_unbind(cx, tn_permute(cx, qkv, TN_INTS(2, 0, 3, 1, 4)), 0);
  tn_tensor *query = tn_list_get(cx, parts, 0); /* each [batch, heads, length, width / heads] */
  tn_tensor *key = tn_list_get(cx, parts, 1);
  tn_tensor *value = tn_list_get(cx, parts, 2);
  tn_tensor *mixed = tn_scaled_dot_product_attention(
      cx, query, key, value, /*attn_mask=*/NULL, /*dropout_p=*/0,
      /*is_causal=*/!sizes->sees_ahead, /*scale=*/NULL, /*enable_gqa=*/false);
  return tn_reshape(cx, tn_transpose(cx, mixed, 1, 2), TN_INTS(batch, length, -1));
}

static tn_tensor *block_forward(tn_context *cx, tn_module *self, tn_tensor *x, void *user) {
  tn_scope_open(cx);
  tn_tensor *qkv = call_child(cx, self, "qkv", call_child(cx, self, "norm1", x));
  x = tn_add(cx, x, call_child(cx, self, "proj", attend(cx, qkv, user)), NULL);
  tn_tensor *hidden = call_child(cx, self, "up", call_child(cx, self, "norm2", x));
  hidden = tn_gelu(cx, hidden, TN_APPROXIMATION_NONE);
  x = tn_add(cx, x, call_child(cx, self, "down", hidden), NULL);
  return tn_scope_close_keep(cx, x);
}

static tn_module *block_new(tn_context *cx, struct gpt_sizes sizes) {
  int64_t width = sizes.width;
  /* What forward needs, other than tensors and children, goes in the module's user pointer. */
  struct gpt_sizes *user = malloc(sizeof *user);
  if (user) {
    *user = sizes;
  } else {
    tn_error_set(cx, TN_ERROR_MEMORY, "out of memory", NULL, NULL);
  }
  tn_module *block = tn_module_new1(cx, "Block", block_forward, user, free);
  tn_module_add_module(cx, block, "norm1", tn_nn_layer_norm(cx, TN_INTS(width), NULL));
  tn_module_add_module(cx, block, "norm2", tn_nn_layer_norm(cx, TN_INTS(width), NULL));
  tn_module_add_module(cx, block, "qkv", tn_nn_linear(cx, width, 3 * width, NULL));
  tn_module_add_module(cx, block, "proj", tn_nn_linear(cx, width, width, NULL));
  tn_module_add_module(cx, block, "up", tn_nn_linear(cx, width, 4 * width, NULL));
  tn_module_add_module(cx, block, "down", tn_nn_linear(cx, 4 * width, width, NULL));
  return block;
}

static tn_tensor *gpt_forward(tn_context *cx, tn_module *self, tn_tensor *tokens, void *user) {
  (void)user;
  tn_scope_open(cx);
  tn_tensor *positions = tn_module_get_buffer(cx, self, "positions");
  positions = tn_narrow(cx, positions, 0, 0, tn_size(cx, tokens, 1));
  tn_tensor *x = call_child(cx, self, "token", tokens); /* [batch, length, width] */
  x = tn_add(cx, x, call_child(cx, self, "position", positions), NULL);
  x = call_child(cx, self, "blocks", x);
  x = call_child(cx, self, "head", call_child(cx, self, "norm", x));
  return tn_scope_close_keep(cx, tn_flatten(cx, x, 0, 1));
}

tn_module *gpt_new(tn_context *cx, struct gpt_sizes sizes) {
  tn_scope_open(cx);
  tn_module *blocks = tn_nn_sequential(cx, TN_EMPTY);
  for (int64_t i = 0; i < sizes.layers; i++) {
    tn_nn_sequential_append(cx, blocks, block_new(cx, sizes));
  }
  tn_module *gpt = tn_module_new1(cx, "Gpt", gpt_forward, NULL, NULL);
  tn_module_add_module(cx, gpt, "token", tn_nn_embedding(cx, sizes.vocab, sizes.width, NULL));
  tn_module_add_module(cx, gpt, "position", tn_nn_embedding(cx, sizes.length, sizes.width, NULL));
  tn_module_add_module(cx, gpt, "blocks", blocks);
  tn_module_add_module(cx, gpt, "norm", tn_nn_layer_norm(cx, TN_INTS(sizes.width), NULL));
  tn_module_add_module(cx, gpt, "head", tn_nn_linear(cx, sizes.width, sizes.vocab, NULL));

  /* As a buffer, 0, 1, 2... follows the model to any device. */
  tn_tensor *positions = tn_arange(cx, NULL, tn_scalar_i64(cx, sizes.length), NULL, TN_INT64, NULL);
  tn_module_register_buffer(cx, gpt, "positions", positions, /*persistent=*/false);
  return tn_scope_close_keep(cx, gpt);
}
