/* Trains a small convolutional network to tell clothes apart. The model is in models/convnets.c,
 * and the loop in training/training.c.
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
#include "readers/idx.h"
#include "training/training.h"

enum { SIDE = 28, CLASSES = 10, BATCH = 128 };

struct settings {
  const char *data, *device;
  int64_t epochs, seed;
  struct regimen regimen;
};

/* Each example is a uint8 image [SIDE, SIDE] and an int64 label. */
static tn_dataset *read_examples(tn_context *cx, const char *folder, const char *images_name,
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
  return tn_dataset_from_tensors(cx, TN_TENSORS(images, labels));
}

/* The model's score for each class of each image of a batch: [count, CLASSES]. */
static tn_tensor *classify(tn_context *cx, tn_module *model, tn_list *batch) {
  tn_tensor *pixels =
      tn_div(cx, tn_list_get(cx, batch, 0), tn_scalar_i64(cx, 255), TN_ROUNDING_NONE);
  return tn_module_call1(cx, model, tn_unsqueeze(cx, pixels, 1));
}

static tn_tensor *loss_on(tn_context *cx, tn_module *model, tn_list *batch) {
  tn_tensor *scores = classify(cx, model, batch), *labels = tn_list_get(cx, batch, 1);
  return tn_cross_entropy(cx, scores, labels, NULL, -100, TN_REDUCTION_MEAN, 0);
}

/* The share of the examples whose label gets the highest score. */
static tn_tensor *accuracy_on(tn_context *cx, tn_module *model, tn_list *batch) {
  tn_tensor *guesses = tn_argmax(cx, classify(cx, model, batch), TN_SOME_INT(1), false);
  return tn_mean(cx, tn_eq(cx, guesses, tn_list_get(cx, batch, 1)), TN_NONE, false, TN_FLOAT32);
}

static void run(tn_context *cx, const struct settings *settings) {
  const struct regimen *regimen = &settings->regimen;
  tn_dataset *training =
      read_examples(cx, settings->data, "train-images-idx3-ubyte", "train-labels-idx1-ubyte");
  tn_dataset *test =
      read_examples(cx, settings->data, "t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte");
  struct cnn_sizes sizes = {.side = SIDE, .channels = 32, .hidden = 128, .classes = CLASSES};
  struct task task = {cnn_new(cx, sizes), loss_on};
  int64_t count = tn_dataset_size(cx, training);
  if (regimen->validate_every > 0) { /* on a tenth of the training images, never on the test's */
    int64_t held_out = (count + 9) / 10;
    count -= held_out;
    tn_list *parts = tn_random_split(cx, training, TN_INTS(count, held_out), NULL);
    training = tn_list_get(cx, parts, 0);
    task.validation = loader_for(cx, regimen, tn_list_get(cx, parts, 1), NULL, BATCH);
  }
  tn_sampler *shuffle = tn_sampler_random(cx, count, /*replacement=*/false, NULL);
  task.training = loader_for(cx, regimen, training, shuffle, BATCH);
  int64_t batches = settings->epochs * ((count + BATCH - 1) / BATCH);
  task.steps = (batches + regimen->accumulate - 1) / regimen->accumulate;

  char device[64];
  tn_device_name(cx, NULL, device, sizeof device);
  if (tn_failed(cx)) return;
  fprintf(stderr, "Training on %" PRId64 " images, on %s\n", count, device);
  train(cx, &task, regimen);

  double accuracy =
      evaluate(cx, task.model, loader_for(cx, regimen, test, NULL, BATCH), accuracy_on);
  if (!tn_failed(cx)) printf("test_accuracy %.4f\n", accuracy);
}

int main(int argc, char **argv) {
  struct settings settings = {.device = "auto", .epochs = 2, .regimen = DEFAULT_REGIMEN};
  const struct command_line command = {
      "Trains a small convolutional network on Fashion-MNIST, then prints its test accuracy.\n"
      "Debian's dataset-fashion-mnist puts the data in /usr/share/datasets/fashion-mnist.",
      .flags = {
          {"data", "FOLDER", "where the four IDX files are, gzipped or not", &settings.data,
           .required = true},
          {"epochs", "N", "how many times to go through the images", .number = &settings.epochs},
          {"device", "NAME", "one that `tenon info` lists", &settings.device},
          {"seed", "N", "of the weights and the shuffling", .number = &settings.seed},
          REGIMEN_FLAGS(settings.regimen),
      }};
  parse_command_line(&command, argc, argv);
  check_regimen(&settings.regimen);
  if (settings.epochs > INT32_MAX) usage_error("--epochs is over the limit of %d", INT32_MAX);

  tn_context *cx = tn_context_new();
  tn_set_default_device(cx, settings.device);
  tn_manual_seed(cx, settings.seed);
  tn_scope_open(cx);
  run(cx, &settings);
  tn_scope_close(cx);
  return finish(cx);
}
