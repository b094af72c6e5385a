#include "nn/layers/passes.h"

#include <stdlib.h>

struct sequence {
  int64_t length, position;
};

static int longest_first(const void *first, const void *second) {
  const struct sequence *a = first, *b = second;
  if (a->length != b->length) return a->length > b->length ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

static struct sequence *sorted_sequences(tn_context *cx, tn_tensor *lengths, int64_t steps) {
  int64_t batch = lengths->numel, *values = call_allocate(cx, batch, sizeof *values);
  struct sequence *sequences = call_allocate(cx, batch, sizeof *sequences);
  tn_to_data(cx, lengths, TN_INT64, values, batch);
  if (failed(cx)) return NULL;
  for (int64_t i = 0; i < batch; i++) {
    if (values[i] < 1 || values[i] > steps) {
      return fail(cx, TN_ERROR_ARGUMENT,
                  "lengths[%" PRId64 "] is %" PRId64 ", but must be from 1 to the input's %" PRId64
                  " steps",
                  i, values[i], steps);
    }
    sequences[i] = (struct sequence){values[i], i};
  }
  qsort(sequences, (size_t)batch, sizeof *sequences, longest_first);
  return sequences;
}

struct schedule schedule_for(tn_context *cx, tn_tensor *lengths, const tn_tensor *input) {
  if (!lengths || failed(cx)) return (struct schedule){0};
  int64_t steps = input->shape[0], batch = input->shape[1];
  if (!require_index(cx, lengths, "lengths") ||
      !require_shape(cx, lengths, "lengths", INTS(batch)) || batch == 0) {
    return (struct schedule){0};
  }
  const struct sequence *sorted = sorted_sequences(cx, lengths, steps);
  int64_t *order = call_allocate(cx, batch, sizeof *order);
  int64_t *inverse = call_allocate(cx, batch, sizeof *inverse);
  struct schedule schedule = {.steps = call_allocate(cx, batch + 1, sizeof(int64_t)),
                              .running = call_allocate(cx, batch + 1, sizeof(int64_t))};
  if (!sorted || failed(cx) || sorted[batch - 1].length == steps) return (struct schedule){0};

  for (int64_t running = batch, start = 0; running >= 0; running--) {
    int64_t end = running > 0 ? sorted[running - 1].length : steps;
    if (end == start) continue;
    schedule.steps[schedule.count] = end - start;
    schedule.running[schedule.count++] = running;
    start = end;
  }
  for (int64_t i = 0; i < batch; i++) {
    order[i] = sorted[i].position;
    inverse[order[i]] = i;
  }
  schedule.order = tn_from_data(cx, order, TN_INT64, &batch, 1, input->device->name);
  schedule.inverse = tn_from_data(cx, inverse, TN_INT64, &batch, 1, input->device->name);
  return schedule;
}

int64_t list_weights(const struct weights *weights, tn_tensor **list, int64_t count) {
  for (int i = 0; i < WEIGHT_COUNT; i++) {
    if (weights->at[i]) list[count++] = weights->at[i];
  }
  return count;
}

/* The op has kernels of its own, but no way to run backward alone. */
static tn_tensor *run_lstm(tn_context *cx, const struct pass *pass, tn_tensor *input,
                           struct state *state) {
  tn_tensor *params[WEIGHT_COUNT], *output, *h, *c;
  int64_t count = list_weights(&pass->weights, params, 0);
  tn_lstm(cx, pass->reverse ? tn_flip(cx, input, TN_INTS(0)) : input,
          TN_TENSORS(tn_unsqueeze(cx, state->h, 0), tn_unsqueeze(cx, state->c, 0)), params, count,
          pass->weights.at[BIAS_IH] != NULL, 1, 0, false, false, false, &output, &h, &c);
  *state = (struct state){tn_squeeze(cx, h, TN_INTS(0)), tn_squeeze(cx, c, TN_INTS(0))};
  return pass->reverse ? tn_flip(cx, output, TN_INTS(0)) : output;
}

static tn_tensor *run_unpadded(tn_context *cx, const struct pass *pass, tn_tensor *input,
                               struct state *state) {
  if (pass->recurrence == LSTM) return run_lstm(cx, pass, input, state);
  tensor_list steps = tensors_in(tn_unbind(cx, gates_from_input(cx, &pass->weights, input), 0));
  tn_tensor **outputs = call_allocate(cx, steps.count, sizeof(tn_tensor *));
  for (int64_t i = 0; i < steps.count && !failed(cx); i++) {
    int64_t t = pass->reverse ? steps.count - 1 - i : i;
    tn_scope_open(cx);
    tn_tensor *h = next_state(cx, pass->recurrence, &pass->weights, steps.at[t], *state).h;
    outputs[t] = state->h = tn_scope_close_keep(cx, h);
  }
  return tn_stack(cx, outputs, steps.count, 0);
}

/* A part of the state for the first sequences of the batch. NULL passes through, here and below. */
static tn_tensor *first_rows(tn_context *cx, tn_tensor *part, int64_t count) {
  return part ? tn_narrow(cx, part, 0, 0, count) : NULL;
}

static tn_tensor *with_first_rows(tn_context *cx, tn_tensor *part, tn_tensor *rows, int64_t count) {
  return part ? tn_cat(cx, TN_TENSORS(rows, tn_slice(cx, part, 0, &count, NULL, 1)), 0) : NULL;
}

tn_tensor *run_pass(tn_context *cx, const struct pass *pass, const struct schedule *schedule,
                    tn_tensor *input, struct state *state) {
  if (schedule->count == 0) return run_unpadded(cx, pass, input, state);
  tensor_list spans =
      tensors_in(tn_split_with_sizes(cx, input, schedule->steps, schedule->count, 0));
  tn_tensor **outputs = call_allocate(cx, schedule->count, sizeof(tn_tensor *));
  if (!spans.at || !outputs) return NULL;
  int64_t last = schedule->count - 1, batch = schedule->running[0];
  int64_t idle_steps = schedule->running[last] == 0 ? schedule->steps[last--] : 0;
  for (int64_t i = 0; i <= last && !failed(cx); i++) {
    int64_t span = pass->reverse ? last - i : i, running = schedule->running[span];
    struct state part = {first_rows(cx, state->h, running), first_rows(cx, state->c, running)};
    tn_tensor *output = run_unpadded(cx, pass, tn_narrow(cx, spans.at[span], 1, 0, running), &part);
    outputs[span] =
        tn_pad(cx, output, TN_INTS(0, 0, 0, batch - running), TN_PAD_MODE_CONSTANT, NULL);
    state->h = with_first_rows(cx, state->h, part.h, running);
    state->c = with_first_rows(cx, state->c, part.c, running);
  }
  return tn_pad(cx, tn_cat(cx, outputs, last + 1, 0), TN_INTS(0, 0, 0, 0, 0, idle_steps),
                TN_PAD_MODE_CONSTANT, NULL);
}
