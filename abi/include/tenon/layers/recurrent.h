/* Recurrent layers, and their cells.
 *
 * A layer's input is [steps, batch, features], or [batch, steps, features] with `batch_first`, and
 * each state is [layers * directions, batch, width]. One sequence may go without the batch, in its
 * states too. A state that is None is zeros. The parameters are `weight_ih_l0`, `weight_hh_l0`,
 * `bias_ih_l0`, `bias_hh_l0` and so on, with `_reverse` for the second direction.
 *
 * `lengths` holds each sequence's number of steps, at least 1, in any order and on any device. It
 * does what packing does in PyTorch: later steps are never read, their output is zeros, and the
 * last state is that of the sequence's own end. */
#ifndef TENON_LAYERS_RECURRENT_H
#define TENON_LAYERS_RECURRENT_H

#include <tenon/init.h>
#include <tenon/module.h>

/* The options of tn_nn_rnn. */
typedef struct tn_nn_rnn_options {
  uint64_t size;
  int64_t num_layers; /* 1; at most 4096 */
  double dropout;     /* 0; on the output of each layer but the last */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag bias;                 /* true */
  tn_flag batch_first;          /* false */
  tn_flag bidirectional;        /* false */
  tn_nonlinearity nonlinearity; /* tanh; or relu */
  int32_t unused;
} tn_nn_rnn_options;

/* Fills in the defaults. */
TN_API void tn_nn_rnn_options_init(TN_OUT tn_nn_rnn_options *options, uint64_t size);

/* A stacked Elman network, from (input; h_0, lengths) to (output, h_n). */
TN_API TN_BLOCKS tn_module *tn_nn_rnn(tn_context *cx, int64_t input_size, int64_t hidden_size,
                                      TN_NULLABLE const tn_nn_rnn_options *options);

/* The options of tn_nn_gru. */
typedef struct tn_nn_gru_options {
  uint64_t size;
  int64_t num_layers; /* 1; at most 4096 */
  double dropout;     /* 0; on the output of each layer but the last */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag bias;          /* true */
  tn_flag batch_first;   /* false */
  tn_flag bidirectional; /* false */
} tn_nn_gru_options;

/* Fills in the defaults. */
TN_API void tn_nn_gru_options_init(TN_OUT tn_nn_gru_options *options, uint64_t size);

/* A stacked GRU, from (input; h_0, lengths) to (output, h_n). */
TN_API TN_BLOCKS tn_module *tn_nn_gru(tn_context *cx, int64_t input_size, int64_t hidden_size,
                                      TN_NULLABLE const tn_nn_gru_options *options);

/* Runs an RNN or a GRU. */
TN_API TN_BLOCKS void tn_nn_rnn_forward(tn_context *cx, tn_module *module, tn_tensor *input,
                                        TN_NULLABLE tn_tensor *h_0, TN_NULLABLE tn_tensor *lengths,
                                        TN_NULLABLE TN_OUT tn_tensor **output,
                                        TN_NULLABLE TN_OUT tn_tensor **h_n);

/* The options of tn_nn_lstm. */
typedef struct tn_nn_lstm_options {
  uint64_t size;
  int64_t num_layers; /* 1; at most 4096 */
  double dropout;     /* 0; on the output of each layer but the last */
  int64_t proj_size;  /* 0; otherwise `weight_hr_l0` and so on bring h down to this width */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag bias;          /* true */
  tn_flag batch_first;   /* false */
  tn_flag bidirectional; /* false */
} tn_nn_lstm_options;

/* Fills in the defaults. */
TN_API void tn_nn_lstm_options_init(TN_OUT tn_nn_lstm_options *options, uint64_t size);

/* A stacked LSTM, from (input; h_0, c_0, lengths) to (output, h_n, c_n). */
TN_API TN_BLOCKS tn_module *tn_nn_lstm(tn_context *cx, int64_t input_size, int64_t hidden_size,
                                       TN_NULLABLE const tn_nn_lstm_options *options);

/* Runs an LSTM. */
TN_API TN_BLOCKS void tn_nn_lstm_forward(tn_context *cx, tn_module *module, tn_tensor *input,
                                         TN_NULLABLE tn_tensor *h_0, TN_NULLABLE tn_tensor *c_0,
                                         TN_NULLABLE tn_tensor *lengths,
                                         TN_NULLABLE TN_OUT tn_tensor **output,
                                         TN_NULLABLE TN_OUT tn_tensor **h_n,
                                         TN_NULLABLE TN_OUT tn_tensor **c_n);

/* The options of tn_nn_rnn_cell. */
typedef struct tn_nn_rnn_cell_options {
  uint64_t size;
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag bias;                 /* true */
  tn_nonlinearity nonlinearity; /* tanh; or relu */
  int32_t unused;
} tn_nn_rnn_cell_options;

/* Fills in the defaults. */
TN_API void tn_nn_rnn_cell_options_init(TN_OUT tn_nn_rnn_cell_options *options, uint64_t size);

/* One step of an RNN, from (input; h) to the next h. Each is [batch, width] or [width]. Its
 * parameters are `weight_ih`, `weight_hh`, `bias_ih` and `bias_hh`. */
TN_API TN_BLOCKS tn_module *tn_nn_rnn_cell(tn_context *cx, int64_t input_size, int64_t hidden_size,
                                           TN_NULLABLE const tn_nn_rnn_cell_options *options);

/* The options of tn_nn_gru_cell and tn_nn_lstm_cell. */
typedef struct tn_nn_gated_cell_options {
  uint64_t size;
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag bias; /* true */
} tn_nn_gated_cell_options;

/* Fills in the defaults. */
TN_API void tn_nn_gated_cell_options_init(TN_OUT tn_nn_gated_cell_options *options, uint64_t size);

/* As tn_nn_rnn_cell, for a GRU. */
TN_API TN_BLOCKS tn_module *tn_nn_gru_cell(tn_context *cx, int64_t input_size, int64_t hidden_size,
                                           TN_NULLABLE const tn_nn_gated_cell_options *options);

/* Runs an RNNCell or a GRUCell. */
TN_API TN_BLOCKS tn_tensor *tn_nn_rnn_cell_forward(tn_context *cx, tn_module *module,
                                                   tn_tensor *input, TN_NULLABLE tn_tensor *h);

/* As tn_nn_rnn_cell, for an LSTM: from (input; h, c) to the next (h, c). */
TN_API TN_BLOCKS tn_module *tn_nn_lstm_cell(tn_context *cx, int64_t input_size, int64_t hidden_size,
                                            TN_NULLABLE const tn_nn_gated_cell_options *options);

/* Runs an LSTMCell. */
TN_API TN_BLOCKS void tn_nn_lstm_cell_forward(tn_context *cx, tn_module *module, tn_tensor *input,
                                              TN_NULLABLE tn_tensor *h, TN_NULLABLE tn_tensor *c,
                                              TN_NULLABLE TN_OUT tn_tensor **next_h,
                                              TN_NULLABLE TN_OUT tn_tensor **next_c);

#endif
