#include "nn/layers/layer.h"

struct embedding {
  int64_t rows, width, padding_idx;
  double max_norm, norm_type;
  bool has_padding_idx, has_max_norm, scale_grad_by_freq;
};

static tn_tensor *embedding_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct embedding *layer = settings_of(self);
  return tn_embedding(
      cx, input, member(self, "weight"), layer->has_padding_idx ? &layer->padding_idx : NULL,
      layer->has_max_norm ? &layer->max_norm : NULL, layer->norm_type, layer->scale_grad_by_freq);
}

static void embedding_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct embedding *layer = settings_of(self);
  text_add(cx, out, "%" PRId64 ", %" PRId64, layer->rows, layer->width);
  if (layer->has_padding_idx) text_add(cx, out, ", padding_idx=%" PRId64, layer->padding_idx);
  if (layer->has_max_norm) text_add(cx, out, ", max_norm=%s", PYTHON_FLOAT(layer->max_norm));
  if (layer->norm_type != 2) text_add(cx, out, ", norm_type=%s", PYTHON_FLOAT(layer->norm_type));
  if (layer->scale_grad_by_freq) text_add(cx, out, ", scale_grad_by_freq=True");
}

static const struct module_type embedding_type = {"Embedding", embedding_forward,
                                                  .extra_repr = embedding_repr};

OPTIONS_DEFAULTS(embedding, .norm_type = 2);

/* The layer, still without its weight. */
static tn_module *embedding_new(tn_context *cx, int64_t rows, int64_t width,
                                const tn_nn_embedding_options *chosen) {
  if (!require_at_least(cx, rows, 0, "num_embeddings") ||
      !require_at_least(cx, width, 0, "embedding_dim")) {
    return NULL;
  }
  struct embedding settings = {
      rows,
      width,
      .padding_idx =
          chosen->padding_idx ? wrap_index(cx, *chosen->padding_idx, rows, "padding_idx") : 0,
      .max_norm = chosen->max_norm ? *chosen->max_norm : 0,
      .norm_type = chosen->norm_type,
      .has_padding_idx = chosen->padding_idx != NULL,
      .has_max_norm = chosen->max_norm != NULL,
      .scale_grad_by_freq = chosen->scale_grad_by_freq,
  };
  require_between(cx, settings.max_norm, 0, INFINITY, "max_norm");
  return module_new(cx, &embedding_type, &settings, sizeof settings);
}

tn_module *tn_nn_embedding(tn_context *cx, int64_t num_embeddings, int64_t embedding_dim,
                           const tn_nn_embedding_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_embedding")) return NULL;
  tn_nn_embedding_options chosen = embedding_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  tn_module *layer = embedding_new(cx, num_embeddings, embedding_dim, &chosen);
  tn_tensor *weight =
      add_parameter(cx, layer, "weight", INTS(num_embeddings, embedding_dim), PLACEMENT(chosen));
  tn_nn_init_normal_(cx, weight, 0, 1, NULL);
  if (chosen.padding_idx)
    tn_zero_(cx, tn_select(cx, tn_detach(cx, weight), 0, *chosen.padding_idx));
  return call_end(cx, &frame, layer);
}

tn_module *tn_nn_embedding_from_pretrained(tn_context *cx, tn_tensor *embeddings, bool freeze,
                                           const tn_nn_embedding_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_embedding_from_pretrained")) return NULL;
  tn_nn_embedding_options chosen = embedding_defaults;
  if (!read_options(cx, options, &chosen, sizeof chosen) ||
      !read_tensor(cx, embeddings, "embeddings") ||
      !require_ndim(cx, embeddings, "embeddings", 2, 2)) {
    return call_end(cx, &frame, NULL);
  }
  tn_module *layer = embedding_new(cx, embeddings->shape[0], embeddings->shape[1], &chosen);
  tn_tensor *weight = tn_to(cx, tn_detach(cx, embeddings), chosen.device, chosen.dtype, false,
                            false, TN_PRESERVE_FORMAT);
  tn_module_register_parameter(cx, layer, "weight", weight, !freeze);
  return call_end(cx, &frame, layer);
}
