#include "nn/layers/layer.h"
#include "ops/windows.h"

struct flatten {
  int64_t start_dim, end_dim;
};

static tn_tensor *flatten_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct flatten *layer = settings_of(self);
  return tn_flatten(cx, input, layer->start_dim, layer->end_dim);
}

static void flatten_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct flatten *layer = settings_of(self);
  text_add(cx, out, "start_dim=%" PRId64 ", end_dim=%" PRId64, layer->start_dim, layer->end_dim);
}

static const struct module_type flatten_type = {"Flatten", flatten_forward,
                                                .extra_repr = flatten_repr};

tn_module *tn_nn_flatten(tn_context *cx, int64_t start_dim, int64_t end_dim) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_flatten")) return NULL;
  struct flatten settings = {start_dim, end_dim};
  return call_end(cx, &frame, module_new(cx, &flatten_type, &settings, sizeof settings));
}

struct unflatten {
  int64_t dim;
  dim_array size;
};

static tn_tensor *unflatten_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct unflatten *layer = settings_of(self);
  return tn_unflatten(cx, input, layer->dim, ITEMS(layer->size));
}

static void unflatten_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct unflatten *layer = settings_of(self);
  text_add(cx, out, "dim=%" PRId64 ", unflattened_size=%s", layer->dim,
           PYTHON_TUPLE(LIST(layer->size)));
}

static const struct module_type unflatten_type = {"Unflatten", unflatten_forward,
                                                  .extra_repr = unflatten_repr};

tn_module *tn_nn_unflatten(tn_context *cx, int64_t dim, const int64_t *unflattened_size,
                           int64_t unflattened_size_count) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_unflatten")) return NULL;
  int_list size = {unflattened_size, unflattened_size_count};
  struct unflatten settings = {dim};
  if (require_list(cx, ITEMS(size), "unflattened_size") &&
      require_at_least(cx, size.count, 1, "the length of unflattened_size")) {
    settings.size = copy_dims(cx, size);
  }
  for (int64_t d = 0; d < settings.size.count; d++) {
    require_at_least(cx, settings.size.at[d], -1, "each item of unflattened_size");
  }
  return call_end(cx, &frame, module_new(cx, &unflatten_type, &settings, sizeof settings));
}

struct upsample {
  dim_array size; /* a count of -1 is None, here and for the factors */
  double factors[MOST_SPATIAL_DIMS];
  int64_t factors_count;
  tn_interpolation mode;
  bool align_corners, recompute_scale_factor;
};

static const struct {
  const char *word;
  bool has_corners;
} modes[] = {
    [TN_INTERPOLATION_NEAREST] = {"nearest"},
    [TN_INTERPOLATION_NEAREST_EXACT] = {"nearest-exact"},
    [TN_INTERPOLATION_LINEAR] = {"linear", true},
    [TN_INTERPOLATION_BILINEAR] = {"bilinear", true},
    [TN_INTERPOLATION_TRILINEAR] = {"trilinear", true},
    [TN_INTERPOLATION_BICUBIC] = {"bicubic", true},
    [TN_INTERPOLATION_AREA] = {"area"},
};

static tn_tensor *upsample_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct upsample *layer = settings_of(self);
  return tn_interpolate(cx, input, ITEMS(layer->size), layer->factors, layer->factors_count,
                        layer->mode, layer->align_corners, layer->recompute_scale_factor, false);
}

static void upsample_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct upsample *layer = settings_of(self);
  if (layer->size.count > 0) add_extents(cx, out, "size", &layer->size);
  bool is_tuple = layer->factors_count > 1;
  for (int64_t d = 0; d < layer->factors_count; d++) {
    const char *opening = is_tuple ? "scale_factor=(" : "scale_factor=";
    text_add(cx, out, "%s%s", d == 0 ? opening : ", ", PYTHON_FLOAT(layer->factors[d]));
  }
  text_add(cx, out, "%s, mode='%s'", is_tuple ? ")" : "", modes[layer->mode].word);
}

static const struct module_type upsample_type = {"Upsample", upsample_forward,
                                                 .extra_repr = upsample_repr};

static void read_scale(tn_context *cx, struct upsample *layer, int_list size, float_list factors) {
  layer->size.count = layer->factors_count = -1;
  if ((size.count == -1) == (factors.count == -1)) {
    store_error(cx, TN_ERROR_ARGUMENT, "exactly one of size and scale_factor must be given");
  } else if (size.count != -1) {
    if (layer->recompute_scale_factor) {
      store_error(cx, TN_ERROR_ARGUMENT, "recompute_scale_factor needs a scale_factor, not a size");
    }
    if (!require_between(cx, size.count, 1, MOST_SPATIAL_DIMS, "the length of size")) return;
    layer->size = given_extents(cx, size, size.count, 1, "size");
  } else if (require_list(cx, ITEMS(factors), "scale_factor") &&
             require_between(cx, factors.count, 1, MOST_SPATIAL_DIMS,
                             "the length of scale_factor")) {
    layer->factors_count = factors.count;
    for (int64_t d = 0; d < factors.count; d++) {
      layer->factors[d] = factors.at[d];
      if (factors.at[d] > 0 && isfinite(factors.at[d])) continue;
      store_error(cx, TN_ERROR_ARGUMENT, "scale_factor must be positive and finite, but is %s",
                  PYTHON_FLOAT(factors.at[d]));
    }
  }
}

OPTIONS_DEFAULTS(upsample, .mode = TN_INTERPOLATION_NEAREST);

tn_module *tn_nn_upsample(tn_context *cx, const int64_t *size, int64_t size_count,
                          const double *scale_factor, int64_t scale_factor_count,
                          const tn_nn_upsample_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_upsample")) return NULL;
  tn_nn_upsample_options chosen = upsample_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  if (chosen.mode == TN_INTERPOLATION_LANCZOS) {
    store_error(cx, TN_ERROR_ARGUMENT, "the mode 'lanczos' needs antialias; use tn_interpolate");
  }
  if (require_constant(cx, chosen.mode, 0, TN_INTERPOLATION_AREA, "mode") && chosen.align_corners &&
      !modes[chosen.mode].has_corners) {
    store_error(cx, TN_ERROR_ARGUMENT, "align_corners applies only to the linear and cubic modes");
  }
  struct upsample settings = {.mode = chosen.mode,
                              .align_corners = chosen.align_corners,
                              .recompute_scale_factor = chosen.recompute_scale_factor};
  read_scale(cx, &settings, (int_list){size, size_count},
             (float_list){scale_factor, scale_factor_count});
  return call_end(cx, &frame, module_new(cx, &upsample_type, &settings, sizeof settings));
}
