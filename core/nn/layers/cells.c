#include "nn/layers/cells.h"

#include <stdio.h>

static const int64_t gate_counts[] = {[RNN_TANH] = 1, [RNN_RELU] = 1, [GRU] = 3, [LSTM] = 4};

enum recurrence elman(tn_context *cx, tn_nonlinearity nonlinearity) {
  if (nonlinearity != TN_NONLINEARITY_TANH && nonlinearity != TN_NONLINEARITY_RELU) {
    store_error(cx, TN_ERROR_ARGUMENT, "nonlinearity must be tanh or relu");
  }
  return nonlinearity == TN_NONLINEARITY_RELU ? RNN_RELU : RNN_TANH;
}

typedef struct {
  char text[48];
} weight_name;

static weight_name name_of(int which, const char *suffix) {
  static const char *const stems[] = {"weight_ih", "weight_hh", "bias_ih", "bias_hh", "weight_hr"};
  weight_name name;
  snprintf(name.text, sizeof name.text, "%s%s", stems[which], suffix);
  return name;
}

void add_weights(tn_context *cx, tn_module *layer, const struct cell *cell, const char *suffix,
                 struct placement placement) {
  if (failed(cx)) return;
  int64_t rows = gate_counts[cell->recurrence] * cell->hidden_size;
  int_list shapes[] = {INTS(rows, cell->input_size), INTS(rows, width_of_h(cell)), INTS(rows),
                       INTS(rows), INTS(cell->proj_size, cell->hidden_size)};
  bool present[] = {true, true, cell->bias, cell->bias, cell->proj_size > 0};
  double bound = 1 / sqrt(cell->hidden_size);
  for (int i = 0; i < WEIGHT_COUNT; i++) {
    if (!present[i]) continue;
    tn_tensor *param = add_parameter(cx, layer, name_of(i, suffix).text, shapes[i], placement);
    tn_nn_init_uniform_(cx, param, -bound, bound, NULL);
  }
}

struct weights find_weights(const tn_module *layer, const char *suffix) {
  struct weights weights;
  for (int i = 0; i < WEIGHT_COUNT; i++) weights.at[i] = member(layer, name_of(i, suffix).text);
  return weights;
}

bool require_input_size(tn_context *cx, const tn_module *layer, const struct cell *cell,
                        const tn_tensor *input) {
  return input->shape[input->ndim - 1] == cell->input_size ||
         refuse(cx, TN_ERROR_SHAPE,
                "%s has an input_size of %" PRId64 ", but was given an input of shape %s",
                layer->type_name, cell->input_size, SHAPE_TEXT(input));
}

static tn_tensor *given_or_zeros(tn_context *cx, const tn_tensor *input, tn_tensor *given,
                                 const char *name, int_list leading, int64_t width) {
  dim_array shape = copy_dims(cx, leading);
  append_dim(cx, &shape, width);
  if (!given) return tn_zeros(cx, ITEMS(shape), input->dtype, input->device->name);
  require_floating(cx, given, name);
  require_shape(cx, given, name, LIST(shape));
  return given;
}

struct state first_state(tn_context *cx, const struct cell *cell, const tn_tensor *input,
                         struct state given, int_list leading) {
  struct state state = {
      given_or_zeros(cx, input, given.h, "the state h", leading, width_of_h(cell))};
  if (cell->recurrence == LSTM) {
    state.c = given_or_zeros(cx, input, given.c, "the state c", leading, cell->hidden_size);
  }
  return state;
}

tn_tensor *gates_from_input(tn_context *cx, const struct weights *weights, tn_tensor *input) {
  return tn_linear(cx, input, weights->at[WEIGHT_IH], weights->at[BIAS_IH]);
}

/* The last dimension in equal parts, which are NULL after an error. */
static void split_gates(tn_context *cx, tn_tensor *sums, int64_t count, tn_tensor **gates) {
  tensor_list parts = tensors_in(tn_chunk(cx, sums, count, -1));
  for (int64_t i = 0; i < count; i++) gates[i] = i < parts.count ? parts.at[i] : NULL;
}

static tn_tensor *gru_step(tn_context *cx, tn_tensor *from_input, tn_tensor *from_h, tn_tensor *h) {
  tn_tensor *outer[3], *inner[3];
  split_gates(cx, from_input, 3, outer);
  split_gates(cx, from_h, 3, inner);
  tn_tensor *reset = tn_sigmoid(cx, plus(cx, outer[0], inner[0]));
  tn_tensor *keep = tn_sigmoid(cx, plus(cx, outer[1], inner[1]));
  tn_tensor *candidate = tn_tanh(cx, plus(cx, outer[2], times(cx, reset, inner[2])));
  return plus(cx, candidate, times(cx, keep, minus(cx, h, candidate)));
}

static struct state lstm_step(tn_context *cx, tn_tensor *sums, tn_tensor *c) {
  tn_tensor *gates[4];
  split_gates(cx, sums, 4, gates);
  tn_tensor *admit = tn_sigmoid(cx, gates[0]), *keep = tn_sigmoid(cx, gates[1]);
  tn_tensor *candidate = tn_tanh(cx, gates[2]), *reveal = tn_sigmoid(cx, gates[3]);
  c = plus(cx, times(cx, keep, c), times(cx, admit, candidate));
  return (struct state){times(cx, reveal, tn_tanh(cx, c)), c};
}

struct state next_state(tn_context *cx, enum recurrence recurrence, const struct weights *weights,
                        tn_tensor *from_input, struct state state) {
  tn_tensor *from_h = tn_linear(cx, state.h, weights->at[WEIGHT_HH], weights->at[BIAS_HH]);
  if (recurrence == GRU) return (struct state){gru_step(cx, from_input, from_h, state.h)};
  tn_tensor *sums = plus(cx, from_input, from_h);
  if (recurrence == LSTM) return lstm_step(cx, sums, state.c);
  return (struct state){recurrence == RNN_TANH ? tn_tanh(cx, sums) : tn_relu(cx, sums)};
}

/* The cells as layers. */

static tn_list *cell_forward(tn_context *cx, tn_module *self, tensor_list inputs) {
  static const struct input places[] = {{"input", REQUIRED}, {"h", OPTIONAL}, {"c", OPTIONAL}};
  const struct cell *cell = settings_of(self);
  int64_t parts = cell->recurrence == LSTM ? 2 : 1;
  tn_tensor *given[3] = {NULL};
  if (!take_inputs(cx, self, inputs, places, 1 + parts, given) ||
      !require_input_ndim(cx, self, given[0], 1, 2) ||
      !require_input_size(cx, self, cell, given[0])) {
    return NULL;
  }
  tn_tensor *input = given[0];
  struct state state = first_state(cx, cell, input, (struct state){given[1], given[2]},
                                   sublist(shape_of(input), 0, input->ndim - 1));
  struct weights weights = find_weights(self, "");
  state = next_state(cx, cell->recurrence, &weights, gates_from_input(cx, &weights, input), state);
  return tn_list_of_tensors(cx, TN_ARRAY(tn_tensor *, state.h, state.c), parts);
}

tn_tensor *tn_nn_rnn_cell_forward(tn_context *cx, tn_module *module, tn_tensor *input,
                                  tn_tensor *h) {
  return forward_to_one(cx, "nn_rnn_cell_forward", module, TENSORS(input, h));
}

void tn_nn_lstm_cell_forward(tn_context *cx, tn_module *module, tn_tensor *input, tn_tensor *h,
                             tn_tensor *c, tn_tensor **next_h, tn_tensor **next_c) {
  forward_to(cx, "nn_lstm_cell_forward", module, TENSORS(input, h, c),
             (tn_tensor * *[]){next_h, next_c}, 2);
}

static void cell_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct cell *cell = settings_of(self);
  text_add(cx, out, "%" PRId64 ", %" PRId64 "%s%s", cell->input_size, cell->hidden_size,
           cell->bias ? "" : ", bias=False",
           cell->recurrence == RNN_RELU ? ", nonlinearity=relu" : "");
}

static const struct module_type cell_types[] = {
    [RNN_TANH] = {"RNNCell", .forward = cell_forward, .extra_repr = cell_repr},
    [RNN_RELU] = {"RNNCell", .forward = cell_forward, .extra_repr = cell_repr},
    [GRU] = {"GRUCell", .forward = cell_forward, .extra_repr = cell_repr},
    [LSTM] = {"LSTMCell", .forward = cell_forward, .extra_repr = cell_repr},
};

static tn_module *cell_new(tn_context *cx, struct cell cell, struct placement placement) {
  require_at_least(cx, cell.input_size, 0, "input_size");
  require_between(cx, cell.hidden_size, 1, INT32_MAX, "hidden_size");
  tn_module *layer = module_new(cx, &cell_types[cell.recurrence], &cell, sizeof cell);
  add_weights(cx, layer, &cell, "", placement);
  if (!cell.bias) {
    omit_parameter(cx, layer, "bias_ih");
    omit_parameter(cx, layer, "bias_hh");
  }
  return layer;
}

OPTIONS_DEFAULTS(rnn_cell, .bias = true, .nonlinearity = TN_NONLINEARITY_TANH);

tn_module *tn_nn_rnn_cell(tn_context *cx, int64_t input_size, int64_t hidden_size,
                          const tn_nn_rnn_cell_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_rnn_cell")) return NULL;
  tn_nn_rnn_cell_options chosen = rnn_cell_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct cell cell = {elman(cx, chosen.nonlinearity), input_size, hidden_size, .bias = chosen.bias};
  return call_end(cx, &frame, cell_new(cx, cell, PLACEMENT(chosen)));
}

OPTIONS_DEFAULTS(gated_cell, .bias = true);

static tn_module *gated_cell_new(tn_context *cx, const char *name, struct cell cell,
                                 const tn_nn_gated_cell_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, name)) return NULL;
  tn_nn_gated_cell_options chosen = gated_cell_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  cell.bias = chosen.bias;
  return call_end(cx, &frame, cell_new(cx, cell, PLACEMENT(chosen)));
}

tn_module *tn_nn_gru_cell(tn_context *cx, int64_t input_size, int64_t hidden_size,
                          const tn_nn_gated_cell_options *options) {
  return gated_cell_new(cx, "nn_gru_cell", (struct cell){GRU, input_size, hidden_size}, options);
}

tn_module *tn_nn_lstm_cell(tn_context *cx, int64_t input_size, int64_t hidden_size,
                           const tn_nn_gated_cell_options *options) {
  return gated_cell_new(cx, "nn_lstm_cell", (struct cell){LSTM, input_size, hidden_size}, options);
}
