#include <tenon/autograd.h>
#include <tenon/init.h>

#include "ops/op.h"

void tn_nn_init_constant_(tn_context *cx, tn_tensor *tensor, double val) {
  tn_tensor value = CONSTANT_F64(val);
  bool grad_enabled = tn_set_grad_enabled(cx, false);
  tn_fill_(cx, tensor, &value);
  tn_set_grad_enabled(cx, grad_enabled);
}

void tn_nn_init_uniform_(tn_context *cx, tn_tensor *tensor, double a, double b,
                         tn_generator *generator) {
  bool grad_enabled = tn_set_grad_enabled(cx, false);
  tn_uniform_(cx, tensor, a, b, generator);
  tn_set_grad_enabled(cx, grad_enabled);
}

void tn_nn_init_normal_(tn_context *cx, tn_tensor *tensor, double mean, double std,
                        tn_generator *generator) {
  bool grad_enabled = tn_set_grad_enabled(cx, false);
  tn_normal_(cx, tensor, mean, std, generator);
  tn_set_grad_enabled(cx, grad_enabled);
}

static double gain_of(tn_nonlinearity nonlinearity, double negative_slope) {
  switch (nonlinearity) {
    case TN_NONLINEARITY_LEAKY_RELU: return sqrt(2 / (1 + negative_slope * negative_slope));
    case TN_NONLINEARITY_RELU: return sqrt(2);
    case TN_NONLINEARITY_TANH: return 5.0 / 3;
    case TN_NONLINEARITY_SELU: return 3.0 / 4;
    default: return 1;
  }
}

/* How many inputs feed one output, or how many outputs one input feeds. */
static int64_t fan_of(const tn_tensor *weight, tn_fan_mode mode) {
  int64_t window = product(sublist(shape_of(weight), 2, weight->ndim));
  return weight->shape[mode == TN_FAN_IN ? 1 : 0] * window;
}

void tn_nn_init_kaiming_uniform_(tn_context *cx, tn_tensor *tensor, double a, tn_fan_mode mode,
                                 tn_nonlinearity nonlinearity, tn_generator *generator) {
  call_frame frame;
  if (!call_begin(cx, &frame, "nn_init_kaiming_uniform_")) return;
  require_constant(cx, mode, TN_FAN_IN, TN_FAN_OUT, "mode");
  require_constant(cx, nonlinearity, 0, TN_NONLINEARITY_SELU, "nonlinearity");
  if (read_tensor(cx, tensor, "tensor") && require_ndim(cx, tensor, "tensor", 2, TN_MAX_DIMS) &&
      tensor->numel > 0) {
    double bound = gain_of(nonlinearity, a) * sqrt(3.0 / fan_of(tensor, mode));
    tn_nn_init_uniform_(cx, tensor, -bound, bound, generator);
  }
  call_end(cx, &frame, NULL);
}
