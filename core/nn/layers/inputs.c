#include "nn/layers/inputs.h"

static bool too_many(tn_context *cx, const tn_module *layer, int64_t given,
                     const struct input *places, int64_t count) {
  struct text *names = text_new(cx);
  for (int64_t i = 0; i < count; i++) text_add(cx, names, "%s%s", i ? ", " : "", places[i].name);
  return refuse(cx, TN_ERROR_ARGUMENT, "%s takes (%s), but was given %" PRId64 " inputs",
                layer->type_name, text_of(names), given);
}

bool take_inputs(tn_context *cx, const tn_module *layer, tensor_list given,
                 const struct input *places, int64_t count, tn_tensor **taken) {
  if (given.count > count) return too_many(cx, layer, given.count, places, count);
  for (int64_t i = 0; i < count; i++) {
    taken[i] = i < given.count ? given.at[i] : NULL;
    if (!taken[i] && places[i].kind == REQUIRED) {
      return refuse(cx, TN_ERROR_ARGUMENT, "%s needs %s as input %" PRId64, layer->type_name,
                    places[i].name, i);
    }
    tn_kind kind = places[i].kind == FLAG ? TN_KIND_SCALAR : TN_KIND_TENSOR;
    if (taken[i] && !require_handle(cx, taken[i], kind, places[i].name)) return false;
  }
  return !failed(cx);
}

tensor_list call_for(tn_context *cx, tn_module *module, tensor_list inputs, int64_t count) {
  tensor_list outputs = tensors_in(tn_module_call(cx, module, ITEMS(inputs)));
  if (!failed(cx) && outputs.count != count) {
    store_error(cx, TN_ERROR_ARGUMENT,
                "%s returns %" PRId64 " values, where %" PRId64 " are wanted", module->type_name,
                outputs.count, count);
  }
  return failed(cx) ? (tensor_list){NULL, 0} : outputs;
}

tn_tensor *call_for_one(tn_context *cx, tn_module *module, tensor_list inputs) {
  tensor_list outputs = call_for(cx, module, inputs, 1);
  if (outputs.count == 0) return NULL;
  return require_handle(cx, outputs.at[0], TN_KIND_TENSOR, "the output") ? outputs.at[0] : NULL;
}

void forward_to(tn_context *cx, const char *name, tn_module *module, tensor_list inputs,
                tn_tensor **places[], int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    if (places[i]) *places[i] = NULL;
  }
  call_frame frame;
  if (!call_begin(cx, &frame, name)) return;
  op_end_with(cx, &frame, call_for(cx, module, inputs, count), places);
}

tn_tensor *forward_to_one(tn_context *cx, const char *name, tn_module *module, tensor_list inputs) {
  call_frame frame;
  if (!call_begin(cx, &frame, name)) return NULL;
  return call_end(cx, &frame, call_for_one(cx, module, inputs));
}

tn_tensor *flag_input(bool value) {
  static tn_tensor flags[] = {CONSTANT_I64(0), CONSTANT_I64(1)};
  return &flags[value];
}
