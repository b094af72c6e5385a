#include "nn/layers/layer.h"

tn_tensor *add_parameter(tn_context *cx, tn_module *layer, const char *name, int_list shape,
                         struct placement placement) {
  tn_tensor *param =
      tn_empty(cx, ITEMS(shape), placement.dtype, placement.device, TN_CONTIGUOUS_FORMAT);
  tn_module_register_parameter(cx, layer, name, param, true);
  return param;
}

void add_weight_and_bias(tn_context *cx, tn_module *layer, int_list weight_shape, bool has_bias,
                         struct placement placement) {
  tn_tensor *weight = add_parameter(cx, layer, "weight", weight_shape, placement);
  if (failed(cx)) return;
  int64_t fan_in = product(sublist(weight_shape, 1, weight_shape.count));
  double bound = fan_in > 0 ? 1 / sqrt(fan_in) : 0;
  tn_nn_init_uniform_(cx, weight, -bound, bound, NULL);
  if (has_bias) {
    tn_tensor *bias = add_parameter(cx, layer, "bias", sublist(weight_shape, 0, 1), placement);
    tn_nn_init_uniform_(cx, bias, -bound, bound, NULL);
  } else {
    tn_module_register_parameter(cx, layer, "bias", NULL, false);
  }
}

dim_array spatial_extents(tn_context *cx, int_list given, int64_t rank, int64_t lowest,
                          const char *name) {
  dim_array extents = {rank};
  if (require_list(cx, ITEMS(given), name) && given.count != 1 && given.count != rank) {
    store_error(cx, TN_ERROR_ARGUMENT, "%s must have 1 or %" PRId64 " items, but has %" PRId64,
                name, rank, given.count);
  }
  for (int64_t d = 0; d < rank && !failed(cx); d++) {
    extents.at[d] = given.at[given.count == 1 ? 0 : d];
    require_at_least(cx, extents.at[d], lowest, name);
  }
  return extents;
}
