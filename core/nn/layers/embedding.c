#include "nn/layers/layer.h"

struct embedding {
  bool has_padding_idx, has_max_norm, scale_grad_by_freq;
  int64_t padding_idx;
  double max_norm, norm_type;
};

static tn_tensor *embedding_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct embedding *layer = settings_of(self);
  return tn_embedding(
      cx, input, member(self, "weight"), layer->has_padding_idx ? &layer->padding_idx : NULL,
      layer->has_max_norm ? &layer->max_norm : NULL, layer->norm_type, layer->scale_grad_by_freq);
}

static const struct module_type embedding_type = {"Embedding", embedding_forward};
static const tn_nn_embedding_options embedding_defaults = {.norm_type = 2};

void tn_nn_embedding_options_init(tn_nn_embedding_options *options, uint64_t size) {
  init_options(options, size, &embedding_defaults, sizeof embedding_defaults);
}

tn_module *tn_nn_embedding(tn_context *cx, int64_t num_embeddings, int64_t embedding_dim,
                           const tn_nn_embedding_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_embedding")) return NULL;
  tn_nn_embedding_options chosen = embedding_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  require_at_least(cx, num_embeddings, 0, "num_embeddings");
  require_at_least(cx, embedding_dim, 0, "embedding_dim");
  struct embedding settings = {
      .has_padding_idx = chosen.padding_idx != NULL,
      .has_max_norm = chosen.max_norm != NULL,
      .scale_grad_by_freq = chosen.scale_grad_by_freq,
      .max_norm = chosen.max_norm ? *chosen.max_norm : 0,
      .norm_type = chosen.norm_type,
  };
  if (chosen.padding_idx && !failed(cx)) {
    settings.padding_idx = wrap_index(cx, *chosen.padding_idx, num_embeddings, "padding_idx");
  }

  tn_module *layer = module_new(cx, &embedding_type, &settings, sizeof settings);
  tn_tensor *weight =
      add_parameter(cx, layer, "weight", INTS(num_embeddings, embedding_dim), PLACEMENT(chosen));
  tn_nn_init_normal_(cx, weight, 0, 1, NULL);
  if (settings.has_padding_idx) {
    tn_zero_(cx, tn_select(cx, tn_detach(cx, weight), 0, settings.padding_idx));
  }
  return call_end(cx, &frame, layer);
}
