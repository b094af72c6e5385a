#include "nn/layers/layer.h"

/* A scale that starts as ones and a shift that starts as zeros; None where not wanted. */
static void add_affine(tn_context *cx, tn_module *layer, int_list shape, bool has_weight,
                       bool has_bias, struct placement placement) {
  tn_tensor *weight = NULL, *bias = NULL;
  if (has_weight) weight = tn_ones(cx, ITEMS(shape), placement.dtype, placement.device);
  if (has_weight && has_bias) bias = tn_zeros(cx, ITEMS(shape), placement.dtype, placement.device);
  tn_module_register_parameter(cx, layer, "weight", weight, true);
  tn_module_register_parameter(cx, layer, "bias", bias, true);
}

struct batch_norm {
  int64_t ndim;
  double eps, momentum;
  bool cumulative; /* in place of a momentum, every batch so far counts equally */
};

static tn_tensor *batch_norm_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct batch_norm *layer = settings_of(self);
  if (input->ndim != layer->ndim) {
    return fail(cx, TN_ERROR_SHAPE, "%s takes an input of %" PRId64 " dimensions, not shape %s",
                self->type_name, layer->ndim, SHAPE_TEXT(input));
  }
  tn_tensor *mean = member(self, "running_mean"), *variance = member(self, "running_var");
  tn_tensor *batches = self->training ? member(self, "num_batches_tracked") : NULL;
  double momentum = layer->momentum;
  if (batches && layer->cumulative) momentum = 1 / (tn_item_f64(cx, batches) + 1);
  tn_tensor *output =
      tn_batch_norm(cx, input, mean, variance, member(self, "weight"), member(self, "bias"),
                    self->training || (!mean && !variance), momentum, layer->eps);
  if (batches) tn_add_(cx, batches, whole(cx, 1), NULL);
  return output;
}

/* Weights that were saved by an old PyTorch have no count of batches. */
static const struct module_type batch_norm2d_type = {"BatchNorm2d", batch_norm_forward,
                                                     .optional_key = "num_batches_tracked"};

static const double default_momentum = 0.1;
static const tn_nn_batch_norm_options batch_norm_defaults = {.eps = 1e-5,
                                                             .momentum = &default_momentum,
                                                             .affine = true,
                                                             .track_running_stats = true,
                                                             .bias = true};

void tn_nn_batch_norm_options_init(tn_nn_batch_norm_options *options, uint64_t size) {
  init_options(options, size, &batch_norm_defaults, sizeof batch_norm_defaults);
}

static tn_module *batch_norm_new(tn_context *cx, const struct module_type *type, int64_t ndim,
                                 int64_t features, const tn_nn_batch_norm_options *options) {
  tn_nn_batch_norm_options chosen = batch_norm_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  require_at_least(cx, features, 0, "num_features");
  require_between(cx, chosen.eps, 0, INFINITY, "eps");
  struct batch_norm settings = {ndim, chosen.eps, chosen.momentum ? *chosen.momentum : 0,
                                .cumulative = !chosen.momentum};
  tn_module *layer = module_new(cx, type, &settings, sizeof settings);
  add_affine(cx, layer, INTS(features), chosen.affine, chosen.bias, PLACEMENT(chosen));

  tn_tensor *mean = NULL, *variance = NULL, *batches = NULL;
  if (chosen.track_running_stats) {
    mean = tn_zeros(cx, TN_INTS(features), chosen.dtype, chosen.device);
    variance = tn_ones(cx, TN_INTS(features), chosen.dtype, chosen.device);
    batches = tn_zeros(cx, TN_EMPTY, TN_INT64, chosen.device);
  }
  tn_module_register_buffer(cx, layer, "running_mean", mean, true);
  tn_module_register_buffer(cx, layer, "running_var", variance, true);
  tn_module_register_buffer(cx, layer, "num_batches_tracked", batches, true);
  return layer;
}

tn_module *tn_nn_batch_norm2d(tn_context *cx, int64_t num_features,
                              const tn_nn_batch_norm_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_batch_norm2d")) return NULL;
  return call_end(cx, &frame, batch_norm_new(cx, &batch_norm2d_type, 4, num_features, options));
}

struct layer_norm {
  dim_array shape;
  double eps;
};

static tn_tensor *layer_norm_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct layer_norm *layer = settings_of(self);
  return tn_layer_norm(cx, input, ITEMS(layer->shape), member(self, "weight"), member(self, "bias"),
                       layer->eps);
}

static const struct module_type layer_norm_type = {"LayerNorm", layer_norm_forward};

static const tn_nn_layer_norm_options layer_norm_defaults = {
    .eps = 1e-5, .elementwise_affine = true, .bias = true};

void tn_nn_layer_norm_options_init(tn_nn_layer_norm_options *options, uint64_t size) {
  init_options(options, size, &layer_norm_defaults, sizeof layer_norm_defaults);
}

tn_module *tn_nn_layer_norm(tn_context *cx, const int64_t *normalized_shape,
                            int64_t normalized_shape_count,
                            const tn_nn_layer_norm_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_layer_norm")) return NULL;
  tn_nn_layer_norm_options chosen = layer_norm_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  require_between(cx, chosen.eps, 0, INFINITY, "eps");
  int_list shape = {normalized_shape, normalized_shape_count};
  if (!require_list(cx, ITEMS(shape), "normalized_shape") || !require_valid_shape(cx, shape)) {
    return call_end(cx, &frame, NULL);
  }
  struct layer_norm settings = {copy_dims(cx, shape), chosen.eps};
  tn_module *layer = module_new(cx, &layer_norm_type, &settings, sizeof settings);
  add_affine(cx, layer, shape, chosen.elementwise_affine, chosen.bias, PLACEMENT(chosen));
  return call_end(cx, &frame, layer);
}
