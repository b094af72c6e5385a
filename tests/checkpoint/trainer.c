/* A small training run with every kind of state. It prints each step's loss, rate and scale, and
 * last the parameters, in hexadecimal, which is exact. */
#include <stdio.h>

#include "program/command_line.h"
#include "program/outcome.h"

/* Seven batches an epoch, so that a run of 20 steps stops in the middle of its third. */
enum { EXAMPLES = 28, BATCH = 4, FEATURES = 5, HIDDEN = 8 };

struct run {
  const char *device;
  tn_module *model;
  tn_optimizer *optimizer;
  tn_scheduler *scheduler;
  tn_grad_scaler *scaler;
  tn_loader *loader;
};

static tn_loader *make_loader(tn_context *cx) {
  tn_generator *fixed = tn_generator_new(cx, 7);
  tn_tensor *inputs = tn_rand(cx, TN_INTS(EXAMPLES, FEATURES), fixed, TN_FLOAT32, "cpu");
  tn_tensor *targets = tn_rand(cx, TN_INTS(EXAMPLES, 1), fixed, TN_FLOAT32, "cpu");
  tn_loader_options options;
  tn_loader_options_init(&options, sizeof options);
  options.batch_size = BATCH;
  options.shuffle = true;
  return tn_loader_new(cx, tn_dataset_from_tensors(cx, TN_TENSORS(inputs, targets)), NULL, NULL,
                       &options);
}

static struct run make_run(tn_context *cx, const char *device) {
  struct run run = {device, .loader = make_loader(cx)};
  tn_module *layers[] = {tn_nn_linear(cx, FEATURES, HIDDEN, NULL), tn_nn_dropout(cx, 0.25, false),
                         tn_nn_linear(cx, HIDDEN, 1, NULL)};
  run.model = tn_nn_sequential(cx, layers, 3);
  tn_module_to(cx, run.model, device, TN_DTYPE_DEFAULT, TN_PRESERVE_FORMAT);
  tn_list *parameters = tn_module_parameters(cx, run.model, true);
  run.optimizer =
      tn_optim_adamw(cx, tn_list_tensors(cx, parameters), tn_list_size(cx, parameters), NULL);
  tn_optimizer_set_lr(cx, run.optimizer, TN_ALL_GROUPS, 0.02);
  run.scheduler = tn_optim_cosine_annealing_lr(cx, run.optimizer, 50, NULL);
  tn_grad_scaler_options options;
  tn_grad_scaler_options_init(&options, sizeof options);
  options.growth_interval = 7;
  run.scaler = tn_grad_scaler_new(cx, &options);
  return run;
}

static tn_tensor *on_device(tn_context *cx, const struct run *run, tn_tensor *tensor) {
  return tn_to(cx, tensor, run->device, TN_DTYPE_DEFAULT, false, false, TN_PRESERVE_FORMAT);
}

static void train_step(tn_context *cx, const struct run *run) {
  tn_scope_open(cx);
  tn_list *batch = tn_loader_next(cx, run->loader);
  if (!batch) batch = tn_loader_next(cx, run->loader);
  tn_tensor *output =
      tn_module_call1(cx, run->model, on_device(cx, run, tn_list_get(cx, batch, 0)));
  tn_tensor *loss =
      tn_mse_loss(cx, output, on_device(cx, run, tn_list_get(cx, batch, 1)), TN_REDUCTION_MEAN);
  tn_optimizer_zero_grad(cx, run->optimizer, true);
  tn_backward(cx, tn_grad_scaler_scale(cx, run->scaler, loss));
  tn_grad_scaler_step(cx, run->scaler, run->optimizer);
  tn_grad_scaler_update(cx, run->scaler, NULL);
  tn_scheduler_step(cx, run->scheduler);
  printf("%a %a %a\n", tn_item_f64(cx, loss), tn_optimizer_get_lr(cx, run->optimizer, 0),
         tn_grad_scaler_get_scale(cx, run->scaler));
  tn_scope_close(cx);
}

static void print_parameters(tn_context *cx, tn_module *model) {
  tn_list *parameters = tn_module_parameters(cx, model, true);
  for (int64_t i = 0; i < tn_list_size(cx, parameters); i++) {
    float elements[FEATURES * HIDDEN];
    int64_t count = tn_to_data(cx, tn_list_get(cx, parameters, i), TN_FLOAT32, elements,
                               (int64_t)FEATURES * HIDDEN);
    for (int64_t j = 0; j < count; j++) printf("%a ", elements[j]);
  }
  putchar('\n');
}

/* The parts come in an order that nobody would choose, or in its reverse. */
static tn_dict *parts_of(tn_context *cx, const struct run *run, int64_t step, bool reversed) {
  const char *names[] = {"scheduler", "step", "scaler", "random", "optimizer", "loader", "model"};
  tn_handle *parts[] = {run->scheduler, tn_scalar_i64(cx, step),
                        run->scaler,    tn_default_generator(cx),
                        run->optimizer, run->loader,
                        run->model};
  enum { COUNT = sizeof names / sizeof *names };
  tn_dict *dict = tn_dict_new(cx);
  for (int i = 0; i < COUNT; i++) {
    int which = reversed ? COUNT - 1 - i : i;
    tn_dict_set(cx, dict, names[which], parts[which]);
  }
  return dict;
}

int main(int argc, char **argv) {
  const char *device = "cpu", *resume = NULL, *save = NULL;
  int64_t until = 1, seed = 1, step = 0;
  struct command_line command = {
      "Trains a small model.",
      .flags = {
          {"device", "NAME", "where to train", &device},
          {"resume", "FILE", "the run to continue", &resume},
          {"save", "FILE", "where to save the run", &save},
          {"until", "N", "the step to stop at", .number = &until},
          {"seed", "N", "of the parameters, the dropout and the order", .number = &seed},
      }};
  parse_command_line(&command, argc, argv);

  tn_context *cx = tn_context_new();
  tn_scope_open(cx);
  tn_manual_seed(cx, (uint64_t)seed);
  struct run run = make_run(cx, device);
  if (resume) {
    tn_dict *parts = parts_of(cx, &run, step, false);
    tn_restore(cx, parts, resume);
    step = tn_item_i64(cx, tn_dict_get(cx, parts, "step"));
  }
  for (; step < until && !tn_failed(cx); step++) train_step(cx, &run);
  print_parameters(cx, run.model);
  if (save) tn_save(cx, parts_of(cx, &run, step, true), save, NULL);
  tn_scope_close(cx);
  return finish(cx);
}
