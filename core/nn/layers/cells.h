/* One step of a recurrence, which is all of a cell and the heart of a stacked layer. */
#ifndef TENON_NN_LAYERS_CELLS_H
#define TENON_NN_LAYERS_CELLS_H

#include "nn/layers/inputs.h"

enum recurrence { RNN_TANH, RNN_RELU, GRU, LSTM };

struct cell {
  enum recurrence recurrence;
  int64_t input_size, hidden_size, proj_size;
  bool bias;
};

/* A cell's parameters, in the order of registration. The last three may be absent. */
enum { WEIGHT_IH, WEIGHT_HH, BIAS_IH, BIAS_HH, WEIGHT_HR, WEIGHT_COUNT };

struct weights {
  tn_tensor *at[WEIGHT_COUNT];
};

/* Only an LSTM has `c`. */
struct state {
  tn_tensor *h, *c;
};

static inline int64_t width_of_h(const struct cell *cell) {
  return cell->proj_size > 0 ? cell->proj_size : cell->hidden_size;
}

/* The recurrence of an Elman network. */
enum recurrence elman(tn_context *cx, tn_nonlinearity nonlinearity);

/* Registers a cell's parameters with a suffix to their names, and finds them again. */
void add_weights(tn_context *cx, tn_module *layer, const struct cell *cell, const char *suffix,
                 struct placement placement);
struct weights find_weights(const tn_module *layer, const char *suffix);

/* Whether the input has the cell's width. */
bool require_input_size(tn_context *cx, const tn_module *layer, const struct cell *cell,
                        const tn_tensor *input);

/* The state that was given, if it is [leading..., width], and zeros for each part that was not. */
struct state first_state(tn_context *cx, const struct cell *cell, const tn_tensor *input,
                         struct state given, int_list leading);

/* The input's share of every gate, which can be found for all steps at once. */
tn_tensor *gates_from_input(tn_context *cx, const struct weights *weights, tn_tensor *input);

/* The next state, without a projection. */
struct state next_state(tn_context *cx, enum recurrence recurrence, const struct weights *weights,
                        tn_tensor *from_input, struct state state);

#endif
