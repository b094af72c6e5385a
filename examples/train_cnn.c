/* Trains a small convolutional network to tell clothes apart. The model is in models/convnets.c.
 *
 * Two habits keep Tenon code short. A scope owns every handle that is returned while it is open, so
 * nothing is released by hand. And after an error every call does nothing, so only loops and the
 * end of the program check for one. */
#include <inttypes.h>
#include <stdio.h>
#include <tenon/tenon.h>

#include "models/models.h"
#include "program/command_line.h"
#include "program/outcome.h"
#include "program/progress.h"
#include "readers/idx.h"

enum { SIDE = 28, CLASSES = 10, BATCH = 128 };

struct settings {
  const char *data, *device;
  int64_t epochs, seed;
};

struct examples {
  tn_tensor *images; /* uint8 [count, SIDE, SIDE] */
  tn_tensor *labels; /* int64 [count] */
  int64_t count;
};

static struct examples read_examples(tn_context *cx, const char *folder, const char *images_name,
                                     const char *labels_name) {
  tn_tensor *images = read_idx(cx, folder, images_name, 3);
  tn_tensor *labels = read_idx(cx, folder, labels_name, 1);
  int64_t count = tn_size(cx, images, 0);
  int64_t highest = tn_item_i64(cx, tn_amax(cx, labels, TN_NONE, false));
  if (tn_size(cx, images, 1) != SIDE || tn_size(cx, images, 2) != SIDE) {
    set_error(cx, TN_ERROR_USER, "the images in %s are %" PRId64 "x%" PRId64 ", not %dx%d",
              images_name, tn_size(cx, images, 1), tn_size(cx, images, 2), SIDE, SIDE);
  } else if (tn_numel(cx, labels) != count) {
    set_error(cx, TN_ERROR_USER, "%s has %" PRId64 " images, but %s has %" PRId64 " labels",
              images_name, count, labels_name, tn_numel(cx, labels));
  } else if (highest >= CLASSES) {
    set_error(cx, TN_ERROR_USER, "%s has the label %" PRId64 ", but the classes are 0 to %d",
              labels_name, highest, CLASSES - 1);
  }
  labels = tn_to(cx, labels, NULL, TN_INT64, false, false, TN_PRESERVE_FORMAT);
  return (struct examples){images, labels, count};
}

/* The batch of a tensor's rows that begins at `start`. The last one may be short. */
static tn_tensor *batch_of(tn_context *cx, tn_tensor *rows, int64_t start) {
  return tn_slice(cx, rows, 0, TN_SOME_INT(start), TN_SOME_INT(start + BATCH), 1);
}

/* The model's score for each class of each image: [count, CLASSES]. */
static tn_tensor *classify(tn_context *cx, tn_module *model, tn_tensor *images) {
  tn_tensor *pixels = tn_div(cx, images, tn_scalar_i64(cx, 255), TN_ROUNDING_NONE);
  return tn_module_call1(cx, model, tn_unsqueeze(cx, pixels, 1));
}

static void train_epoch(tn_context *cx, tn_module *model, tn_optimizer *optimizer,
                        struct examples examples, struct progress *progress) {
  tn_scope_open(cx);
  tn_tensor *order = tn_randperm(cx, examples.count, NULL, TN_INT64, NULL);
  for (int64_t start = 0; start < examples.count && !tn_failed(cx); start += BATCH) {
    tn_scope_open(cx);
    tn_tensor *picks = batch_of(cx, order, start);
    tn_tensor *labels = tn_index_select(cx, examples.labels, 0, picks);
    tn_optimizer_zero_grad(cx, optimizer, /*set_to_none=*/true);
    tn_tensor *scores = classify(cx, model, tn_index_select(cx, examples.images, 0, picks));
    tn_tensor *loss = tn_cross_entropy(cx, scores, labels, NULL, -100, TN_REDUCTION_MEAN, 0);
    tn_backward(cx, loss);
    tn_optimizer_step(cx, optimizer);
    double value = tn_item_f64(cx, loss);
    tn_scope_close(cx);
    if (!tn_failed(cx)) progress_advance(progress, value);
  }
  tn_scope_close(cx);
}

static void train(tn_context *cx, tn_module *model, struct examples examples, int64_t epochs) {
  tn_list *params = tn_module_parameters(cx, model, /*recurse=*/true);
  tn_optimizer *optimizer =
      tn_optim_adamw(cx, tn_list_tensors(cx, params), tn_list_size(cx, params), NULL);
  int64_t batches = (examples.count + BATCH - 1) / BATCH;
  struct progress progress = progress_start(epochs * batches, 0);
  while (progress_continues(&progress) && !tn_failed(cx)) {
    train_epoch(cx, model, optimizer, examples, &progress);
  }
  progress_finish(&progress);
}

/* The share of the examples whose label gets the highest score. */
static double accuracy_on(tn_context *cx, tn_module *model, struct examples examples) {
  int64_t correct = 0;
  for (int64_t start = 0; start < examples.count && !tn_failed(cx); start += BATCH) {
    tn_scope_open(cx);
    tn_tensor *scores = classify(cx, model, batch_of(cx, examples.images, start));
    tn_tensor *guesses = tn_argmax(cx, scores, TN_SOME_INT(1), false);
    tn_tensor *hits = tn_eq(cx, guesses, batch_of(cx, examples.labels, start));
    correct += tn_item_i64(cx, tn_sum(cx, hits, TN_NONE, false, TN_DTYPE_DEFAULT));
    tn_scope_close(cx);
  }
  return (double)correct / examples.count;
}

static void run(tn_context *cx, struct settings settings) {
  struct examples training =
      read_examples(cx, settings.data, "train-images-idx3-ubyte", "train-labels-idx1-ubyte");
  struct examples test =
      read_examples(cx, settings.data, "t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte");
  if (tn_failed(cx)) return;
  char device[64];
  tn_device_of(cx, training.images, device, sizeof device);
  fprintf(stderr, "Training on %" PRId64 " images, on %s\n", training.count, device);

  struct cnn_sizes sizes = {.side = SIDE, .channels = 32, .hidden = 128, .classes = CLASSES};
  tn_module *model = cnn_new(cx, sizes);
  train(cx, model, training, settings.epochs);

  tn_module_eval(cx, model); /* batch norm now uses the statistics that it has gathered */
  tn_set_grad_enabled(cx, false);
  double accuracy = accuracy_on(cx, model, test);
  if (!tn_failed(cx)) printf("test_accuracy %.4f\n", accuracy);
}

int main(int argc, char **argv) {
  struct settings settings = {.device = "auto", .epochs = 2};
  const struct command_line command = {
      "Trains a small convolutional network on Fashion-MNIST, then prints its test accuracy.\n"
      "Debian's dataset-fashion-mnist puts the data in /usr/share/datasets/fashion-mnist.",
      .flags = {
          {"data", "FOLDER", "where the four IDX files are, gzipped or not", &settings.data,
           .required = true},
          {"epochs", "N", "how many times to go through the images", .number = &settings.epochs},
          {"device", "NAME", "one that `tenon info` lists", &settings.device},
          {"seed", "N", "of the weights and the shuffling", .number = &settings.seed},
      }};
  parse_command_line(&command, argc, argv);
  if (settings.epochs > INT32_MAX) usage_error("--epochs is over the limit of %d", INT32_MAX);

  tn_context *cx = tn_context_new();
  tn_set_default_device(cx, settings.device);
  tn_manual_seed(cx, settings.seed);
  tn_scope_open(cx);
  run(cx, settings);
  tn_scope_close(cx);
  return finish(cx);
}
