#include "nn/layers/inputs.h"

enum {
  QUERY,
  KEY,
  VALUE,
  KEY_PADDING_MASK,
  NEED_WEIGHTS,
  ATTN_MASK,
  AVERAGE_ATTN_WEIGHTS,
  IS_CAUSAL,
  INPUT_COUNT
};

static const struct input places[] = {
    {"query", REQUIRED},
    {"key", REQUIRED},
    {"value", REQUIRED},
    {"key_padding_mask", OPTIONAL},
    {"need_weights", FLAG},
    {"attn_mask", OPTIONAL},
    {"average_attn_weights", FLAG},
    {"is_causal", FLAG},
};

static const char *const separate_weights[] = {"q_proj_weight", "k_proj_weight", "v_proj_weight"};

struct attention {
  int64_t widths[3]; /* of the query, the key and the value */
  int64_t heads;
  double dropout;
  bool add_zero_attn, batch_first;
};

/* The extents of one call, before any key is appended. One example is a batch of 1. */
struct extents {
  int64_t batch, queries, keys;
  bool batched;
};

static bool require_sequences(tn_context *cx, const tn_module *self, tn_tensor *const *given,
                              struct extents *extents) {
  const struct attention *layer = settings_of(self);
  const tn_tensor *query = given[QUERY], *key = given[KEY], *value = given[VALUE];
  if (!require_ndim(cx, query, "query", 2, 3)) return false;
  int64_t last = query->ndim - 1;
  for (int i = QUERY; i <= VALUE; i++) {
    if (!require_ndim(cx, given[i], places[i].name, query->ndim, query->ndim)) return false;
    if (given[i]->shape[last] == layer->widths[i]) continue;
    return refuse(cx, TN_ERROR_SHAPE, "%s takes a %s of width %" PRId64 ", not one of shape %s",
                  self->type_name, places[i].name, layer->widths[i], SHAPE_TEXT(given[i]));
  }
  bool batched = query->ndim == 3;
  int64_t length_dim = batched && layer->batch_first, batch_dim = 1 - length_dim;
  *extents = (struct extents){batched ? query->shape[batch_dim] : 1, query->shape[length_dim],
                              key->shape[length_dim], batched};
  return (same_ints(sublist(shape_of(key), 0, last), sublist(shape_of(value), 0, last)) &&
          (!batched || key->shape[batch_dim] == extents->batch)) ||
         refuse(
             cx, TN_ERROR_SHAPE,
             "query, key and value must have one batch, and the last two one length, but are %s, "
             "%s and %s, with batch_first %s",
             SHAPE_TEXT(query), SHAPE_TEXT(key), SHAPE_TEXT(value),
             layer->batch_first ? "on" : "off");
}

static bool require_mask(tn_context *cx, const tn_tensor *mask, const char *name, int_list shape) {
  if (mask && mask->dtype != TN_BOOL && !is_floating(mask->dtype)) {
    return refuse(cx, TN_ERROR_DTYPE, "%s must be bool or floating point, but is %s", name,
                  DTYPE_TEXT(mask));
  }
  return require_shape(cx, mask, name, shape);
}

static bool require_masks(tn_context *cx, const struct attention *layer, tn_tensor *const *given,
                          const struct extents *n) {
  bool per_head = given[ATTN_MASK] && given[ATTN_MASK]->ndim > 2;
  return require_mask(cx, given[KEY_PADDING_MASK], "key_padding_mask",
                      n->batched ? INTS(n->batch, n->keys) : INTS(n->keys)) &&
         require_mask(cx, given[ATTN_MASK], "attn_mask",
                      per_head ? INTS(n->batch * layer->heads, n->queries, n->keys)
                               : INTS(n->queries, n->keys));
}

/* The query's, key's or value's part of a packed tensor. NULL passes through. */
static tn_tensor *third_of(tn_context *cx, tn_tensor *packed, int64_t dim, int which,
                           int64_t width) {
  return packed ? tn_narrow(cx, packed, dim, which * width, width) : NULL;
}

static void project(tn_context *cx, const tn_module *self, tn_tensor *const *given,
                    tn_tensor **projected) {
  const struct attention *layer = settings_of(self);
  tn_tensor *packed = member(self, "in_proj_weight"), *bias = member(self, "in_proj_bias");
  if (packed && given[QUERY] == given[KEY] && given[KEY] == given[VALUE]) {
    tensor_list parts = tensors_in(tn_chunk(cx, tn_linear(cx, given[QUERY], packed, bias), 3, -1));
    for (int i = QUERY; i <= VALUE; i++) projected[i] = i < parts.count ? parts.at[i] : NULL;
    return;
  }
  int64_t width = layer->widths[QUERY];
  for (int i = QUERY; i <= VALUE; i++) {
    tn_tensor *weight =
        packed ? third_of(cx, packed, 0, i, width) : member(self, separate_weights[i]);
    projected[i] = tn_linear(cx, given[i], weight, third_of(cx, bias, 0, i, width));
  }
}

/* A projection as [batch, heads, length, width], with whatever the layer appends to it. */
static tn_tensor *split_heads(tn_context *cx, const tn_module *self, const struct extents *n,
                              int which, tn_tensor *x) {
  const struct attention *layer = settings_of(self);
  if (!n->batched) {
    x = tn_unsqueeze(cx, x, 0);
  } else if (!layer->batch_first) {
    x = tn_transpose(cx, x, 0, 1);
  }
  tn_tensor *learned = which == QUERY ? NULL : member(self, which == KEY ? "bias_k" : "bias_v");
  if (learned && x) {
    learned = tn_to(cx, learned, NULL, x->dtype, false, false, TN_PRESERVE_FORMAT);
    x = tn_cat(cx, TN_TENSORS(x, tn_expand(cx, learned, TN_INTS(n->batch, 1, -1))), 1);
  }
  if (which != QUERY && layer->add_zero_attn) {
    x = tn_pad(cx, x, TN_INTS(0, 0, 0, 1), TN_PAD_MODE_CONSTANT, NULL);
  }
  return tn_transpose(cx, tn_unflatten(cx, x, 2, TN_INTS(layer->heads, -1)), 1, 2);
}

static tn_tensor *merge_heads(tn_context *cx, const struct attention *layer,
                              const struct extents *n, tn_tensor *heads) {
  bool length_first = n->batched && !layer->batch_first;
  int_list order = length_first ? INTS(2, 0, 1, 3) : INTS(0, 2, 1, 3);
  tn_tensor *x = tn_flatten(cx, tn_permute(cx, heads, ITEMS(order)), 2, 3);
  return n->batched ? x : tn_squeeze(cx, x, TN_INTS(0));
}

static tn_tensor *additive(tn_context *cx, tn_tensor *mask, tn_dtype dtype) {
  if (mask->dtype != TN_BOOL) return cast(cx, mask, dtype);
  tn_tensor *zeros = tn_zeros_like(cx, mask, dtype, NULL, TN_CONTIGUOUS_FORMAT);
  return tn_masked_fill(cx, zeros, mask, real(cx, -INFINITY));
}

/* What is added to the scores [batch, heads, queries, keys], or NULL. Appended keys are seen. */
static tn_tensor *whole_mask(tn_context *cx, tn_tensor *const *given, const struct extents *n,
                             const tn_tensor *key_heads) {
  tn_dtype dtype = key_heads->dtype;
  tn_tensor *mask = NULL;
  if (given[ATTN_MASK]) {
    mask = additive(cx, given[ATTN_MASK], dtype);
    if (given[ATTN_MASK]->ndim == 3) {
      mask = tn_unflatten(cx, mask, 0, TN_INTS(n->batch, key_heads->shape[1]));
    }
  } else if (flag_or(given[IS_CAUSAL], false)) {
    const char *device = key_heads->device->name;
    mask = tn_triu(
        cx, tn_full(cx, TN_INTS(n->queries, n->keys), real(cx, -INFINITY), dtype, device), 1);
  }
  if (given[KEY_PADDING_MASK]) {
    tn_tensor *padding = tn_reshape(cx, additive(cx, given[KEY_PADDING_MASK], dtype),
                                    TN_INTS(n->batch, 1, 1, n->keys));
    mask = mask ? plus(cx, mask, padding) : padding;
  }
  int64_t appended = key_heads->shape[2] - n->keys;
  if (!mask || appended == 0) return mask;
  return tn_pad(cx, mask, TN_INTS(0, appended), TN_PAD_MODE_CONSTANT, NULL);
}

static tn_tensor *attention_weights(tn_context *cx, tn_tensor *const *heads, tn_tensor *mask,
                                    double dropout) {
  tn_tensor *query = scaled(cx, heads[QUERY], 1 / sqrt(heads[QUERY]->shape[3]));
  tn_tensor *scores = tn_matmul(cx, query, tn_transpose(cx, heads[KEY], 2, 3));
  if (mask) scores = plus(cx, scores, mask);
  return tn_dropout(cx, tn_softmax(cx, scores, -1, TN_DTYPE_DEFAULT), dropout, true);
}

static tn_list *attention_forward(tn_context *cx, tn_module *self, tensor_list inputs) {
  const struct attention *layer = settings_of(self);
  tn_tensor *given[INPUT_COUNT], *heads[3];
  struct extents n;
  if (!take_inputs(cx, self, inputs, places, INPUT_COUNT, given) ||
      !require_sequences(cx, self, given, &n) || !require_masks(cx, layer, given, &n)) {
    return NULL;
  }
  project(cx, self, given, heads);
  for (int i = QUERY; i <= VALUE; i++) heads[i] = split_heads(cx, self, &n, i, heads[i]);
  if (failed(cx)) return NULL;

  double dropout = self->training ? layer->dropout : 0;
  tn_tensor *mixed, *weights = NULL;
  if (flag_or(given[NEED_WEIGHTS], true)) {
    weights = attention_weights(cx, heads, whole_mask(cx, given, &n, heads[KEY]), dropout);
    mixed = tn_matmul(cx, weights, heads[VALUE]);
    if (flag_or(given[AVERAGE_ATTN_WEIGHTS], true)) {
      weights = tn_mean(cx, weights, TN_INTS(1), false, TN_DTYPE_DEFAULT);
    }
    if (!n.batched) weights = tn_squeeze(cx, weights, TN_INTS(0));
  } else {
    bool only_causal = flag_or(given[IS_CAUSAL], false) && !given[KEY_PADDING_MASK] &&
                       heads[KEY]->shape[2] == n.keys;
    tn_tensor *mask = only_causal ? NULL : whole_mask(cx, given, &n, heads[KEY]);
    mixed = tn_scaled_dot_product_attention(cx, heads[QUERY], heads[KEY], heads[VALUE], mask,
                                            dropout, only_causal, NULL, false);
  }
  tn_tensor *output =
      tn_module_call1(cx, member(self, "out_proj"), merge_heads(cx, layer, &n, mixed));
  return tn_list_of_tensors(cx, TN_TENSORS(output, weights));
}

void tn_nn_multihead_attention_forward(tn_context *cx, tn_module *module, tn_tensor *query,
                                       tn_tensor *key, tn_tensor *value,
                                       tn_tensor *key_padding_mask, bool need_weights,
                                       tn_tensor *attn_mask, bool average_attn_weights,
                                       bool is_causal, tn_tensor **attn_output,
                                       tn_tensor **attn_output_weights) {
  tensor_list inputs = TENSORS(query, key, value, key_padding_mask, flag_input(need_weights),
                               attn_mask, flag_input(average_attn_weights), flag_input(is_causal));
  forward_to(cx, "nn_multihead_attention_forward", module, inputs,
             (tn_tensor * *[]){attn_output, attn_output_weights}, 2);
}

static const struct module_type attention_type = {"MultiheadAttention",
                                                  .forward = attention_forward};

/* Registers a parameter if it is wanted, and None if not. */
static tn_tensor *add_if(tn_context *cx, bool wanted, tn_module *layer, const char *name,
                         int_list shape, struct placement placement) {
  if (wanted) return add_parameter(cx, layer, name, shape, placement);
  omit_parameter(cx, layer, name);
  return NULL;
}

static void add_projections(tn_context *cx, tn_module *layer, const int64_t *widths, bool has_bias,
                            struct placement placement) {
  int64_t width = widths[QUERY];
  bool packs = widths[KEY] == width && widths[VALUE] == width;
  tn_tensor *packed = add_if(cx, packs, layer, "in_proj_weight", INTS(3 * width, width), placement);
  if (packed) tn_nn_init_xavier_uniform_(cx, packed, 1, NULL);
  for (int i = QUERY; i <= VALUE; i++) {
    tn_tensor *own =
        add_if(cx, !packs, layer, separate_weights[i], INTS(width, widths[i]), placement);
    if (own) tn_nn_init_xavier_uniform_(cx, own, 1, NULL);
  }
  tn_tensor *bias = add_if(cx, has_bias, layer, "in_proj_bias", INTS(3 * width), placement);
  tn_module *out_proj = output_projection_new(cx, width, has_bias, placement);
  tn_module_add_module(cx, layer, "out_proj", out_proj);
  if (bias && out_proj) {
    tn_nn_init_zeros_(cx, bias);
    tn_nn_init_zeros_(cx, member(out_proj, "bias"));
  }
}

OPTIONS_DEFAULTS(multihead_attention, .bias = true);

tn_module *tn_nn_multihead_attention(tn_context *cx, int64_t embed_dim, int64_t num_heads,
                                     const tn_nn_multihead_attention_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_multihead_attention")) return NULL;
  tn_nn_multihead_attention_options chosen = multihead_attention_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct attention settings = {
      {embed_dim, chosen.kdim ? *chosen.kdim : embed_dim, chosen.vdim ? *chosen.vdim : embed_dim},
      num_heads,
      chosen.dropout,
      chosen.add_zero_attn,
      chosen.batch_first};
  require_between(cx, embed_dim, 1, INT32_MAX, "embed_dim");
  require_divisible(cx, embed_dim, "embed_dim", num_heads, "num_heads");
  require_at_least(cx, settings.widths[KEY], 0, "kdim");
  require_at_least(cx, settings.widths[VALUE], 0, "vdim");
  require_between(cx, chosen.dropout, 0, 1, "dropout");
  tn_module *layer = module_new(cx, &attention_type, &settings, sizeof settings);
  if (layer) add_projections(cx, layer, settings.widths, chosen.bias, PLACEMENT(chosen));
  for (int i = KEY; i <= VALUE; i++) {
    tn_tensor *learned = add_if(cx, chosen.add_bias_kv, layer, i == KEY ? "bias_k" : "bias_v",
                                INTS(1, 1, embed_dim), PLACEMENT(chosen));
    if (learned) tn_nn_init_xavier_normal_(cx, learned, 1, NULL);
  }
  return call_end(cx, &frame, layer);
}
