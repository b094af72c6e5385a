/* tenon-bench: Tenon's time for one training step of each workload, taken as workloads.py takes
 * PyTorch's. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program/command_line.h"
#include "program/outcome.h"
#include "program/progress.h"
#include "workloads.h"

enum { WARM_UP_STEPS = 2, FEWEST_STEPS = 5, SECONDS = 2, MOST_STEPS = 1 << 22 };

static double timed_step(tn_context *cx, const struct job *job, tn_dtype autocast) {
  double start = seconds_now();
  tn_scope_open(cx);
  tn_optimizer_zero_grad(cx, job->optimizer, true);
  tn_set_autocast(cx, autocast);
  tn_tensor *logits = tn_module_call1(cx, job->model, job->inputs);
  tn_tensor *loss = tn_cross_entropy(cx, logits, job->targets, NULL, -100, TN_REDUCTION_MEAN, 0);
  tn_set_autocast(cx, TN_DTYPE_DEFAULT);
  tn_backward(cx, loss);
  tn_optimizer_step(cx, job->optimizer);
  tn_item_f64(cx, loss);
  tn_scope_close(cx);
  return seconds_now() - start;
}

static int ascending(const void *first, const void *second) {
  double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

static double median(double *values, int64_t count) {
  qsort(values, count, sizeof *values, ascending);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void measure(tn_context *cx, const struct workload *workload, tn_dtype autocast) {
  static double times[MOST_STEPS];
  tn_manual_seed(cx, 0);
  tn_scope_open(cx);
  struct job job = workload->build(cx);
  double first = timed_step(cx, &job, autocast), total = 0;
  for (int i = 0; i < WARM_UP_STEPS; i++) timed_step(cx, &job, autocast);
  int64_t count = 0;
  while ((total < SECONDS || count < FEWEST_STEPS) && count < MOST_STEPS && !tn_failed(cx)) {
    total += times[count++] = timed_step(cx, &job, autocast);
  }
  tn_scope_close(cx);
  if (tn_failed(cx)) return;
  printf("{\"workload\": \"%s\", \"step_ms\": %.4f, \"first_step_s\": %.3f}\n", workload->name,
         median(times, count) * 1e3, first);
  fflush(stdout);
}

/* For a program that times several of these in turn. */
static void take_turns(tn_context *cx, const struct workload *workload, tn_dtype autocast) {
  tn_manual_seed(cx, 0);
  tn_scope_open(cx);
  struct job job = workload->build(cx);
  for (char line[32]; !tn_failed(cx) && fgets(line, sizeof line, stdin);) {
    double seconds = 0;
    for (long left = strtol(line, NULL, 10); left > 0; left--)
      seconds += timed_step(cx, &job, autocast);
    printf("%.9f\n", seconds);
    fflush(stdout);
  }
  tn_scope_close(cx);
}

static const struct workload *find_workload(const char *name) {
  for (int i = 0; i < WORKLOAD_COUNT; i++) {
    if (strcmp(workloads[i].name, name) == 0) return &workloads[i];
  }
  usage_error("there is no workload '%s'", name);
}

int main(int argc, char **argv) {
  const char *device = "cpu";
  int64_t threads = 0;
  bool bf16 = false, turns = false;
  const struct command_line command = {
      "Prints a JSON line with the median time of a training step for each workload that is "
      "named,\n"
      "or for all: tiny, mlp, cnn, resnet18, gpt, lstm. A step is zero_grad, forward, loss,\n"
      "backward, the optimizer's step and reading the loss, on one fixed random float32 batch.",
      "[NAME...]",
      {
          {"device", "NAME", "one that `tenon info` lists", &device},
          {"threads", "N", "how many `cpu` computes with", .number = &threads, .least = 1},
          {"bf16", NULL, "run forward under autocast to bfloat16", .on = &bf16},
          {"turns", NULL, "for each number on stdin, print the seconds for that many steps",
           .on = &turns},
      }};
  int first_name = parse_command_line(&command, argc, argv);
  for (int i = first_name; i < argc; i++) find_workload(argv[i]);
  if (turns && argc - first_name != 1) usage_error("--turns takes one workload");

  tn_context *cx = tn_context_new();
  tn_set_default_device(cx, device);
  if (threads > 0) tn_set_num_threads(cx, threads);
  tn_dtype autocast = bf16 ? TN_BFLOAT16 : TN_DTYPE_DEFAULT;
  for (int i = first_name; i < argc; i++)
    (turns ? take_turns : measure)(cx, find_workload(argv[i]), autocast);
  for (int i = 0; first_name == argc && i < WORKLOAD_COUNT; i++)
    measure(cx, &workloads[i], autocast);
  return finish(cx);
}
