#include "nn/layers/layer.h"

struct max_pool {
  dim_array kernel_size, stride, padding, dilation;
  bool ceil_mode;
};

static tn_tensor *max_pool2d_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct max_pool *layer = settings_of(self);
  return tn_max_pool2d(cx, input, ITEMS(layer->kernel_size), ITEMS(layer->stride),
                       ITEMS(layer->padding), ITEMS(layer->dilation), layer->ceil_mode);
}

static tn_list *max_pool2d_indices_forward(tn_context *cx, tn_module *self, tensor_list inputs) {
  const struct max_pool *layer = settings_of(self);
  tn_tensor *output, *indices;
  tn_max_pool2d_with_indices(cx, only_input(cx, self, inputs), ITEMS(layer->kernel_size),
                             ITEMS(layer->stride), ITEMS(layer->padding), ITEMS(layer->dilation),
                             layer->ceil_mode, &output, &indices);
  return tn_list_of_tensors(cx, TN_TENSORS(output, indices));
}

/* Without indices, and with them. */
static const struct module_type max_pool2d_types[] = {
    {"MaxPool2d", max_pool2d_forward},
    {"MaxPool2d", .forward = max_pool2d_indices_forward},
};

static const tn_nn_max_pool_options max_pool_defaults = {
    .stride_count = 1, .padding_count = 1, .dilation_count = 1};

void tn_nn_max_pool_options_init(tn_nn_max_pool_options *options, uint64_t size) {
  init_options(options, size, &max_pool_defaults, sizeof max_pool_defaults);
}

static tn_module *max_pool_new(tn_context *cx, const struct module_type types[2], int64_t rank,
                               int_list kernel_size, const tn_nn_max_pool_options *options) {
  tn_nn_max_pool_options chosen = max_pool_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  dim_array window = spatial_extents(cx, kernel_size, rank, 1, "kernel_size");
  struct max_pool settings = {
      window,
      spatial_extents(cx, LIST_OPTION(chosen, stride, kernel_size), rank, 1, "stride"),
      spatial_extents(cx, LIST_OPTION(chosen, padding, INTS(0)), rank, 0, "padding"),
      spatial_extents(cx, LIST_OPTION(chosen, dilation, INTS(1)), rank, 1, "dilation"),
      chosen.ceil_mode,
  };
  return module_new(cx, &types[chosen.return_indices != 0], &settings, sizeof settings);
}

tn_module *tn_nn_max_pool2d(tn_context *cx, const int64_t *kernel_size, int64_t kernel_size_count,
                            const tn_nn_max_pool_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_max_pool2d")) return NULL;
  int_list kernel = {kernel_size, kernel_size_count};
  return call_end(cx, &frame, max_pool_new(cx, max_pool2d_types, 2, kernel, options));
}

static tn_tensor *adaptive_avg_pool2d_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const dim_array *output_size = settings_of(self);
  return tn_adaptive_avg_pool2d(cx, input, ITEMS(*output_size));
}

static const struct module_type adaptive_avg_pool2d_type = {"AdaptiveAvgPool2d",
                                                            adaptive_avg_pool2d_forward};

tn_module *tn_nn_adaptive_avg_pool2d(tn_context *cx, const int64_t *output_size,
                                     int64_t output_size_count) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_adaptive_avg_pool2d")) return NULL;
  int_list given = {output_size, output_size_count};
  dim_array settings = spatial_extents(cx, given, 2, 0, "output_size");
  return call_end(cx, &frame,
                  module_new(cx, &adaptive_avg_pool2d_type, &settings, sizeof settings));
}
