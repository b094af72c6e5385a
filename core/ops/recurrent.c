#include "ops/fused.h"

/* The tensors of one layer in one direction, and what its node saves beside them. The input is
 * [steps, batch, features]. BIAS and PROJECTION may be absent. */
enum { INPUT, H_0, C_0, WEIGHT_IH, WEIGHT_HH, BIAS, PROJECTION, SAVED_OUTPUT, WORKSPACE };
enum { OUTPUT, H_N, C_N, OUTPUT_COUNT };
enum { GATES = 4 };

static void compose_layer(tn_context *cx, tn_tensor *const *inputs, const void *attributes,
                          tn_tensor **outputs) {
  bool reverse = *(const bool *)attributes;
  tn_tensor *h = widened(cx, inputs[H_0]), *c = widened(cx, inputs[C_0]);
  tn_tensor *weight_hh = widened(cx, inputs[WEIGHT_HH]),
            *projection = widened(cx, inputs[PROJECTION]);
  tn_tensor *from_input = tn_linear(cx, widened(cx, inputs[INPUT]), widened(cx, inputs[WEIGHT_IH]),
                                    widened(cx, inputs[BIAS]));
  tensor_list steps = tensors_in(tn_unbind(cx, from_input, 0));
  tn_tensor **states = call_allocate(cx, steps.count, sizeof(tn_tensor *));
  for (int64_t i = 0; i < steps.count && !failed(cx); i++) {
    int64_t step = reverse ? steps.count - 1 - i : i;
    tn_tensor *sums = plus(cx, steps.at[step], tn_linear(cx, h, weight_hh, NULL));
    tensor_list gates = tensors_in(tn_chunk(cx, sums, GATES, 1));
    if (gates.count != GATES) return;
    tn_tensor *admit = tn_sigmoid(cx, gates.at[0]), *keep = tn_sigmoid(cx, gates.at[1]);
    tn_tensor *candidate = tn_tanh(cx, gates.at[2]), *reveal = tn_sigmoid(cx, gates.at[3]);
    c = plus(cx, times(cx, keep, c), times(cx, admit, candidate));
    h = times(cx, reveal, tn_tanh(cx, c));
    if (projection) h = tn_linear(cx, h, projection, NULL);
    states[step] = h;
  }
  tn_dtype dtype = inputs[INPUT]->dtype;
  outputs[OUTPUT] = cast(cx, tn_stack(cx, states, steps.count, 0), dtype);
  outputs[H_N] = cast(cx, h, dtype);
  outputs[C_N] = cast(cx, c, dtype);
}

#define CONTIGUOUS(tensor) OPERAND(tensor_contiguous(cx, tensor))

static bool fused_backward(tn_context *cx, const grad_call *call) {
  tn_tensor *output = saved(cx, call, SAVED_OUTPUT), **grads = call->input_grads;
  if (!may_fuse_gradient(cx, KERNEL_LSTM_BACKWARD, output)) return false;
  for (int i = call->wanted[INPUT] ? INPUT : H_0; i <= WEIGHT_HH; i++) {
    grads[i] = tensor_new(cx, output->device, output->dtype, input_shape(call, i));
  }
  grads[BIAS] = tensor_new(cx, output->device, output->dtype, INTS(GATES * output->shape[2]));
  tn_tensor *grad = call->output_grads[OUTPUT];
  if (!grad) grad = tensor_fill(cx, tensor_new_like(cx, output, output->dtype), 0);
  tn_lstm_backward_args args = {
      .grad_input = OPERAND(grads[INPUT]),
      .grad_h_0 = OPERAND(grads[H_0]),
      .grad_c_0 = OPERAND(grads[C_0]),
      .grad_weight_ih = OPERAND(grads[WEIGHT_IH]),
      .grad_weight_hh = OPERAND(grads[WEIGHT_HH]),
      .grad_bias = OPERAND(grads[BIAS]),
      .grad_output = CONTIGUOUS(grad),
      .grad_h_n = CONTIGUOUS(call->output_grads[H_N]),
      .grad_c_n = CONTIGUOUS(call->output_grads[C_N]),
      .workspace = OPERAND(saved(cx, call, WORKSPACE)),
      .output = OPERAND(output),
      .input = CONTIGUOUS(saved(cx, call, INPUT)),
      .h_0 = CONTIGUOUS(saved(cx, call, H_0)),
      .c_0 = CONTIGUOUS(saved(cx, call, C_0)),
      .weight_ih = CONTIGUOUS(saved(cx, call, WEIGHT_IH)),
      .weight_hh = CONTIGUOUS(saved(cx, call, WEIGHT_HH)),
      .bias = OPERAND(saved(cx, call, BIAS)),
      .reverse = *(const bool *)call->attributes,
  };
  return launch(cx, KERNEL_LSTM_BACKWARD, &args);
}

static void layer_backward(tn_context *cx, const grad_call *call) {
  if (!fused_backward(cx, call)) differentiate_composition(cx, call, compose_layer);
}

static bool fused_layer(tn_context *cx, tn_tensor *const *inputs, bool reverse,
                        tn_tensor **outputs) {
  tn_tensor *input = inputs[INPUT], *workspace = NULL;
  if (inputs[PROJECTION] || !offers(cx, input->device, KERNEL_LSTM, input->dtype)) return false;
  tensor_list differentiable = {inputs, PROJECTION + 1};
  if (any_tracked(cx, differentiable)) {
    int64_t bytes = 0;
    tn_lstm_workspace_args args = {&bytes, OPERAND(input), OPERAND(inputs[WEIGHT_HH])};
    if (!launch(cx, KERNEL_LSTM_WORKSPACE, &args)) return false;
    workspace = tensor_new(cx, input->device, TN_UINT8, INTS(bytes));
  }
  int64_t batch = input->shape[1], hidden = inputs[WEIGHT_HH]->shape[1];
  int_list state = INTS(batch, hidden);
  outputs[OUTPUT] =
      tensor_new(cx, input->device, input->dtype, INTS(input->shape[0], batch, hidden));
  outputs[H_N] = tensor_new(cx, input->device, input->dtype, state);
  outputs[C_N] = tensor_new(cx, input->device, input->dtype, state);
  tn_lstm_args args = {
      .output = OPERAND(outputs[OUTPUT]),
      .h_n = OPERAND(outputs[H_N]),
      .c_n = OPERAND(outputs[C_N]),
      .workspace = OPERAND(workspace),
      .input = OPERAND(input),
      .h_0 = CONTIGUOUS(inputs[H_0]),
      .c_0 = CONTIGUOUS(inputs[C_0]),
      .weight_ih = CONTIGUOUS(inputs[WEIGHT_IH]),
      .weight_hh = CONTIGUOUS(inputs[WEIGHT_HH]),
      .bias = OPERAND(inputs[BIAS]),
      .reverse = reverse,
  };
  if (!launch(cx, KERNEL_LSTM, &args)) return false;
  tensor_list kept = TENSORS(input, inputs[H_0], inputs[C_0], inputs[WEIGHT_IH], inputs[WEIGHT_HH],
                             inputs[BIAS], NULL, outputs[OUTPUT], workspace);
  record_many(cx, (tensor_list){outputs, OUTPUT_COUNT},
              &(derivative){layer_backward, differentiable, .saved = kept,
                            .attributes = ATTRIBUTES(reverse)});
  return true;
}

/* A stack of layers. A "pass" is one layer in one direction. */
struct lstm {
  tensor_list hx, params;
  int64_t layers, directions, params_per_pass;
  bool has_biases, projects;
};

static void run_pass(tn_context *cx, const struct lstm *lstm, int64_t pass, tn_tensor *input,
                     tn_tensor **outputs) {
  tn_tensor *const *params = lstm->params.at + pass * lstm->params_per_pass;
  tn_tensor *inputs[] = {
      [INPUT] = input,
      [H_0] = tn_select(cx, lstm->hx.at[0], 0, pass),
      [C_0] = tn_select(cx, lstm->hx.at[1], 0, pass),
      [WEIGHT_IH] = params[0],
      [WEIGHT_HH] = params[1],
      [BIAS] = lstm->has_biases ? plus(cx, params[2], params[3]) : NULL,
      [PROJECTION] = lstm->projects ? params[lstm->params_per_pass - 1] : NULL,
  };
  bool reverse = pass % lstm->directions == 1;
  if (failed(cx) || fused_layer(cx, inputs, reverse, outputs)) return;
  compose_layer(cx, inputs, &reverse, outputs);
}

static bool require_part(tn_context *cx, const tn_tensor *part, const char *name,
                         const tn_tensor *input, int_list shape) {
  return require_alike(cx, input, "input", part, name) && require_shape(cx, part, name, shape);
}

/* Checks the states and the parameters against an input of [steps, batch, features]. */
static bool require_parts(tn_context *cx, const struct lstm *lstm, const tn_tensor *input) {
  int64_t passes = lstm->layers * lstm->directions, batch = input->shape[1];
  const tn_tensor *weight_hh = lstm->params.at[1];
  if (!require_ndim(cx, weight_hh, "weight_hh", 2, 2)) return false;
  int64_t hidden = weight_hh->shape[0] / GATES,
          width = lstm->projects ? weight_hh->shape[1] : hidden;
  require_at_least(cx, hidden, 1, "the hidden size");
  require_at_least(cx, input->shape[0], 1, "the sequence length");
  require_part(cx, lstm->hx.at[0], "h_0", input, INTS(passes, batch, width));
  require_part(cx, lstm->hx.at[1], "c_0", input, INTS(passes, batch, hidden));
  for (int64_t pass = 0; pass < passes && !failed(cx); pass++) {
    tn_tensor *const *params = lstm->params.at + pass * lstm->params_per_pass;
    int64_t features = pass < lstm->directions ? input->shape[2] : lstm->directions * width;
    if (pass == 0 && params[0]->ndim == 2 && params[0]->shape[1] != features) {
      return refuse(cx, TN_ERROR_SHAPE,
                    "input has %" PRId64 " features, but weight_ih of shape %s takes %" PRId64,
                    features, SHAPE_TEXT(params[0]), params[0]->shape[1]);
    }
    require_part(cx, params[0], "weight_ih", input, INTS(GATES * hidden, features));
    require_part(cx, params[1], "weight_hh", input, INTS(GATES * hidden, width));
    if (lstm->has_biases) {
      require_part(cx, params[2], "bias_ih", input, INTS(GATES * hidden));
      require_part(cx, params[3], "bias_hh", input, INTS(GATES * hidden));
    }
    if (lstm->projects)
      require_part(cx, params[lstm->params_per_pass - 1], "weight_hr", input, INTS(width, hidden));
  }
  return !failed(cx);
}

/* Works out from the number of parameters whether the layers have projections. */
static bool count_params(tn_context *cx, struct lstm *lstm) {
  if (lstm->hx.count != 2) {
    return refuse(cx, TN_ERROR_ARGUMENT, "hx must be h_0 and c_0, but has %" PRId64 " tensors",
                  lstm->hx.count);
  }
  if (!require_at_least(cx, lstm->layers, 1, "num_layers")) return false;
  int64_t plain = lstm->has_biases ? 4 : 2, count = lstm->params.count;
  lstm->params_per_pass = count / lstm->layers / lstm->directions;
  lstm->projects = lstm->params_per_pass == plain + 1;
  if (lstm->params_per_pass == plain + lstm->projects &&
      lstm->params_per_pass * lstm->layers * lstm->directions == count) {
    return true;
  }
  return refuse(cx, TN_ERROR_ARGUMENT,
                "params must have %" PRId64
                " tensors for each layer and direction, or one more to project, but has %" PRId64
                " in all",
                plain, count);
}

lstm_result op_lstm(tn_context *cx, tn_tensor *input, tensor_list hx, tensor_list params,
                    bool has_biases, int64_t num_layers, double dropout, bool train,
                    bool bidirectional, bool batch_first) {
  struct lstm lstm = {hx, params, num_layers, bidirectional ? 2 : 1, .has_biases = has_biases};
  if (!require_floating(cx, input, "input") || !require_ndim(cx, input, "input", 3, 3) ||
      !require_between(cx, dropout, 0, 1, "dropout") || !count_params(cx, &lstm)) {
    return (lstm_result){NULL};
  }
  tn_tensor *x =
      tn_contiguous(cx, batch_first ? tn_transpose(cx, input, 0, 1) : input, TN_CONTIGUOUS_FORMAT);
  int64_t passes = num_layers * lstm.directions;
  tn_tensor **h_n = call_allocate(cx, 2 * passes, sizeof(tn_tensor *));
  if (!x || !h_n || !require_parts(cx, &lstm, x)) return (lstm_result){NULL};
  tn_tensor **c_n = h_n + passes;

  for (int64_t layer = 0; layer < num_layers; layer++) {
    if (layer > 0 && train && dropout > 0) x = tn_dropout(cx, x, dropout, true);
    tn_tensor *sequences[2] = {NULL};
    for (int64_t direction = 0; direction < lstm.directions; direction++) {
      int64_t pass = layer * lstm.directions + direction;
      tn_tensor *outputs[OUTPUT_COUNT] = {NULL};
      run_pass(cx, &lstm, pass, x, outputs);
      sequences[direction] = outputs[OUTPUT];
      h_n[pass] = outputs[H_N];
      c_n[pass] = outputs[C_N];
    }
    x = bidirectional ? tn_cat(cx, sequences, 2, 2) : sequences[0];
  }
  return (lstm_result){batch_first ? tn_transpose(cx, x, 0, 1) : x, tn_stack(cx, h_n, passes, 0),
                       tn_stack(cx, c_n, passes, 0)};
}
