/* tenon-loader-bench: what a shuffling loader adds to an epoch of train_cnn, over slicing the
 * tensors by hand. The ways take turns step by step, so that noise falls on all of them alike. */
#include <stdio.h>

#include "models/models.h"
#include "program/outcome.h"
#include "program/progress.h"

enum { IMAGES = 60000, SIDE = 28, CLASSES = 10, BATCH = 128, WAYS = 3 };

static void step(tn_context *cx, tn_module *model, tn_optimizer *optimizer, tn_list *batch) {
  tn_tensor *pixels =
      tn_div(cx, tn_list_get(cx, batch, 0), tn_scalar_i64(cx, 255), TN_ROUNDING_NONE);
  tn_optimizer_zero_grad(cx, optimizer, true);
  tn_tensor *scores = tn_module_call1(cx, model, tn_unsqueeze(cx, pixels, 1));
  tn_tensor *labels = tn_list_get(cx, batch, 1);
  tn_backward(cx, tn_cross_entropy(cx, scores, labels, NULL, -100, TN_REDUCTION_MEAN, 0));
  tn_optimizer_step(cx, optimizer);
}

static tn_tensor *slice(tn_context *cx, tn_tensor *rows, int64_t start) {
  return tn_slice(cx, rows, 0, TN_SOME_INT(start), TN_SOME_INT(start + BATCH), 1);
}

static tn_loader *shuffling(tn_context *cx, tn_dataset *dataset, int64_t workers) {
  tn_loader_options options;
  tn_loader_options_init(&options, sizeof options);
  options.batch_size = BATCH;
  options.shuffle = true;
  options.num_workers = workers;
  return tn_loader_new(cx, dataset, NULL, NULL, &options);
}

int main(void) {
  tn_context *cx = tn_context_new();
  tn_scope_open(cx);
  tn_tensor *images = tn_randint(cx, 0, 256, TN_INTS(IMAGES, SIDE, SIDE), NULL, TN_UINT8, NULL);
  tn_tensor *labels = tn_randint(cx, 0, CLASSES, TN_INTS(IMAGES), NULL, TN_INT64, NULL);
  tn_dataset *dataset = tn_dataset_from_tensors(cx, TN_TENSORS(images, labels));
  tn_module *model = cnn_new(cx, (struct cnn_sizes){SIDE, .channels = 32, .hidden = 128, CLASSES});
  tn_list *params = tn_module_parameters(cx, model, true);
  tn_optimizer *optimizer =
      tn_optim_adamw(cx, tn_list_tensors(cx, params), tn_list_size(cx, params), NULL);

  const char *names[WAYS] = {"slices", "loader", "loader, 2 workers"};
  tn_loader *loaders[WAYS] = {NULL, shuffling(cx, dataset, 0), shuffling(cx, dataset, 2)};
  double seconds[WAYS] = {0}, fetching[WAYS] = {0};
  step(cx, model, optimizer, tn_loader_next(cx, shuffling(cx, dataset, 0))); /* a warm-up */
  for (int64_t start = 0; start < IMAGES && !tn_failed(cx); start += BATCH) {
    for (int turn = 0; turn < WAYS; turn++) {
      int way = (turn + start / BATCH) % WAYS;
      double began = seconds_now();
      tn_scope_open(cx);
      tn_list *batch = loaders[way] ? tn_loader_next(cx, loaders[way])
                                    : tn_list_of_tensors(cx, TN_TENSORS(slice(cx, images, start),
                                                                        slice(cx, labels, start)));
      fetching[way] += seconds_now() - began;
      step(cx, model, optimizer, batch);
      tn_scope_close(cx);
      seconds[way] += seconds_now() - began;
    }
  }
  for (int way = 0; way < WAYS && !tn_failed(cx); way++) {
    printf("%-18s %6.2f s an epoch (%+.1f%%), of which %.3f s fetching\n", names[way], seconds[way],
           100 * (seconds[way] / seconds[0] - 1), fetching[way]);
  }
  tn_scope_close(cx);
  return finish(cx);
}
