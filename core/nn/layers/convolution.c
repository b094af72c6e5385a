#include "nn/layers/layer.h"

struct convolution {
  dim_array stride, padding, dilation;
  int64_t groups;
};

static tn_tensor *conv2d_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct convolution *layer = settings_of(self);
  return tn_conv2d(cx, input, member(self, "weight"), member(self, "bias"), ITEMS(layer->stride),
                   ITEMS(layer->padding), ITEMS(layer->dilation), layer->groups);
}

static const struct module_type conv2d_type = {"Conv2d", conv2d_forward};

static const tn_nn_conv_options conv_defaults = {
    .stride_count = 1, .padding_count = 1, .dilation_count = 1, .groups = 1, .bias = true};

void tn_nn_conv_options_init(tn_nn_conv_options *options, uint64_t size) {
  init_options(options, size, &conv_defaults, sizeof conv_defaults);
}

static bool require_groups_divide(tn_context *cx, int64_t groups, int64_t channels,
                                  const char *name) {
  if (!require_at_least(cx, groups, 1, "groups") || !require_at_least(cx, channels, 0, name)) {
    return false;
  }
  return channels % groups == 0 ||
         refuse(cx, TN_ERROR_ARGUMENT, "%s (%" PRId64 ") must be divisible by groups (%" PRId64 ")",
                name, channels, groups);
}

static tn_module *convolution_new(tn_context *cx, const struct module_type *type, int64_t rank,
                                  int64_t in_channels, int64_t out_channels, int_list kernel_size,
                                  const tn_nn_conv_options *options) {
  tn_nn_conv_options chosen = conv_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  if (!require_groups_divide(cx, chosen.groups, in_channels, "in_channels") ||
      !require_groups_divide(cx, chosen.groups, out_channels, "out_channels")) {
    return NULL;
  }
  dim_array shape = spatial_extents(cx, kernel_size, rank, 1, "kernel_size");
  insert_dim(cx, &shape, 0, in_channels / chosen.groups);
  insert_dim(cx, &shape, 0, out_channels);
  struct convolution settings = {
      spatial_extents(cx, LIST_OPTION(chosen, stride, INTS(1)), rank, 1, "stride"),
      spatial_extents(cx, LIST_OPTION(chosen, padding, INTS(0)), rank, 0, "padding"),
      spatial_extents(cx, LIST_OPTION(chosen, dilation, INTS(1)), rank, 1, "dilation"),
      chosen.groups,
  };
  tn_module *layer = module_new(cx, type, &settings, sizeof settings);
  add_weight_and_bias(cx, layer, LIST(shape), chosen.bias, PLACEMENT(chosen));
  return layer;
}

tn_module *tn_nn_conv2d(tn_context *cx, int64_t in_channels, int64_t out_channels,
                        const int64_t *kernel_size, int64_t kernel_size_count,
                        const tn_nn_conv_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_conv2d")) return NULL;
  int_list kernel = {kernel_size, kernel_size_count};
  return call_end(cx, &frame,
                  convolution_new(cx, &conv2d_type, 2, in_channels, out_channels, kernel, options));
}
