/* Trains a small GPT to continue a text, byte by byte. The model is in models/gpt.c.
 *
 * Two habits keep Tenon code short. A scope owns every handle that is returned while it is open, so
 * nothing is released by hand. And after an error every call does nothing, so only loops and the
 * end of the program check for one. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <tenon/tenon.h>

#include "models/models.h"
#include "program/command_line.h"
#include "program/outcome.h"
#include "program/progress.h"
#include "readers/text.h"

enum {
  LENGTH = 128,        /* tokens that the model sees at once */
  WINDOW = LENGTH + 1, /* those, and the one that follows them */
  BATCH = 16,
  SHORTEST_TEXT = 10 * LENGTH + 1, /* its last tenth holds one window */
};

struct settings {
  const char *text, *device;
  int64_t steps, seconds, sample, seed;
};

/* How badly the model predicts each token of some windows [count, WINDOW] from those before it. */
static tn_tensor *loss_on(tn_context *cx, tn_module *model, tn_tensor *windows) {
  windows = tn_to(cx, windows, NULL, TN_INT64, false, false, TN_PRESERVE_FORMAT);
  tn_tensor *logits = tn_module_call1(cx, model, tn_narrow(cx, windows, 1, 0, LENGTH));
  tn_tensor *targets = tn_flatten(cx, tn_narrow(cx, windows, 1, 1, LENGTH), 0, -1);
  return tn_cross_entropy(cx, logits, targets, NULL, -100, TN_REDUCTION_MEAN, 0);
}

static void train(tn_context *cx, tn_module *model, tn_tensor *tokens, struct settings settings) {
  tn_list *params = tn_module_parameters(cx, model, /*recurse=*/true);
  tn_optimizer *optimizer =
      tn_optim_adamw(cx, tn_list_tensors(cx, params), tn_list_size(cx, params), NULL);
  tn_tensor *windows = tn_unfold(cx, tokens, 0, WINDOW, 1); /* a view of all of them, not a copy */
  int64_t count = tn_size(cx, windows, 0);

  struct progress progress = progress_start(settings.steps, settings.seconds);
  while (progress_continues(&progress) && !tn_failed(cx)) {
    tn_scope_open(cx);
    tn_tensor *picks = tn_randint(cx, 0, count, TN_INTS(BATCH), NULL, TN_INT64, NULL);
    tn_optimizer_zero_grad(cx, optimizer, /*set_to_none=*/true);
    tn_tensor *loss = loss_on(cx, model, tn_index_select(cx, windows, 0, picks));
    tn_backward(cx, loss);
    tn_optimizer_step(cx, optimizer);
    double value = tn_item_f64(cx, loss);
    tn_scope_close(cx);
    if (!tn_failed(cx)) progress_advance(&progress, value);
  }
  progress_finish(&progress);
}

/* The mean loss over a text, cut into windows that follow one another. */
static double validate(tn_context *cx, tn_module *model, tn_tensor *tokens) {
  tn_tensor *windows = tn_unfold(cx, tokens, 0, WINDOW, LENGTH);
  int64_t count = tn_size(cx, windows, 0);
  double total = 0;
  for (int64_t start = 0; start < count && !tn_failed(cx); start += BATCH) {
    int64_t size = count - start < BATCH ? count - start : BATCH;
    tn_scope_open(cx);
    total += size * tn_item_f64(cx, loss_on(cx, model, tn_narrow(cx, windows, 0, start, size)));
    tn_scope_close(cx);
  }
  return total / count;
}

/* Draws the token that comes after these, each with the probability that the model gives it. */
static int64_t draw_next(tn_context *cx, tn_module *model, const int64_t *tokens, int64_t count) {
  tn_scope_open(cx);
  tn_tensor *input = tn_from_data(cx, tokens, TN_INT64, TN_INTS(1, count), NULL);
  tn_tensor *logits = tn_select(cx, tn_module_call1(cx, model, input), 0, -1);
  tn_tensor *probabilities = tn_softmax(cx, logits, 0, TN_DTYPE_DEFAULT);
  int64_t token = tn_item_i64(cx, tn_multinomial(cx, probabilities, 1, false, NULL));
  tn_scope_close(cx);
  return token;
}

/* Prints how the model would continue the first LENGTH tokens of `prompt`. */
static void print_sample(tn_context *cx, tn_module *model, tn_tensor *prompt,
                         const uint8_t *alphabet, int64_t length) {
  int64_t tokens[LENGTH];
  tn_to_data(cx, tn_narrow(cx, prompt, 0, 0, LENGTH), TN_INT64, tokens, LENGTH);
  for (int64_t i = 0; i < length; i++) {
    int64_t next = draw_next(cx, model, tokens, LENGTH);
    if (tn_failed(cx)) return;
    memmove(tokens, tokens + 1, sizeof tokens - sizeof *tokens);
    tokens[LENGTH - 1] = next;
    int byte = alphabet[next];
    if (byte == '\r') continue;
    putchar(iscntrl(byte) && byte != '\n' && byte != '\t' ? '?' : byte); /* spare the terminal */
  }
  putchar('\n');
}

static void run(tn_context *cx, struct settings settings) {
  struct text text = read_text(cx, settings.text);
  int64_t bytes = tn_numel(cx, text.tokens);
  if (bytes < SHORTEST_TEXT) {
    set_error(cx, TN_ERROR_USER, "%s is too short: it has %" PRId64 " bytes, and training needs %d",
              settings.text, bytes, SHORTEST_TEXT);
    return;
  }
  char device[64];
  tn_device_of(cx, text.tokens, device, sizeof device);
  fprintf(stderr, "Training on %" PRId64 " bytes (%" PRId64 " distinct), on %s\n", bytes,
          text.vocab, device);

  int64_t split = bytes * 9 / 10;
  tn_tensor *training = tn_narrow(cx, text.tokens, 0, 0, split);
  tn_tensor *held_out = tn_narrow(cx, text.tokens, 0, split, bytes - split);
  struct gpt_sizes sizes = {text.vocab, LENGTH, .width = 128, .heads = 4, .layers = 4};
  tn_module *model = gpt_new(cx, sizes);
  train(cx, model, training, settings);

  tn_module_eval(cx, model);
  tn_set_grad_enabled(cx, false);
  print_sample(cx, model, held_out, text.alphabet, settings.sample);
  double loss = validate(cx, model, held_out);
  if (!tn_failed(cx)) printf("\nval_loss %.4f\n", loss);
}

int main(int argc, char **argv) {
  struct settings settings = {.device = "auto", .steps = 1000, .sample = 400};
  const struct command_line command = {
      "Trains a small GPT on the first nine tenths of a file, then prints a sample of its writing\n"
      "and its loss on the rest.",
      .flags = {
          {"text", "FILE", "any file of up to 1 GiB, read as bytes", &settings.text,
           .required = true},
          {"steps", "N", "how many steps to train for", .number = &settings.steps},
          {"seconds", "N", "stop training early after this long", .number = &settings.seconds,
           .least = 1},
          {"sample", "N", "how many bytes to generate", .number = &settings.sample},
          {"device", "NAME", "one that `tenon info` lists", &settings.device},
          {"seed", "N", "of the weights, the batches and the sample", .number = &settings.seed},
      }};
  parse_command_line(&command, argc, argv);

  tn_context *cx = tn_context_new();
  tn_set_default_device(cx, settings.device);
  tn_manual_seed(cx, settings.seed);
  tn_scope_open(cx);
  run(cx, settings);
  tn_scope_close(cx);
  return finish(cx);
}
