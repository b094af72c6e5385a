/* Layers with several inputs or outputs: reading the first, and handing out the second. */
#ifndef TENON_NN_LAYERS_INPUTS_H
#define TENON_NN_LAYERS_INPUTS_H

#include "nn/layers/layer.h"

/* One place among a layer's inputs. */
struct input {
  const char *name;
  enum { REQUIRED, OPTIONAL, FLAG } kind; /* a tensor; a tensor or None; a scalar or None */
};

/* Checks a call's inputs against the layer's places, and copies them to `taken`, in which those
 * that were left off are None. */
bool take_inputs(tn_context *cx, const tn_module *layer, tensor_list given,
                 const struct input *places, int64_t count, tn_tensor **taken);

/* The value of an input that is a FLAG. */
static inline bool flag_or(const tn_tensor *flag, bool fallback) {
  return flag ? scalar_f64(flag) != 0 : fallback;
}

/* Calls a module that must give `count` outputs, and returns them; empty on failure. */
tensor_list call_for(tn_context *cx, tn_module *module, tensor_list inputs, int64_t count);

/* Calls a module that must give one tensor. */
tn_tensor *call_for_one(tn_context *cx, tn_module *module, tensor_list inputs);

/* The whole of a `_forward` function. Each output goes to its place unless that is NULL. */
void forward_to(tn_context *cx, const char *name, tn_module *module, tensor_list inputs,
                tn_tensor **places[], int64_t count);

/* As forward_to, for a module that gives one tensor. */
tn_tensor *forward_to_one(tn_context *cx, const char *name, tn_module *module, tensor_list inputs);

/* A scalar that needs no scope, as a `_forward` function's arguments must. */
tn_tensor *flag_input(bool value);

#endif
