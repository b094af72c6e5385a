/* Activation functions as modules. By PyTorch's default, none is in place. */
#ifndef TENON_LAYERS_ACTIVATION_H
#define TENON_LAYERS_ACTIVATION_H

#include <tenon/module.h>
#include <tenon/op_modes.h>

/* tn_relu as a module. */
TN_API tn_module *tn_nn_relu(tn_context *cx, bool inplace);

/* tn_relu6 as a module. */
TN_API tn_module *tn_nn_relu6(tn_context *cx, bool inplace);

/* tn_leaky_relu as a module. PyTorch's default is a slope of 0.01. */
TN_API tn_module *tn_nn_leaky_relu(tn_context *cx, double negative_slope, bool inplace);

/* tn_rrelu as a module. PyTorch's default is slopes from 1/8 to 1/3. */
TN_API tn_module *tn_nn_rrelu(tn_context *cx, double lower, double upper, bool inplace);

/* tn_threshold as a module. */
TN_API tn_module *tn_nn_threshold(tn_context *cx, double threshold, double value, bool inplace);

/* tn_hardtanh as a module. PyTorch's default is from -1 to 1. */
TN_API tn_module *tn_nn_hardtanh(tn_context *cx, double min_val, double max_val, bool inplace);

/* tn_hardsigmoid as a module. */
TN_API tn_module *tn_nn_hardsigmoid(tn_context *cx, bool inplace);

/* tn_hardswish as a module. */
TN_API tn_module *tn_nn_hardswish(tn_context *cx, bool inplace);

/* tn_hardshrink as a module. PyTorch's default is 0.5. */
TN_API tn_module *tn_nn_hardshrink(tn_context *cx, double lambd);

/* tn_softshrink as a module. PyTorch's default is 0.5. */
TN_API tn_module *tn_nn_softshrink(tn_context *cx, double lambd);

/* tn_elu as a module. PyTorch's default is an alpha of 1. */
TN_API tn_module *tn_nn_elu(tn_context *cx, double alpha, bool inplace);

/* tn_celu as a module. PyTorch's default is an alpha of 1. */
TN_API tn_module *tn_nn_celu(tn_context *cx, double alpha, bool inplace);

/* tn_selu as a module. */
TN_API tn_module *tn_nn_selu(tn_context *cx, bool inplace);

/* tn_gelu as a module. PyTorch's default is TN_APPROXIMATION_NONE. */
TN_API tn_module *tn_nn_gelu(tn_context *cx, tn_approximation approximate);

/* tn_silu as a module. */
TN_API tn_module *tn_nn_silu(tn_context *cx, bool inplace);

/* tn_mish as a module. */
TN_API tn_module *tn_nn_mish(tn_context *cx, bool inplace);

/* tn_sigmoid as a module. */
TN_API tn_module *tn_nn_sigmoid(tn_context *cx);

/* tn_logsigmoid as a module. */
TN_API tn_module *tn_nn_log_sigmoid(tn_context *cx);

/* tn_tanh as a module. */
TN_API tn_module *tn_nn_tanh(tn_context *cx);

/* tn_tanhshrink as a module. */
TN_API tn_module *tn_nn_tanhshrink(tn_context *cx);

/* tn_softsign as a module. */
TN_API tn_module *tn_nn_softsign(tn_context *cx);

/* tn_softplus as a module. PyTorch's default is a beta of 1 and a threshold of 20. */
TN_API tn_module *tn_nn_softplus(tn_context *cx, double beta, double threshold);

/* tn_glu as a module. PyTorch's default is -1. */
TN_API tn_module *tn_nn_glu(tn_context *cx, int64_t dim);

/* tn_softmax as a module. */
TN_API tn_module *tn_nn_softmax(tn_context *cx, int64_t dim);

/* tn_log_softmax as a module. */
TN_API tn_module *tn_nn_log_softmax(tn_context *cx, int64_t dim);

/* tn_softmin as a module. */
TN_API tn_module *tn_nn_softmin(tn_context *cx, int64_t dim);

/* Softmax over the channels of [N, C, H, W], or of one example. */
TN_API tn_module *tn_nn_softmax2d(tn_context *cx);

/* The options of tn_nn_prelu. */
typedef struct tn_nn_prelu_options {
  uint64_t size;
  int64_t num_parameters; /* 1; otherwise the number of channels */
  double init;            /* 0.25 */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  int32_t unused;
} tn_nn_prelu_options;

/* Fills in the defaults. */
TN_API void tn_nn_prelu_options_init(TN_OUT tn_nn_prelu_options *options, uint64_t size);

/* A leaky ReLU whose slopes are the parameter `weight`. */
TN_API TN_BLOCKS tn_module *tn_nn_prelu(tn_context *cx,
                                        TN_NULLABLE const tn_nn_prelu_options *options);

#endif
