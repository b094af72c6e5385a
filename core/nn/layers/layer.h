/* What a built-in layer is made from. A layer is a struct of settings, a forward function, an
 * extra_repr function, a module_type that names them, and a constructor of this shape:
 *
 *     call_frame frame;
 *     if (!op_begin(cx, &frame, "nn_name")) return NULL;
 *     ... check the arguments ...
 *     tn_module *layer = module_new(cx, &name_type, &settings, sizeof settings);
 *     ... add its tensors ...
 *     return call_end(cx, &frame, layer);
 *
 * It begins as an op does so that every error carries its name. Each function here does nothing
 * after an error, so a constructor runs straight through.
 *
 * Deep copy asks nothing of a layer but that its settings be plain values. Its children may have
 * been replaced, and its tensors replaced or removed, so extra_repr takes sizes from the settings.
 * A child is run with tn_module_call or tn_module_call1, which is where hooks and paths are. */
#ifndef TENON_NN_LAYERS_LAYER_H
#define TENON_NN_LAYERS_LAYER_H

#include <tenon/init.h>
#include <tenon/layers.h>

#include "nn/module.h"
#include "ops/entry.h"
#include "ops/op.h"

/* Where a layer's tensors go, and what they hold. */
struct placement {
  const char *device;
  tn_dtype dtype;
};

#define PLACEMENT(options) ((struct placement){(options).device, (options).dtype})

/* Registers a parameter, not yet initialised, and returns it. */
tn_tensor *add_parameter(tn_context *cx, tn_module *layer, const char *name, int_list shape,
                         struct placement placement);

/* Registers `weight` [out, in, ...], and `bias` [out] or None, both uniform within 1 / sqrt(fan
 * in). */
void add_weight_and_bias(tn_context *cx, tn_module *layer, int_list weight_shape, bool has_bias,
                         struct placement placement);

/* An extent for each of `rank` spatial dimensions, from a list of that many or of one. */
dim_array spatial_extents(tn_context *cx, int_list given, int64_t rank, int64_t lowest,
                          const char *name);

/* A list in an options struct, in which NULL stands for the default. */
#define LIST_OPTION(options, name, fallback) \
  ((options).name ? (int_list){(options).name, (options).name##_count} : (fallback))

#endif
