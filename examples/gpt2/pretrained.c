#include "gpt2/pretrained.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "program/outcome.h"

enum { LARGEST_SIZE = 1 << 24, MOST_LAYERS = 1024 };

typedef struct {
  char text[PATH_MAX + 64]; /* a folder that is cut short here is too long for the system too */
} path;

static path path_in(const char *folder, const char *name) {
  path joined;
  snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name);
  return joined;
}

static json_t *read_json(tn_context *cx, const char *file) {
  FILE *stream = fopen(file, "rb");
  if (!stream) {
    set_error(cx, TN_ERROR_IO, "cannot open %s: %s", file, strerror(errno));
    return NULL;
  }
  char mark[3]; /* of the byte order, which an editor may have put first */
  bool marked = fread(mark, sizeof mark, 1, stream) && !memcmp(mark, "\xEF\xBB\xBF", sizeof mark);
  if (!marked) fseek(stream, 0, SEEK_SET);
  json_error_t error;
  json_t *json = json_loadf(stream, 0, &error);
  fclose(stream);
  if (!json) {
    set_error(cx, TN_ERROR_IO, "%s is not JSON at line %d: %s", file, error.line, error.text);
  }
  return json;
}

/* What this example leaves out of the family of models, or NULL. */
static const char *unsupported_part(const json_t *json, const char *type, const char *activation) {
  if (strcmp(type, "gpt2") != 0) return "model_type";
  if (strcmp(activation, "gelu_new") != 0 && strcmp(activation, "gelu_pytorch_tanh") != 0 &&
      strcmp(activation, "gelu") != 0) {
    return "activation_function";
  }
  static const char *const needed[] = {"scale_attn_weights", "tie_word_embeddings"};
  static const char *const absent[] = {"scale_attn_by_inverse_layer_idx", "add_cross_attention"};
  for (int i = 0; i < 2; i++) {
    if (json_is_false(json_object_get(json, needed[i]))) return needed[i];
    if (json_is_true(json_object_get(json, absent[i]))) return absent[i];
  }
  return NULL;
}

/* What the file leaves out is as in the first GPT-2. */
static struct gpt2_config parse_config(tn_context *cx, json_t *json, const char *file) {
  json_int_t vocab = 50257, positions = 1024, width = 768, heads = 12, layers = 12;
  double epsilon = 1e-5, embedding = 0.1, attention = 0.1, residual = 0.1;
  const char *type = "gpt2", *activation = "gelu_new";
  json_error_t error;
  if (json_unpack_ex(json, &error, 0, "{s?I s?I s?I s?I s?I s?F s?F s?F s?F s?s s?s}", "vocab_size",
                     &vocab, "n_positions", &positions, "n_embd", &width, "n_head", &heads,
                     "n_layer", &layers, "layer_norm_epsilon", &epsilon, "embd_pdrop", &embedding,
                     "attn_pdrop", &attention, "resid_pdrop", &residual, "model_type", &type,
                     "activation_function", &activation) != 0) {
    set_error(cx, TN_ERROR_IO, "%s has a value of the wrong type: %s", file, error.text);
  }
  const char *unsupported = unsupported_part(json, type, activation);
  if (unsupported) {
    set_error(cx, TN_ERROR_UNSUPPORTED, "%s is not GPT-2's in its %s", file, unsupported);
  }
  if (width < 1 || width > LARGEST_SIZE || heads < 1 || width % heads != 0 || layers < 1 ||
      layers > MOST_LAYERS) {
    set_error(cx, TN_ERROR_IO,
              "%s needs an n_layer from 1 to %d, and an n_embd that is a multiple of n_head and at "
              "most %d",
              file, MOST_LAYERS, LARGEST_SIZE);
    return (struct gpt2_config){0};
  }
  const json_t *hidden = json_object_get(json, "n_inner");
  const json_t *end_token = json_object_get(json, "eos_token_id");
  return (struct gpt2_config){
      .vocab = vocab,
      .positions = positions,
      .width = width,
      .heads = heads,
      .layers = layers,
      .hidden = json_is_integer(hidden) ? json_integer_value(hidden) : 4 * width,
      .epsilon = epsilon,
      .embedding_dropout = embedding,
      .attention_dropout = attention,
      .residual_dropout = residual,
      .gelu = strcmp(activation, "gelu") == 0 ? TN_APPROXIMATION_NONE : TN_APPROXIMATION_TANH,
      .end_token = json_is_integer(end_token) ? json_integer_value(end_token) : -1,
  };
}

static tn_file *open_weights(tn_context *cx, const char *folder) {
  static const char *const names[] = {"model.safetensors", "model.safetensors.index.json",
                                      "pytorch_model.bin", "pytorch_model.bin.index.json"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    path file = path_in(folder, names[i]);
    if (access(file.text, F_OK) == 0) return tn_file_open(cx, file.text);
  }
  set_error(cx, TN_ERROR_IO, "%s has neither model.safetensors nor pytorch_model.bin", folder);
  return NULL;
}

/* A model that was saved with its output layer has a prefix, and that layer is the embedding again.
 * Older files also hold each layer's causal mask. None of those is read. */
static tn_dict *needed_weights(tn_context *cx, tn_file *file, int64_t layers) {
  tn_dict *weights = tn_strip_prefix(cx, tn_file_tree(cx, file), "transformer.");
  tn_dict_remove(cx, weights, "lm_head.weight");
  for (int i = 0; i < layers; i++) {
    char key[48];
    snprintf(key, sizeof key, "h.%d.attn.bias", i);
    tn_dict_remove(cx, weights, key);
    snprintf(key, sizeof key, "h.%d.attn.masked_bias", i);
    tn_dict_remove(cx, weights, key);
  }
  return weights;
}

tn_module *gpt2_load(tn_context *cx, const char *folder, struct gpt2_config *config) {
  path file = path_in(folder, "config.json");
  json_t *json = read_json(cx, file.text);
  *config = parse_config(cx, json, file.text);
  json_decref(json);

  tn_scope_open(cx);
  tn_dict *weights = needed_weights(cx, open_weights(cx, folder), config->layers);
  tn_module *model = gpt2_new(cx, config);
  tn_restore_from_tree(cx, model, weights);
  tn_module_eval(cx, model);
  return tn_scope_close_keep(cx, model);
}

void gpt2_save(tn_context *cx, tn_module *model, const char *origin, const char *folder) {
  json_t *json = read_json(cx, path_in(origin, "config.json").text);
  json_object_del(json, "dtype"); /* the weights are float32 now, whatever they were */
  json_object_del(json, "torch_dtype");
  tn_save(cx, model, path_in(folder, "model.safetensors").text, NULL);

  path file = path_in(folder, "config.json"), draft = path_in(folder, "config.json.new");
  if (!tn_failed(cx) && (json_dump_file(json, draft.text, JSON_INDENT(2)) != 0 ||
                         rename(draft.text, file.text) != 0)) {
    set_error(cx, TN_ERROR_IO, "cannot write %s: %s", file.text, strerror(errno));
    unlink(draft.text);
  }
  json_decref(json);
}
