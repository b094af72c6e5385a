/* An LSTM layer: whatever does not depend on the step before is one product for the whole sequence.
 * Half types are widened on the way in, and rounded once on the way out. */
#include "device/lstm.h"

#include "kernel.h"

/* Past this many multiplications a step, `matmul` repays the launch that it costs. */
enum { MOST_FUSED_WORK = 1 << 25 };

struct layer {
  gpu_call *call;
  tn_dtype dtype; /* the wide one */
  int64_t steps, batch, hidden;
  bool reverse;
};

/* Wide numbers in device memory. */
struct matrix {
  char *data;
  int64_t shape[3], strides[3];
};

static struct layer layer_of(gpu_call *call, const tn_operand *input, const tn_operand *weight_hh,
                             bool reverse) {
  const int64_t *shape = input->shape;
  return (struct layer){call,     gpu_wide_dtype(input->dtype), shape[0],
                        shape[1], weight_hh->shape[1],          reverse};
}

static struct matrix matrix_at(void *data, int64_t rows, int64_t columns) {
  return (struct matrix){data, {1, rows, columns}, {rows * columns, columns, 1}};
}

static struct matrix transposed(struct matrix m) {
  return (struct matrix){m.data, {1, m.shape[2], m.shape[1]}, {0, m.strides[2], m.strides[1]}};
}

#define OPERAND(layer, matrix) \
  (&(tn_operand){(matrix).data, (matrix).shape, (matrix).strides, 3, .dtype = (layer)->dtype})

static int64_t bytes_of(const struct layer *layer, int64_t count) {
  return count * gpu_dtype_size(layer->dtype);
}

static struct matrix new_matrix(const struct layer *layer, int64_t rows, int64_t columns) {
  return matrix_at(gpu_scratch(layer->call, bytes_of(layer, rows * columns)), rows, columns);
}

/* The rows of a whole sequence's matrix that belong to the step taken at this turn. */
static struct matrix at_turn(const struct layer *layer, struct matrix all, int64_t turn) {
  int64_t step = layer->reverse ? layer->steps - 1 - turn : turn, columns = all.shape[2];
  return matrix_at(all.data + bytes_of(layer, step * layer->batch * columns), layer->batch,
                   columns);
}

static void multiply(const struct layer *layer, struct matrix output, struct matrix left,
                     struct matrix right) {
  gpu_run(layer->call, "matmul",
          &(tn_matmul_args){OPERAND(layer, output), OPERAND(layer, left), OPERAND(layer, right)});
}

static void convert(const struct layer *layer, void *to, tn_dtype to_dtype, void *from,
                    tn_dtype from_dtype, int64_t count) {
  const int64_t stride = 1;
  gpu_run(layer->call, "copy",
          &(tn_copy_args){&(tn_operand){to, &count, &stride, 1, .dtype = to_dtype},
                          &(tn_operand){from, &count, &stride, 1, .dtype = from_dtype}});
}

/* Where an operand is computed, with its last dimension as the columns. */
static struct matrix room_for(const struct layer *layer, const tn_operand *operand) {
  if (!operand) return (struct matrix){0};
  int64_t columns = operand->shape[operand->ndim - 1], rows = gpu_numel(operand) / columns;
  return operand->dtype == layer->dtype ? matrix_at(operand->data, rows, columns)
                                        : new_matrix(layer, rows, columns);
}

static struct matrix widened(const struct layer *layer, const tn_operand *operand) {
  struct matrix wide = room_for(layer, operand);
  if (wide.data != gpu_data(operand)) {
    convert(layer, wide.data, layer->dtype, operand->data, operand->dtype, gpu_numel(operand));
  }
  return wide;
}

static void deliver(const struct layer *layer, const tn_operand *operand, struct matrix wide) {
  if (wide.data == operand->data) return;
  convert(layer, operand->data, operand->dtype, wide.data, layer->dtype, gpu_numel(operand));
}

static void deliver_product(const struct layer *layer, const tn_operand *operand,
                            struct matrix left, struct matrix right) {
  struct matrix product = room_for(layer, operand);
  multiply(layer, product, left, right);
  deliver(layer, operand, product);
}

/* The workspace holds every step's activated gates, and then every step's cell. */

static int64_t workspace_bytes(const struct layer *layer) {
  return bytes_of(layer, layer->steps * layer->batch * (LSTM_GATES + 1) * layer->hidden);
}

static struct matrix gates_in(const struct layer *layer, void *workspace) {
  return matrix_at(workspace, layer->steps * layer->batch, LSTM_GATES * layer->hidden);
}

static struct matrix cells_in(const struct layer *layer, char *workspace) {
  int64_t rows = layer->steps * layer->batch;
  return matrix_at(workspace + bytes_of(layer, rows * LSTM_GATES * layer->hidden), rows,
                   layer->hidden);
}

static tn_status measure_workspace(gpu_call *call, const void *arguments) {
  const tn_lstm_workspace_args *args = arguments;
  struct layer layer = layer_of(call, args->input, args->weight_hh, false);
  *args->bytes = workspace_bytes(&layer);
  return TN_OK;
}

/* Steps. */

struct recurrence {
  const gpu_program *program;
  struct matrix weight;  /* contiguous; the recurrent term is carried @ weight^T */
  struct matrix product; /* room for that term, unless the program computes it */
};

static struct recurrence recurrence_of(const struct layer *layer, const gpu_program *program,
                                       struct matrix weight) {
  bool is_small = layer->batch * weight.shape[1] * weight.shape[2] <= MOST_FUSED_WORK;
  return (struct recurrence){
      program, weight,
      is_small ? (struct matrix){0} : new_matrix(layer, layer->batch, weight.shape[1])};
}

/* With nothing carried, params->product stands for the recurrent term. */
static void take_step(const struct layer *layer, const struct recurrence *recurrence,
                      struct matrix carried, lstm_params *params) {
  bool multiplies = carried.data && !recurrence->product.data;
  int64_t teams_across = gpu_divide_up(recurrence->weight.shape[1], LSTM_SQUARE);
  params->batch = layer->batch;
  params->hidden = gpu_divisor_of(layer->hidden);
  gpu_grid grid = gpu_grid_for(layer->batch * layer->hidden);
  if (multiplies) {
    params->carried = carried.data;
    params->weight = recurrence->weight.data;
    params->depth = carried.shape[2];
    params->teams_across = gpu_divisor_of(teams_across);
    int64_t threads = gpu_divide_up(layer->batch, LSTM_SQUARE) * teams_across * LSTM_TEAM;
    grid = (gpu_grid){.blocks = gpu_divide_up(threads, LSTM_THREADS), .threads = LSTM_THREADS};
  } else if (carried.data) {
    multiply(layer, recurrence->product, carried, transposed(recurrence->weight));
    params->product = recurrence->product.data;
  }
  gpu_launch(layer->call, recurrence->program, GPU_VARIANT(layer->dtype, multiplies), grid, params);
}

static tn_status forward(gpu_call *call, const void *arguments) {
  static const gpu_program program = {"lstm.cu", "lstm_params", "lstm_step<%t, %d>"};
  const tn_lstm_args *args = arguments;
  const struct layer described = layer_of(call, args->input, args->weight_hh, args->reverse);
  const struct layer *layer = &described;
  char *workspace =
      args->workspace ? args->workspace->data : gpu_scratch(call, workspace_bytes(layer));
  struct matrix outputs = room_for(layer, args->output), bias = widened(layer, args->bias);
  struct matrix h = widened(layer, args->h_0), c = widened(layer, args->c_0);
  struct recurrence recurrence = recurrence_of(layer, &program, widened(layer, args->weight_hh));
  if (call->status != TN_OK) return call->status;

  struct matrix gates = gates_in(layer, workspace), cells = cells_in(layer, workspace);
  multiply(layer, gates, widened(layer, args->input), transposed(widened(layer, args->weight_ih)));
  for (int64_t turn = 0; turn < layer->steps; turn++) {
    struct matrix next_h = at_turn(layer, outputs, turn), next_c = at_turn(layer, cells, turn);
    take_step(layer, &recurrence, h,
              &(lstm_params){.gates = at_turn(layer, gates, turn).data,
                             .cell = next_c.data,
                             .output = next_h.data,
                             .bias = bias.data,
                             .previous_cell = c.data});
    h = next_h;
    c = next_c;
  }
  deliver(layer, args->output, outputs);
  deliver(layer, args->h_n, h);
  deliver(layer, args->c_n, c);
  return call->status;
}

/* Walks the sequence backward, and fills in each step's gates' gradient and previous output. */
static void unwind(const struct layer *layer, const tn_lstm_backward_args *args,
                   struct matrix weight_hh, struct matrix grad_gates, struct matrix previous) {
  static const gpu_program program = {"lstm.cu", "lstm_params", "lstm_step_backward<%t, %d>"};
  struct matrix turned = transposed(weight_hh);
  struct matrix weight = new_matrix(layer, turned.shape[1], turned.shape[2]);
  gpu_run(layer->call, "copy", &(tn_copy_args){OPERAND(layer, weight), OPERAND(layer, turned)});
  struct recurrence recurrence = recurrence_of(layer, &program, weight);
  struct matrix gates = gates_in(layer, args->workspace->data);
  struct matrix cells = cells_in(layer, args->workspace->data);
  struct matrix outputs = widened(layer, args->output), grads = widened(layer, args->grad_output);
  struct matrix h_0 = widened(layer, args->h_0), c_0 = widened(layer, args->c_0);
  struct matrix grad_h_n = widened(layer, args->grad_h_n), later_grad_gates = {0};
  struct matrix later_grad_cell = widened(layer, args->grad_c_n);
  struct matrix grad_cell = room_for(layer, args->grad_c_0);

  for (int64_t turn = layer->steps - 1; turn >= 0 && layer->call->status == TN_OK; turn--) {
    take_step(
        layer, &recurrence, later_grad_gates,
        &(lstm_params){.product = grad_h_n.data,
                       .gates = at_turn(layer, gates, turn).data,
                       .cell = at_turn(layer, cells, turn).data,
                       .previous_cell = turn ? at_turn(layer, cells, turn - 1).data : c_0.data,
                       .previous_output = turn ? at_turn(layer, outputs, turn - 1).data : h_0.data,
                       .grad_gates = at_turn(layer, grad_gates, turn).data,
                       .grad_cell = grad_cell.data,
                       .previous_output_copy = at_turn(layer, previous, turn).data,
                       .grad_output = at_turn(layer, grads, turn).data,
                       .later_grad_cell = later_grad_cell.data});
    later_grad_gates = at_turn(layer, grad_gates, turn);
    later_grad_cell = grad_cell;
  }
  deliver(layer, args->grad_c_0, grad_cell);
}

static tn_status backward(gpu_call *call, const void *arguments) {
  const tn_lstm_backward_args *args = arguments;
  const struct layer described = layer_of(call, args->input, args->weight_hh, args->reverse);
  const struct layer *layer = &described;
  int64_t rows = layer->steps * layer->batch;
  struct matrix grad_gates = new_matrix(layer, rows, LSTM_GATES * layer->hidden);
  struct matrix previous = new_matrix(layer, rows, layer->hidden);
  struct matrix weight_hh = widened(layer, args->weight_hh);
  struct matrix grad_bias = room_for(layer, args->grad_bias);
  unwind(layer, args, weight_hh, grad_gates, previous);
  if (call->status != TN_OK) return call->status;

  deliver_product(layer, args->grad_h_0, at_turn(layer, grad_gates, 0), weight_hh);
  deliver_product(layer, args->grad_weight_hh, transposed(grad_gates), previous);
  deliver_product(layer, args->grad_weight_ih, transposed(grad_gates), widened(layer, args->input));
  if (args->grad_input) {
    deliver_product(layer, args->grad_input, grad_gates, widened(layer, args->weight_ih));
  }
  gpu_run(call, "sum", &(tn_reduce_args){OPERAND(layer, grad_bias), OPERAND(layer, grad_gates)});
  deliver(layer, args->grad_bias, grad_bias);
  return call->status;
}

const gpu_kernel gpu_lstm_kernels[] = {
    {"lstm_workspace", measure_workspace, NULL},
    {"lstm", forward, NULL},
    {"lstm_backward", backward, NULL},
    {0},
};
