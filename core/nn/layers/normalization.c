#include "nn/layers/layer.h"

/* A scale that starts as ones and a shift that starts as zeros; None where not wanted. */
static void add_scale(tn_context *cx, tn_module *layer, int_list shape, bool wanted,
                      struct placement placement) {
  tn_tensor *weight = wanted ? tn_ones(cx, ITEMS(shape), placement.dtype, placement.device) : NULL;
  tn_module_register_parameter(cx, layer, "weight", weight, true);
}

static void add_shift(tn_context *cx, tn_module *layer, int_list shape, bool wanted,
                      struct placement placement) {
  tn_tensor *bias = wanted ? tn_zeros(cx, ITEMS(shape), placement.dtype, placement.device) : NULL;
  tn_module_register_parameter(cx, layer, "bias", bias, true);
}

/* Batch and instance norms. */

struct channel_norm {
  int64_t rank, features;
  double eps, momentum;
  bool has_momentum, affine, track_running_stats;
};

static bool require_features(tn_context *cx, const tn_module *self, const tn_tensor *input,
                             int64_t dim, int64_t features) {
  return input->shape[dim] == features ||
         refuse(cx, TN_ERROR_SHAPE,
                "%s takes %" PRId64 " channels in dimension %" PRId64 ", not an input of shape %s",
                self->type_name, features, dim, SHAPE_TEXT(input));
}

static tn_tensor *batch_norm_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct channel_norm *layer = settings_of(self);
  if (!require_input_ndim(cx, self, input, layer->rank == 1 ? 2 : layer->rank + 2,
                          layer->rank + 2) ||
      ((layer->affine || layer->track_running_stats) &&
       !require_features(cx, self, input, 1, layer->features))) {
    return NULL;
  }
  tn_tensor *mean = member(self, "running_mean"), *variance = member(self, "running_var");
  tn_tensor *batches = self->training ? member(self, "num_batches_tracked") : NULL;
  double momentum = layer->momentum;
  if (batches && !layer->has_momentum) momentum = 1 / (tn_item_f64(cx, batches) + 1);
  tn_tensor *output =
      tn_batch_norm(cx, input, mean, variance, member(self, "weight"), member(self, "bias"),
                    self->training || (!mean && !variance), momentum, layer->eps);
  if (batches) tn_add_(cx, batches, whole(cx, 1), NULL);
  return output;
}

static tn_tensor *instance_norm_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct channel_norm *layer = settings_of(self);
  if (!require_input_ndim(cx, self, input, layer->rank + 1, layer->rank + 2)) return NULL;
  bool batched = input->ndim == layer->rank + 2;
  if (layer->affine || layer->track_running_stats) {
    require_features(cx, self, input, batched, layer->features);
  } else if (input->shape[batched] != layer->features) {
    warn("%s: num_features is %" PRId64 ", which does not match an input of shape %s",
         self->type_name, layer->features, SHAPE_TEXT(input));
  }
  tn_tensor *output = tn_instance_norm(
      cx, batched ? input : tn_unsqueeze(cx, input, 0), member(self, "running_mean"),
      member(self, "running_var"), member(self, "weight"), member(self, "bias"),
      self->training || !layer->track_running_stats, layer->momentum, layer->eps);
  return batched ? output : tn_squeeze(cx, output, TN_INTS(0));
}

static void channel_norm_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct channel_norm *layer = settings_of(self);
  text_add(cx, out, "%" PRId64 ", eps=%s, momentum=%s, affine=%s, bias=%s, track_running_stats=%s",
           layer->features, PYTHON_FLOAT(layer->eps),
           layer->has_momentum ? PYTHON_FLOAT(layer->momentum) : "None", python_bool(layer->affine),
           python_bool(member(self, "bias")), python_bool(layer->track_running_stats));
}

/* Weights that were saved by an old PyTorch have no count of batches. */
#define CHANNEL_NORM(name, forward) \
  {name, forward, .optional_key = "num_batches_tracked", .extra_repr = channel_norm_repr}

static const struct module_type batch_norm_types[] = {
    [1] = CHANNEL_NORM("BatchNorm1d", batch_norm_forward),
    [2] = CHANNEL_NORM("BatchNorm2d", batch_norm_forward),
    [3] = CHANNEL_NORM("BatchNorm3d", batch_norm_forward),
};

static const struct module_type instance_norm_types[] = {
    [1] = CHANNEL_NORM("InstanceNorm1d", instance_norm_forward),
    [2] = CHANNEL_NORM("InstanceNorm2d", instance_norm_forward),
    [3] = CHANNEL_NORM("InstanceNorm3d", instance_norm_forward),
};

static tn_module *channel_norm_new(tn_context *cx, const struct module_type *types,
                                   struct channel_norm settings, bool has_bias,
                                   struct placement placement) {
  require_at_least(cx, settings.features, 0, "num_features");
  require_between(cx, settings.eps, 0, INFINITY, "eps");
  require_between(cx, settings.momentum, -INFINITY, INFINITY, "momentum");
  tn_module *layer = module_new(cx, &types[settings.rank], &settings, sizeof settings);
  int_list shape = INTS(settings.features);
  add_scale(cx, layer, shape, settings.affine, placement);
  add_shift(cx, layer, shape, settings.affine && has_bias, placement);

  tn_tensor *mean = NULL, *variance = NULL, *batches = NULL;
  if (settings.track_running_stats) {
    mean = tn_zeros(cx, ITEMS(shape), placement.dtype, placement.device);
    variance = tn_ones(cx, ITEMS(shape), placement.dtype, placement.device);
    batches = tn_zeros(cx, TN_EMPTY, TN_INT64, placement.device);
  }
  tn_module_register_buffer(cx, layer, "running_mean", mean, true);
  tn_module_register_buffer(cx, layer, "running_var", variance, true);
  tn_module_register_buffer(cx, layer, "num_batches_tracked", batches, true);
  return layer;
}

static const double default_momentum = 0.1;
OPTIONS_DEFAULTS(batch_norm, .eps = 1e-5, .momentum = &default_momentum, .affine = true,
                 .track_running_stats = true, .bias = true);
OPTIONS_DEFAULTS(instance_norm, .eps = 1e-5, .momentum = &default_momentum, .bias = true);

#define CONSTRUCTOR(kind, rank)                                                                    \
  tn_module *tn_nn_##kind##rank##d(tn_context *cx, int64_t num_features,                           \
                                   const tn_nn_##kind##_options *options) {                        \
    call_frame frame;                                                                              \
    if (!op_begin(cx, &frame, "nn_" #kind #rank "d")) return NULL;                                 \
    tn_nn_##kind##_options chosen = kind##_defaults;                                               \
    read_options(cx, options, &chosen, sizeof chosen);                                             \
    struct channel_norm settings = {rank,                                                          \
                                    num_features,                                                  \
                                    chosen.eps,                                                    \
                                    .momentum = chosen.momentum ? *chosen.momentum : 0,            \
                                    .has_momentum = chosen.momentum != NULL,                       \
                                    .affine = chosen.affine,                                       \
                                    .track_running_stats = chosen.track_running_stats};            \
    return call_end(cx, &frame,                                                                    \
                    channel_norm_new(cx, kind##_types, settings, chosen.bias, PLACEMENT(chosen))); \
  }

CONSTRUCTOR(batch_norm, 1)
CONSTRUCTOR(batch_norm, 2)
CONSTRUCTOR(batch_norm, 3)
CONSTRUCTOR(instance_norm, 1)
CONSTRUCTOR(instance_norm, 2)
CONSTRUCTOR(instance_norm, 3)

/* Layer and RMS norms. */

struct trailing_norm {
  dim_array shape;
  double eps;
  bool has_eps, affine;
};

static tn_tensor *layer_norm_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct trailing_norm *layer = settings_of(self);
  return tn_layer_norm(cx, input, ITEMS(layer->shape), member(self, "weight"), member(self, "bias"),
                       layer->eps);
}

static tn_tensor *rms_norm_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct trailing_norm *layer = settings_of(self);
  return tn_rms_norm(cx, input, ITEMS(layer->shape), member(self, "weight"),
                     layer->has_eps ? &layer->eps : NULL);
}

static void trailing_norm_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct trailing_norm *layer = settings_of(self);
  text_add(cx, out, "%s, eps=%s, elementwise_affine=%s", PYTHON_TUPLE(LIST(layer->shape)),
           layer->has_eps ? PYTHON_FLOAT(layer->eps) : "None", python_bool(layer->affine));
}

static void layer_norm_repr(tn_context *cx, const tn_module *self, struct text *out) {
  trailing_norm_repr(cx, self, out);
  text_add(cx, out, ", bias=%s", python_bool(member(self, "bias")));
}

static const struct module_type layer_norm_type = {"LayerNorm", layer_norm_forward,
                                                   .extra_repr = layer_norm_repr};
static const struct module_type rms_norm_type = {"RMSNorm", rms_norm_forward,
                                                 .extra_repr = trailing_norm_repr};

static tn_module *trailing_norm_new(tn_context *cx, const struct module_type *type, int_list shape,
                                    const double *eps, bool affine, struct placement placement) {
  if (!require_list(cx, ITEMS(shape), "normalized_shape") ||
      !require_at_least(cx, shape.count, 1, "the length of normalized_shape") ||
      !require_valid_shape(cx, shape)) {
    return NULL;
  }
  struct trailing_norm settings = {copy_dims(cx, shape), eps ? *eps : 0, eps != NULL, affine};
  require_between(cx, settings.eps, 0, INFINITY, "eps");
  tn_module *layer = module_new(cx, type, &settings, sizeof settings);
  add_scale(cx, layer, shape, affine, placement);
  return layer;
}

OPTIONS_DEFAULTS(layer_norm, .eps = 1e-5, .elementwise_affine = true, .bias = true);

tn_module *tn_nn_layer_norm(tn_context *cx, const int64_t *normalized_shape,
                            int64_t normalized_shape_count,
                            const tn_nn_layer_norm_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_layer_norm")) return NULL;
  tn_nn_layer_norm_options chosen = layer_norm_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  int_list shape = {normalized_shape, normalized_shape_count};
  tn_module *layer = trailing_norm_new(cx, &layer_norm_type, shape, &chosen.eps,
                                       chosen.elementwise_affine, PLACEMENT(chosen));
  add_shift(cx, layer, shape, chosen.elementwise_affine && chosen.bias, PLACEMENT(chosen));
  return call_end(cx, &frame, layer);
}

OPTIONS_DEFAULTS(rms_norm, .elementwise_affine = true);

tn_module *tn_nn_rms_norm(tn_context *cx, const int64_t *normalized_shape,
                          int64_t normalized_shape_count, const tn_nn_rms_norm_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_rms_norm")) return NULL;
  tn_nn_rms_norm_options chosen = rms_norm_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  int_list shape = {normalized_shape, normalized_shape_count};
  return call_end(cx, &frame,
                  trailing_norm_new(cx, &rms_norm_type, shape, chosen.eps,
                                    chosen.elementwise_affine, PLACEMENT(chosen)));
}

/* Group norm. */

struct group_norm {
  int64_t groups, channels;
  double eps;
  bool affine;
};

static tn_tensor *group_norm_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct group_norm *layer = settings_of(self);
  if (require_input_ndim(cx, self, input, 2, TN_MAX_DIMS) && layer->affine) {
    require_features(cx, self, input, 1, layer->channels);
  }
  return tn_group_norm(cx, input, layer->groups, member(self, "weight"), member(self, "bias"),
                       layer->eps);
}

static void group_norm_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct group_norm *layer = settings_of(self);
  text_add(cx, out, "%" PRId64 ", %" PRId64 ", eps=%s, affine=%s, bias=%s", layer->groups,
           layer->channels, PYTHON_FLOAT(layer->eps), python_bool(layer->affine),
           python_bool(member(self, "bias")));
}

static const struct module_type group_norm_type = {"GroupNorm", group_norm_forward,
                                                   .extra_repr = group_norm_repr};

OPTIONS_DEFAULTS(group_norm, .eps = 1e-5, .affine = true, .bias = true);

tn_module *tn_nn_group_norm(tn_context *cx, int64_t num_groups, int64_t num_channels,
                            const tn_nn_group_norm_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_group_norm")) return NULL;
  tn_nn_group_norm_options chosen = group_norm_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  require_divisible(cx, num_channels, "num_channels", num_groups, "num_groups");
  require_between(cx, chosen.eps, 0, INFINITY, "eps");
  struct group_norm settings = {num_groups, num_channels, chosen.eps, chosen.affine};
  tn_module *layer = module_new(cx, &group_norm_type, &settings, sizeof settings);
  add_scale(cx, layer, INTS(num_channels), chosen.affine, PLACEMENT(chosen));
  add_shift(cx, layer, INTS(num_channels), chosen.affine && chosen.bias, PLACEMENT(chosen));
  return call_end(cx, &frame, layer);
}
