/* Initialisers. Each fills a tensor in place, unrecorded, so it may be a parameter. */
#ifndef TENON_INIT_H
#define TENON_INIT_H

#include <tenon/random.h>
#include <tenon/tensor.h>

/* Which pass an initialiser preserves the variance of: forward (in) or backward (out). */
typedef int32_t tn_fan_mode;
enum {
  TN_FAN_IN = 0,
  TN_FAN_OUT = 1,
};

/* The function that follows a layer. A convolution counts as linear. */
typedef int32_t tn_nonlinearity;
enum {
  TN_NONLINEARITY_LEAKY_RELU = 0,
  TN_NONLINEARITY_RELU = 1,
  TN_NONLINEARITY_LINEAR = 2,
  TN_NONLINEARITY_SIGMOID = 3,
  TN_NONLINEARITY_TANH = 4,
  TN_NONLINEARITY_SELU = 5,
};

/* Sets every element to `val`. */
TN_API TN_BLOCKS void tn_nn_init_constant_(tn_context *cx, tn_tensor *tensor, double val);

/* Draws uniformly from [a, b). */
TN_API TN_BLOCKS void tn_nn_init_uniform_(tn_context *cx, tn_tensor *tensor, double a, double b,
                                          TN_NULLABLE tn_generator *generator);

/* Draws from a normal distribution. */
TN_API TN_BLOCKS void tn_nn_init_normal_(tn_context *cx, tn_tensor *tensor, double mean, double std,
                                         TN_NULLABLE tn_generator *generator);

/* Draws a weight [out, in, ...] uniformly within gain * sqrt(3 / fan). The gain is that of the
 * nonlinearity, and `a` is the negative slope of a leaky ReLU. */
TN_API TN_BLOCKS void tn_nn_init_kaiming_uniform_(tn_context *cx, tn_tensor *tensor, double a,
                                                  tn_fan_mode mode, tn_nonlinearity nonlinearity,
                                                  TN_NULLABLE tn_generator *generator);

#endif
