/* RNN, GRU and LSTM: stacks of passes. */
#include <stdio.h>

#include "nn/layers/passes.h"

struct stack {
  struct cell cell; /* of the first layer */
  int64_t layers, directions;
  double dropout;
  bool batch_first;
};

typedef struct {
  char text[32];
} pass_suffix;

static pass_suffix suffix_of(const struct stack *stack, int64_t pass) {
  pass_suffix suffix;
  snprintf(suffix.text, sizeof suffix.text, "_l%d%s", (int)(pass / stack->directions),
           pass % stack->directions ? "_reverse" : "");
  return suffix;
}

/* With no padding, the op runs a whole LSTM. */
static tn_tensor *run_lstm_op(tn_context *cx, const tn_module *self, tn_tensor *input,
                              struct state *state) {
  const struct stack *stack = settings_of(self);
  int64_t passes = stack->layers * stack->directions, count = 0;
  tn_tensor **params = call_allocate(cx, passes * WEIGHT_COUNT, sizeof(tn_tensor *)), *output;
  for (int64_t pass = 0; params && pass < passes; pass++) {
    struct weights weights = find_weights(self, suffix_of(stack, pass).text);
    count = list_weights(&weights, params, count);
  }
  tn_lstm(cx, input, TN_TENSORS(state->h, state->c), params, count, stack->cell.bias, stack->layers,
          stack->dropout, self->training, stack->directions == 2, false, &output, &state->h,
          &state->c);
  return output;
}

static tn_tensor *run_passes(tn_context *cx, const tn_module *self, const struct schedule *schedule,
                             tn_tensor *x, struct state *state) {
  const struct stack *stack = settings_of(self);
  int64_t passes = stack->layers * stack->directions;
  tn_tensor **last_h = call_allocate(cx, passes, sizeof(tn_tensor *));
  tn_tensor **last_c = call_allocate(cx, passes, sizeof(tn_tensor *));
  for (int64_t layer = 0; layer < stack->layers && !failed(cx); layer++) {
    if (layer > 0) x = tn_dropout(cx, x, stack->dropout, self->training);
    tn_tensor *outputs[2] = {NULL};
    for (int64_t direction = 0; direction < stack->directions; direction++) {
      int64_t i = layer * stack->directions + direction;
      struct pass pass = {stack->cell.recurrence, find_weights(self, suffix_of(stack, i).text),
                          .reverse = direction == 1};
      struct state own = {tn_select(cx, state->h, 0, i),
                          state->c ? tn_select(cx, state->c, 0, i) : NULL};
      outputs[direction] = run_pass(cx, &pass, schedule, x, &own);
      last_h[i] = own.h;
      last_c[i] = own.c;
    }
    x = stack->directions == 2 ? tn_cat(cx, outputs, 2, 2) : outputs[0];
  }
  state->h = tn_stack(cx, last_h, passes, 0);
  if (state->c) state->c = tn_stack(cx, last_c, passes, 0);
  return x;
}

/* The sequences and their state all have the batch in dimension 1. */
static void reorder(tn_context *cx, tn_tensor **x, struct state *state, tn_tensor *order) {
  *x = tn_index_select(cx, *x, 1, order);
  state->h = tn_index_select(cx, state->h, 1, order);
  if (state->c) state->c = tn_index_select(cx, state->c, 1, order);
}

static tn_tensor *run_batch(tn_context *cx, const tn_module *self, tn_tensor *x, tn_tensor *lengths,
                            struct state *state) {
  if (failed(cx) || !require_at_least(cx, x->shape[0], 1, "the number of steps")) return NULL;
  struct schedule schedule = schedule_for(cx, lengths, x);
  if (schedule.count == 0) {
    return state->c ? run_lstm_op(cx, self, x, state) : run_passes(cx, self, &schedule, x, state);
  }
  reorder(cx, &x, state, schedule.order);
  x = run_passes(cx, self, &schedule, x, state);
  reorder(cx, &x, state, schedule.inverse);
  return x;
}

static tn_tensor *run_one(tn_context *cx, const tn_module *self, tn_tensor *x, tn_tensor *length,
                          struct state *state) {
  struct state batch = {tn_unsqueeze(cx, state->h, 1),
                        state->c ? tn_unsqueeze(cx, state->c, 1) : NULL};
  if (length && length->ndim == 0) length = tn_unsqueeze(cx, length, 0);
  x = run_batch(cx, self, tn_unsqueeze(cx, x, 1), length, &batch);
  state->h = tn_squeeze(cx, batch.h, TN_INTS(1));
  if (state->c) state->c = tn_squeeze(cx, batch.c, TN_INTS(1));
  return tn_squeeze(cx, x, TN_INTS(1));
}

static tn_list *stack_forward(tn_context *cx, tn_module *self, tensor_list inputs) {
  static const struct input places[][4] = {
      {{"input", REQUIRED}, {"h_0", OPTIONAL}, {"lengths", OPTIONAL}},
      {{"input", REQUIRED}, {"h_0", OPTIONAL}, {"c_0", OPTIONAL}, {"lengths", OPTIONAL}},
  };
  const struct stack *stack = settings_of(self);
  bool has_c = stack->cell.recurrence == LSTM;
  tn_tensor *given[4];
  if (!take_inputs(cx, self, inputs, places[has_c], 3 + has_c, given) ||
      !require_input_ndim(cx, self, given[0], 2, 3) || !require_floating(cx, given[0], "input") ||
      !require_input_size(cx, self, &stack->cell, given[0])) {
    return NULL;
  }
  tn_tensor *x = given[0], *lengths = given[2 + has_c];
  int64_t leading[] = {stack->layers * stack->directions, x->shape[stack->batch_first ? 0 : 1]};
  struct state state = first_state(cx, &stack->cell, x, (struct state){given[1], given[2]},
                                   (int_list){leading, x->ndim - 1});
  if (x->ndim == 2) {
    x = run_one(cx, self, x, lengths, &state);
  } else if (stack->batch_first) {
    x = tn_transpose(cx, run_batch(cx, self, tn_transpose(cx, x, 0, 1), lengths, &state), 0, 1);
  } else {
    x = run_batch(cx, self, x, lengths, &state);
  }
  return tn_list_of_tensors(cx, TN_ARRAY(tn_tensor *, x, state.h, state.c), 2 + has_c);
}

void tn_nn_rnn_forward(tn_context *cx, tn_module *module, tn_tensor *input, tn_tensor *h_0,
                       tn_tensor *lengths, tn_tensor **output, tn_tensor **h_n) {
  forward_to(cx, "nn_rnn_forward", module, TENSORS(input, h_0, lengths),
             (tn_tensor * *[]){output, h_n}, 2);
}

void tn_nn_lstm_forward(tn_context *cx, tn_module *module, tn_tensor *input, tn_tensor *h_0,
                        tn_tensor *c_0, tn_tensor *lengths, tn_tensor **output, tn_tensor **h_n,
                        tn_tensor **c_n) {
  forward_to(cx, "nn_lstm_forward", module, TENSORS(input, h_0, c_0, lengths),
             (tn_tensor * *[]){output, h_n, c_n}, 3);
}

static void stack_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct stack *stack = settings_of(self);
  text_add(cx, out, "%" PRId64 ", %" PRId64, stack->cell.input_size, stack->cell.hidden_size);
  if (stack->cell.proj_size > 0) text_add(cx, out, ", proj_size=%" PRId64, stack->cell.proj_size);
  if (stack->layers != 1) text_add(cx, out, ", num_layers=%" PRId64, stack->layers);
  if (!stack->cell.bias) text_add(cx, out, ", bias=False");
  if (stack->batch_first) text_add(cx, out, ", batch_first=True");
  if (stack->dropout != 0) text_add(cx, out, ", dropout=%s", PYTHON_FLOAT(stack->dropout));
  if (stack->directions == 2) text_add(cx, out, ", bidirectional=True");
}

static const struct module_type stack_types[] = {
    [RNN_TANH] = {"RNN", .forward = stack_forward, .extra_repr = stack_repr},
    [RNN_RELU] = {"RNN", .forward = stack_forward, .extra_repr = stack_repr},
    [GRU] = {"GRU", .forward = stack_forward, .extra_repr = stack_repr},
    [LSTM] = {"LSTM", .forward = stack_forward, .extra_repr = stack_repr},
};

static tn_module *stack_new(tn_context *cx, struct stack stack, struct placement placement) {
  const struct module_type *type = &stack_types[stack.cell.recurrence];
  struct cell cell = stack.cell;
  require_at_least(cx, cell.input_size, 1, "input_size");
  require_between(cx, cell.hidden_size, 1, INT32_MAX, "hidden_size");
  require_between(cx, cell.proj_size, 0, (double)cell.hidden_size - 1, "proj_size");
  require_between(cx, stack.layers, 1, MOST_LAYERS, "num_layers");
  if (!require_between(cx, stack.dropout, 0, 1, "dropout")) return NULL;
  if (stack.dropout > 0 && stack.layers == 1) {
    warn("%s: dropout comes between layers, so with num_layers 1 it does nothing", type->name);
  }
  tn_module *layer = module_new(cx, type, &stack, sizeof stack);
  for (int64_t pass = 0; pass < stack.layers * stack.directions; pass++) {
    if (pass == stack.directions) cell.input_size = stack.directions * width_of_h(&cell);
    add_weights(cx, layer, &cell, suffix_of(&stack, pass).text, placement);
  }
  return layer;
}

/* The last two arguments may read the options, as `chosen`. */
#define CONSTRUCTOR(name, recurrence, proj_size)                                                 \
  tn_module *tn_nn_##name(tn_context *cx, int64_t input_size, int64_t hidden_size,               \
                          const tn_nn_##name##_options *options) {                               \
    call_frame frame;                                                                            \
    if (!op_begin(cx, &frame, "nn_" #name)) return NULL;                                         \
    tn_nn_##name##_options chosen = name##_defaults;                                             \
    read_options(cx, options, &chosen, sizeof chosen);                                           \
    struct cell cell = {recurrence, input_size, hidden_size, proj_size, chosen.bias};            \
    struct stack stack = {cell, chosen.num_layers, chosen.bidirectional ? 2 : 1, chosen.dropout, \
                          chosen.batch_first};                                                   \
    return call_end(cx, &frame, stack_new(cx, stack, PLACEMENT(chosen)));                        \
  }

OPTIONS_DEFAULTS(rnn, .num_layers = 1, .bias = true, .nonlinearity = TN_NONLINEARITY_TANH);
OPTIONS_DEFAULTS(gru, .num_layers = 1, .bias = true);
OPTIONS_DEFAULTS(lstm, .num_layers = 1, .bias = true);

CONSTRUCTOR(rnn, elman(cx, chosen.nonlinearity), 0)
CONSTRUCTOR(gru, GRU, 0)
CONSTRUCTOR(lstm, LSTM, chosen.proj_size)
