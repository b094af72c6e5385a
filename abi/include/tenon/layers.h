/* The built-in modules, with PyTorch's defaults, initialisation and state_dict keys.
 *
 *     tn_nn_conv_options options;
 *     tn_nn_conv_options_init(&options, sizeof options);
 *     options.bias = false;
 *     tn_module *conv = tn_nn_conv2d(cx, 3, 64, TN_INTS(3), &options);
 *
 * What PyTorch requires is an argument, and the rest is in an options struct, which is read only
 * during the call. `device` and `dtype` are those of the layer's tensors: by default the context's
 * device, and float32. A list of extents has one for each spatial dimension, or one for all. In a
 * struct, a list starts out as NULL, which stands for its default, with a count of 1. */
#ifndef TENON_LAYERS_H
#define TENON_LAYERS_H

#include <tenon/module_containers.h>
#include <tenon/op_modes.h>

/* The options of tn_nn_linear. */
typedef struct tn_nn_linear_options {
  uint64_t size;
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag bias; /* true */
} tn_nn_linear_options;

/* Fills in the defaults. */
TN_API void tn_nn_linear_options_init(TN_OUT tn_nn_linear_options *options, uint64_t size);

/* input @ weight^T + bias, with `weight` [out_features, in_features]. */
TN_API TN_BLOCKS tn_module *tn_nn_linear(tn_context *cx, int64_t in_features, int64_t out_features,
                                         TN_NULLABLE const tn_nn_linear_options *options);

/* The options of tn_nn_embedding. */
typedef struct tn_nn_embedding_options {
  uint64_t size;
  TN_NULLABLE const int64_t *padding_idx; /* None; a row that starts as zeros and is not trained */
  TN_NULLABLE const double *max_norm;     /* None; rows that are looked up shrink to this norm */
  double norm_type;                       /* 2 */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag scale_grad_by_freq; /* false */
} tn_nn_embedding_options;

/* Fills in the defaults. */
TN_API void tn_nn_embedding_options_init(TN_OUT tn_nn_embedding_options *options, uint64_t size);

/* Looks indices up in `weight` [num_embeddings, embedding_dim]. */
TN_API TN_BLOCKS tn_module *tn_nn_embedding(tn_context *cx, int64_t num_embeddings,
                                            int64_t embedding_dim,
                                            TN_NULLABLE const tn_nn_embedding_options *options);

/* The options of a convolution. */
typedef struct tn_nn_conv_options {
  uint64_t size;
  TN_NULLABLE const int64_t *stride; /* 1 */
  int64_t stride_count;
  TN_NULLABLE const int64_t *padding; /* 0 */
  int64_t padding_count;
  TN_NULLABLE const int64_t *dilation; /* 1 */
  int64_t dilation_count;
  int64_t groups; /* 1 */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag bias; /* true */
} tn_nn_conv_options;

/* Fills in the defaults. */
TN_API void tn_nn_conv_options_init(TN_OUT tn_nn_conv_options *options, uint64_t size);

/* A convolution of images, with `weight` [out_channels, in_channels / groups, *kernel_size] and
 * `bias`. */
TN_API TN_BLOCKS tn_module *tn_nn_conv2d(tn_context *cx, int64_t in_channels, int64_t out_channels,
                                         const int64_t *kernel_size, int64_t kernel_size_count,
                                         TN_NULLABLE const tn_nn_conv_options *options);

/* The options of a batch norm. */
typedef struct tn_nn_batch_norm_options {
  uint64_t size;
  double eps;                         /* 1e-5 */
  TN_NULLABLE const double *momentum; /* 0.1; with None, every batch so far counts equally */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag affine;              /* true */
  tn_flag track_running_stats; /* true */
  tn_flag bias;                /* true */
} tn_nn_batch_norm_options;

/* Fills in the defaults. */
TN_API void tn_nn_batch_norm_options_init(TN_OUT tn_nn_batch_norm_options *options, uint64_t size);

/* Normalises each channel of [N, C, H, W]: by the batch's statistics in training, and otherwise by
 * `running_mean` and `running_var`. It also has `weight`, `bias` and `num_batches_tracked`. */
TN_API TN_BLOCKS tn_module *tn_nn_batch_norm2d(tn_context *cx, int64_t num_features,
                                               TN_NULLABLE const tn_nn_batch_norm_options *options);

/* The options of tn_nn_layer_norm. */
typedef struct tn_nn_layer_norm_options {
  uint64_t size;
  double eps; /* 1e-5 */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag elementwise_affine; /* true */
  tn_flag bias;               /* true */
  int32_t unused;
} tn_nn_layer_norm_options;

/* Fills in the defaults. */
TN_API void tn_nn_layer_norm_options_init(TN_OUT tn_nn_layer_norm_options *options, uint64_t size);

/* Normalises over the last dimensions, which have this shape, as `weight` and `bias` do. */
TN_API TN_BLOCKS tn_module *tn_nn_layer_norm(tn_context *cx, const int64_t *normalized_shape,
                                             int64_t normalized_shape_count,
                                             TN_NULLABLE const tn_nn_layer_norm_options *options);

/* max(input, 0). PyTorch's default is not in place. */
TN_API tn_module *tn_nn_relu(tn_context *cx, bool inplace);

/* tn_gelu as a module. PyTorch's default is TN_APPROXIMATION_NONE. */
TN_API tn_module *tn_nn_gelu(tn_context *cx, tn_approximation approximate);

/* In training, zeroes each element with probability p and scales the rest by 1 / (1 - p). PyTorch's
 * defaults are 0.5 and not in place. */
TN_API tn_module *tn_nn_dropout(tn_context *cx, double p, bool inplace);

/* Reshapes a range of dimensions into one. PyTorch's defaults are 1 and -1. */
TN_API tn_module *tn_nn_flatten(tn_context *cx, int64_t start_dim, int64_t end_dim);

/* The options of a max pool. */
typedef struct tn_nn_max_pool_options {
  uint64_t size;
  TN_NULLABLE const int64_t *stride; /* kernel_size */
  int64_t stride_count;
  TN_NULLABLE const int64_t *padding; /* 0 */
  int64_t padding_count;
  TN_NULLABLE const int64_t *dilation; /* 1 */
  int64_t dilation_count;
  tn_flag return_indices; /* false; true adds a second output, the position of each value */
  tn_flag ceil_mode;      /* false */
} tn_nn_max_pool_options;

/* Fills in the defaults. */
TN_API void tn_nn_max_pool_options_init(TN_OUT tn_nn_max_pool_options *options, uint64_t size);

/* The largest value in each window of an image. */
TN_API tn_module *tn_nn_max_pool2d(tn_context *cx, const int64_t *kernel_size,
                                   int64_t kernel_size_count,
                                   TN_NULLABLE const tn_nn_max_pool_options *options);

/* Averages an image of any size down to `output_size`. */
TN_API tn_module *tn_nn_adaptive_avg_pool2d(tn_context *cx, const int64_t *output_size,
                                            int64_t output_size_count);

/* The options of tn_nn_lstm. */
typedef struct tn_nn_lstm_options {
  uint64_t size;
  int64_t num_layers; /* 1; at most 4096 */
  double dropout;     /* 0; on the output of each layer but the last */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag bias;          /* true */
  tn_flag batch_first;   /* false */
  tn_flag bidirectional; /* false */
} tn_nn_lstm_options;

/* Fills in the defaults. */
TN_API void tn_nn_lstm_options_init(TN_OUT tn_nn_lstm_options *options, uint64_t size);

/* A stacked LSTM, from (input) or (input, h_0, c_0) to (output, h_n, c_n). An input with two
 * dimensions is one sequence. Its parameters are `weight_ih_l0`, `weight_hh_l0`, `bias_ih_l0`,
 * `bias_hh_l0` and so on, with `_reverse` for the second direction. */
TN_API TN_BLOCKS tn_module *tn_nn_lstm(tn_context *cx, int64_t input_size, int64_t hidden_size,
                                       TN_NULLABLE const tn_nn_lstm_options *options);

#endif
