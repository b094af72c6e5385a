#include <stdio.h>

#include "nn/layers/layer.h"

enum { LSTM_GATES = 4, MOST_LAYERS = 4096 };

struct recurrent {
  int64_t hidden_size, layers, directions;
  double dropout;
  bool bias, batch_first;
};

/* Two weights, and perhaps two biases, for each direction of each layer. */
static int64_t parameter_count(const struct recurrent *layer) {
  return layer->layers * layer->directions * (layer->bias ? 4 : 2);
}

/* The parameters in the op's order, which is the order that they were registered in. */
static tensor_list flat_parameters(tn_context *cx, const tn_module *self) {
  int64_t count = parameter_count(settings_of(self));
  tn_tensor **params = call_allocate(cx, count, sizeof(tn_tensor *));
  for (int64_t i = 0; params && i < count; i++) params[i] = self->members->entries.at[i].value;
  return (tensor_list){params, count};
}

/* One part of the first state of a batch: what was given, or zeros. */
static tn_tensor *first_state(tn_context *cx, const struct recurrent *layer, tn_tensor *batch,
                              tn_tensor *given, bool batched) {
  if (given) return batched ? given : tn_unsqueeze(cx, given, 1);
  if (failed(cx)) return NULL;
  int64_t sequences = batch->shape[layer->batch_first ? 0 : 1];
  int_list shape = INTS(layer->layers * layer->directions, sequences, layer->hidden_size);
  return tensor_fill(cx, tensor_new(cx, batch->device, batch->dtype, shape), 0);
}

static tn_list *lstm_forward(tn_context *cx, tn_module *self, tensor_list inputs) {
  const struct recurrent *layer = settings_of(self);
  if (inputs.count != 1 && inputs.count != 3) {
    return fail(cx, TN_ERROR_ARGUMENT,
                "LSTM takes (input) or (input, h_0, c_0), but was given %" PRId64 " inputs",
                inputs.count);
  }
  tn_tensor *input = inputs.at[0];
  if (!require_handle(cx, input, TN_KIND_TENSOR, "input") ||
      !require_ndim(cx, input, "the input of LSTM", 2, 3)) {
    return NULL;
  }
  bool batched = input->ndim == 3;
  int64_t batch_dim = layer->batch_first ? 0 : 1;
  if (!batched) input = tn_unsqueeze(cx, input, batch_dim);
  tn_tensor *h = first_state(cx, layer, input, inputs.count > 1 ? inputs.at[1] : NULL, batched);
  tn_tensor *c = first_state(cx, layer, input, inputs.count > 1 ? inputs.at[2] : NULL, batched);

  tensor_list params = flat_parameters(cx, self);
  tn_tensor *output, *h_n, *c_n;
  tn_lstm(cx, input, TN_TENSORS(h, c), ITEMS(params), layer->bias, layer->layers, layer->dropout,
          self->training, layer->directions == 2, layer->batch_first, &output, &h_n, &c_n);
  if (!batched) {
    output = tn_squeeze(cx, output, TN_INTS(batch_dim));
    h_n = tn_squeeze(cx, h_n, TN_INTS(1));
    c_n = tn_squeeze(cx, c_n, TN_INTS(1));
  }
  return tn_list_of_tensors(cx, TN_TENSORS(output, h_n, c_n));
}

static const struct module_type lstm_type = {"LSTM", .forward = lstm_forward};
static const tn_nn_lstm_options lstm_defaults = {.num_layers = 1, .bias = true};

void tn_nn_lstm_options_init(tn_nn_lstm_options *options, uint64_t size) {
  init_options(options, size, &lstm_defaults, sizeof lstm_defaults);
}

static void add_recurrent_parameters(tn_context *cx, tn_module *module, int64_t gates,
                                     int64_t input_size, struct placement placement) {
  static const char *const names[] = {"weight_ih", "weight_hh", "bias_ih", "bias_hh"};
  const struct recurrent *layer = settings_of(module);
  int64_t hidden = layer->hidden_size, rows = gates * hidden;
  double bound = 1 / sqrt(hidden);
  for (int64_t i = 0; i < layer->layers * layer->directions; i++) {
    int64_t depth = i / layer->directions;
    int64_t columns = depth == 0 ? input_size : layer->directions * hidden;
    int_list shapes[] = {INTS(rows, columns), INTS(rows, hidden), INTS(rows), INTS(rows)};
    for (int k = 0; k < (layer->bias ? 4 : 2); k++) {
      char name[48];
      snprintf(name, sizeof name, "%s_l%" PRId64 "%s", names[k], depth,
               i % layer->directions ? "_reverse" : "");
      tn_tensor *param = add_parameter(cx, module, name, shapes[k], placement);
      tn_nn_init_uniform_(cx, param, -bound, bound, NULL);
    }
  }
}

tn_module *tn_nn_lstm(tn_context *cx, int64_t input_size, int64_t hidden_size,
                      const tn_nn_lstm_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_lstm")) return NULL;
  tn_nn_lstm_options chosen = lstm_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  require_at_least(cx, input_size, 1, "input_size");
  require_between(cx, hidden_size, 1, INT32_MAX, "hidden_size");
  require_between(cx, chosen.num_layers, 1, MOST_LAYERS, "num_layers");
  if (require_between(cx, chosen.dropout, 0, 1, "dropout") && chosen.dropout > 0 &&
      chosen.num_layers == 1) {
    warn("nn_lstm: dropout comes between layers, so with num_layers 1 it does nothing");
  }
  struct recurrent settings = {
      .hidden_size = hidden_size,
      .layers = chosen.num_layers,
      .directions = chosen.bidirectional ? 2 : 1,
      .dropout = chosen.dropout,
      .bias = chosen.bias,
      .batch_first = chosen.batch_first,
  };
  tn_module *layer = module_new(cx, &lstm_type, &settings, sizeof settings);
  if (layer) add_recurrent_parameters(cx, layer, LSTM_GATES, input_size, PLACEMENT(chosen));
  return call_end(cx, &frame, layer);
}
