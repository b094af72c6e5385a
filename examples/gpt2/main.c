/* Loads a pretrained GPT-2, fine-tunes it if asked to, and continues a prompt. It deals in token
 * ids, and leaves text to a tokenizer. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpt2/generate.h"
#include "gpt2/pretrained.h"
#include "program/command_line.h"
#include "program/outcome.h"
#include "training/training.h"

enum {
  LONGEST_PROMPT = 65536,
  LARGEST_BATCH = 65536,
  EPOCH_BATCHES = 1024, /* drawn at a time, whatever the length of the text */
};

struct settings {
  const char *model, *train, *validate, *save, *logits, *device;
  int64_t tokens, top_k, steps, batch, length, seed;
  double rate;
  struct regimen regimen;
  int64_t *prompt, prompt_count;
};

static void require_known_tokens(tn_context *cx, const char *owner, int64_t lowest, int64_t highest,
                                 int64_t vocab) {
  if (lowest >= 0 && highest < vocab) return;
  set_error(cx, TN_ERROR_USER, "%s has the token %" PRId64 ", but the model's are 0 to %" PRId64,
            owner, lowest < 0 ? lowest : highest, vocab - 1);
}

/* A file's tokens as windows of --length and one more, which start `step` apart. */
static tn_dataset *read_windows(tn_context *cx, const char *file, int64_t length, int64_t step,
                                int64_t vocab) {
  tn_tensor *tokens = tn_load(cx, file, NULL);
  tn_dtype dtype = tn_kind_of(tokens) == TN_KIND_TENSOR ? tn_dtype_of(cx, tokens) : TN_FLOAT32;
  if ((dtype != TN_INT64 && dtype != TN_INT32) || tn_dim(cx, tokens) != 1) {
    set_error(cx, TN_ERROR_USER, "%s is not one vector of int64 or int32", file);
  } else if (tn_numel(cx, tokens) <= length) {
    set_error(cx, TN_ERROR_USER, "%s has %" PRId64 " tokens, and needs more than --length", file,
              tn_numel(cx, tokens));
  }
  if (tn_failed(cx)) return NULL;
  int64_t lowest = tn_item_i64(cx, tn_min(cx, tokens));
  require_known_tokens(cx, file, lowest, tn_item_i64(cx, tn_max(cx, tokens)), vocab);
  return tn_dataset_from_tensors(cx, TN_TENSORS(tn_unfold(cx, tokens, 0, length + 1, step)));
}

/* How badly the model predicts each token of some windows from those before it. */
static tn_tensor *loss_on(tn_context *cx, tn_module *model, tn_list *batch) {
  tn_tensor *windows = tn_list_get(cx, batch, 0);
  int64_t length = tn_size(cx, windows, 1) - 1;
  windows = tn_to(cx, windows, NULL, TN_INT64, false, false, TN_PRESERVE_FORMAT);
  tn_tensor *states = gpt2_states(cx, model, tn_narrow(cx, windows, 1, 0, length), NULL, 0);
  tn_tensor *logits = gpt2_logits(cx, model, tn_flatten(cx, states, 0, 1));
  tn_tensor *targets = tn_flatten(cx, tn_narrow(cx, windows, 1, 1, length), 0, 1);
  return tn_cross_entropy(cx, logits, targets, NULL, -100, TN_REDUCTION_MEAN, 0);
}

static void fine_tune(tn_context *cx, tn_module *model, int64_t vocab,
                      const struct settings *settings) {
  const struct regimen *regimen = &settings->regimen;
  int64_t length = settings->length;
  tn_scope_open(cx);
  struct task task = {model, loss_on, .steps = settings->steps, .rate = settings->rate};
  tn_dataset *windows = read_windows(cx, settings->train, length, 1, vocab);
  tn_sampler *anywhere = tn_sampler_random(cx, tn_dataset_size(cx, windows), /*replacement=*/true,
                                           TN_SOME_INT(EPOCH_BATCHES * settings->batch));
  task.training = loader_for(cx, regimen, windows, anywhere, settings->batch);
  if (settings->validate) {
    windows = read_windows(cx, settings->validate, length, length, vocab);
    task.validation = loader_for(cx, regimen, windows, NULL, settings->batch);
  }
  tn_module_train(cx, model, true);
  if (!tn_failed(cx)) train(cx, &task, regimen);
  tn_module_eval(cx, model);
  tn_scope_close(cx);
}

static void save_logits(tn_context *cx, tn_module *model, const struct settings *settings) {
  tn_tensor *prompt =
      tn_from_data(cx, settings->prompt, TN_INT64, TN_INTS(1, settings->prompt_count), NULL);
  tn_tensor *states = tn_select(cx, gpt2_states(cx, model, prompt, NULL, 0), 0, 0);
  tn_save(cx, gpt2_logits(cx, model, states), settings->logits, NULL);
}

static void print_continuation(tn_context *cx, tn_module *model, const struct gpt2_config *config,
                               const struct settings *settings) {
  if (tn_failed(cx)) return;
  int64_t count = settings->prompt_count, capacity = count + settings->tokens;
  int64_t *tokens = calloc((size_t)capacity, sizeof *tokens);
  if (!tokens) {
    set_error(cx, TN_ERROR_MEMORY, "out of memory");
    return;
  }
  memcpy(tokens, settings->prompt, (size_t)count * sizeof *tokens);
  count = gpt2_generate(cx, model, config, tokens, count, capacity, settings->top_k);
  for (int64_t i = 0; i < count && !tn_failed(cx); i++) {
    printf("%" PRId64 "%c", tokens[i], i + 1 < count ? ' ' : '\n');
  }
  free(tokens);
}

/* Finds now what would otherwise fail only after the training. */
static void check_ahead(tn_context *cx, const struct settings *settings,
                        const struct gpt2_config *config) {
  for (int64_t i = 0; i < settings->prompt_count; i++) {
    require_known_tokens(cx, "the prompt", settings->prompt[i], settings->prompt[i], config->vocab);
  }
  if (settings->prompt_count > 0 && settings->tokens > config->positions - settings->prompt_count) {
    set_error(cx, TN_ERROR_USER,
              "the prompt and --tokens are over the model's %" PRId64 " positions",
              config->positions);
  }
  if (settings->train && settings->length > config->positions) {
    set_error(cx, TN_ERROR_USER, "--length is over the model's %" PRId64 " positions",
              config->positions);
  }
  if (!settings->save || tn_failed(cx)) return;
  if ((mkdir(settings->save, 0777) != 0 && errno != EEXIST) ||
      access(settings->save, W_OK | X_OK) != 0) {
    set_error(cx, TN_ERROR_IO, "cannot save in %s: %s", settings->save, strerror(errno));
  }
}

static void run(tn_context *cx, const struct settings *settings) {
  struct gpt2_config config;
  tn_module *model = gpt2_load(cx, settings->model, &config);
  check_ahead(cx, settings, &config);
  if (settings->train) fine_tune(cx, model, config.vocab, settings);
  if (settings->save) gpt2_save(cx, model, settings->model, settings->save);
  if (settings->prompt_count == 0) return;
  tn_set_grad_enabled(cx, false);
  if (settings->logits) save_logits(cx, model, settings);
  print_continuation(cx, model, &config, settings);
}

static int64_t parse_token(const char *text) {
  char *end = NULL;
  errno = 0;
  int64_t token = strtoll(text, &end, 10);
  if (end == text || *end || errno)
    usage_error("a prompt is token ids, such as 464, not '%s'", text);
  return token;
}

int main(int argc, char **argv) {
  struct settings settings = {.device = "auto",
                              .tokens = 20,
                              .top_k = 1,
                              .steps = 100,
                              .batch = 4,
                              .length = 128,
                              .rate = 5e-5,
                              .regimen = DEFAULT_REGIMEN};
  const struct command_line command = {
      "Loads GPT-2 from a Hugging Face folder, fine-tunes it if --train is given, and prints the\n"
      "token ids of a prompt and of its continuation.",
      "[ID...]",
      .flags = {
          {"model", "FOLDER", "with config.json, and model.safetensors or pytorch_model.bin",
           &settings.model, .required = true},
          {"tokens", "N", "how many to generate", .number = &settings.tokens},
          {"top-k", "N", "draw each from this many of the likeliest", .number = &settings.top_k,
           .least = 1},
          {"logits", "FILE", "save the prompt's logits, as in logits.npy", &settings.logits},
          {"train", "FILE", "a vector of token ids to fine-tune on, as in ids.npy",
           &settings.train},
          {"steps", "N", "how many steps to train for", .number = &settings.steps},
          {"batch", "N", "windows in a step", .number = &settings.batch, .least = 1},
          {"length", "N", "tokens in a window", .number = &settings.length, .least = 1},
          {"rate", "X", "AdamW's learning rate", .positive = &settings.rate},
          {"validate", "FILE", "as --train, for --validate-every", &settings.validate},
          REGIMEN_FLAGS(settings.regimen),
          {"save", "FOLDER", "where to write the model, for transformers too", &settings.save},
          {"device", "NAME", "one that `tenon info` lists", &settings.device},
          {"seed", "N", "of the batches, the dropout and the draws", .number = &settings.seed},
      }};
  int first = parse_command_line(&command, argc, argv);
  check_regimen(&settings.regimen);
  if (!settings.validate != !settings.regimen.validate_every) {
    usage_error("--validate and --validate-every go together");
  }
  if (settings.batch > LARGEST_BATCH) usage_error("--batch is at most %d", LARGEST_BATCH);
  settings.prompt_count = argc - first;
  if (first == argc && (settings.logits || !settings.save)) {
    usage_error(settings.logits ? "--logits needs a prompt" : "give a prompt, or --save");
  }
  static int64_t prompt[LONGEST_PROMPT];
  if (argc - first > LONGEST_PROMPT) usage_error("a prompt has at most %d tokens", LONGEST_PROMPT);
  for (int i = first; i < argc; i++) prompt[i - first] = parse_token(argv[i]);
  settings.prompt = prompt;

  tn_context *cx = tn_context_new();
  tn_set_default_device(cx, settings.device);
  tn_manual_seed(cx, settings.seed);
  tn_scope_open(cx);
  run(cx, &settings);
  tn_scope_close(cx);
  return finish(cx);
}
