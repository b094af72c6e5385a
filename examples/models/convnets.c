/* Two image classifiers. Both are laid out channels-last, in which convolutions are fastest. */
#include "models/models.h"

/* Appends a convolution that only its stride shrinks, and a batch norm, which supplies the bias. */
static void append_conv_norm(tn_context *cx, tn_module *layers, int64_t in, int64_t out,
                             int64_t size, int64_t stride) {
  int64_t padding = size / 2;
  tn_nn_conv_options options;
  tn_nn_conv_options_init(&options, sizeof options);
  options.stride = &stride;
  options.padding = &padding;
  options.bias = false;
  tn_nn_sequential_append(cx, layers, tn_nn_conv2d(cx, in, out, TN_INTS(size), &options));
  tn_nn_sequential_append(cx, layers, tn_nn_batch_norm2d(cx, out, NULL));
}

tn_module *cnn_new(tn_context *cx, struct cnn_sizes sizes) {
  tn_scope_open(cx);
  tn_module *model = tn_nn_sequential(cx, TN_EMPTY);
  int64_t channels = 1, side = sizes.side;
  for (int64_t stage = 1; stage <= 2; stage++) {
    append_conv_norm(cx, model, channels, stage * sizes.channels, 3, 1);
    tn_nn_sequential_append(cx, model, tn_nn_relu(cx, false));
    tn_nn_sequential_append(cx, model, tn_nn_max_pool2d(cx, TN_INTS(2), NULL));
    channels = stage * sizes.channels;
    side /= 2;
  }
  tn_nn_sequential_append(cx, model, tn_nn_flatten(cx, 1, -1));
  tn_nn_sequential_append(cx, model, tn_nn_linear(cx, channels * side * side, sizes.hidden, NULL));
  tn_nn_sequential_append(cx, model, tn_nn_relu(cx, false));
  tn_nn_sequential_append(cx, model, tn_nn_linear(cx, sizes.hidden, sizes.classes, NULL));
  tn_module_to(cx, model, NULL, TN_DTYPE_DEFAULT, TN_CHANNELS_LAST);
  return tn_scope_close_keep(cx, model);
}

static tn_tensor *residual_forward(tn_context *cx, tn_module *self, tn_tensor *x, void *user) {
  (void)user;
  tn_scope_open(cx);
  tn_tensor *body = call_child(cx, self, "body", x);
  tn_tensor *skip = call_child(cx, self, "skip", x);
  return tn_scope_close_keep(cx, tn_relu(cx, tn_add(cx, body, skip, NULL)));
}

static tn_module *residual_new(tn_context *cx, int64_t in, int64_t out, int64_t stride) {
  tn_module *body = tn_nn_sequential(cx, TN_EMPTY);
  append_conv_norm(cx, body, in, out, 3, stride);
  tn_nn_sequential_append(cx, body, tn_nn_relu(cx, false));
  append_conv_norm(cx, body, out, out, 3, 1);

  tn_module *skip = tn_nn_sequential(cx, TN_EMPTY); /* while it is empty, the identity */
  if (stride > 1) append_conv_norm(cx, skip, in, out, 1, stride);

  tn_module *residual = tn_module_new1(cx, "Residual", residual_forward, NULL, NULL);
  tn_module_add_module(cx, residual, "body", body);
  tn_module_add_module(cx, residual, "skip", skip);
  return residual;
}

tn_module *resnet18_new(tn_context *cx, int64_t channels, int64_t classes) {
  tn_scope_open(cx);
  tn_module *model = tn_nn_sequential(cx, TN_EMPTY);
  append_conv_norm(cx, model, 3, channels, 3, 1);
  tn_nn_sequential_append(cx, model, tn_nn_relu(cx, false));
  for (int stage = 0; stage < 4; stage++) {
    int64_t stride = stage == 0 ? 1 : 2; /* half the side, and twice the channels */
    tn_nn_sequential_append(cx, model, residual_new(cx, channels, stride * channels, stride));
    channels *= stride;
    tn_nn_sequential_append(cx, model, residual_new(cx, channels, channels, 1));
  }
  tn_nn_sequential_append(cx, model, tn_nn_adaptive_avg_pool2d(cx, TN_INTS(1)));
  tn_nn_sequential_append(cx, model, tn_nn_flatten(cx, 1, -1));
  tn_nn_sequential_append(cx, model, tn_nn_linear(cx, channels, classes, NULL));
  tn_module_to(cx, model, NULL, TN_DTYPE_DEFAULT, TN_CHANNELS_LAST);
  return tn_scope_close_keep(cx, model);
}
