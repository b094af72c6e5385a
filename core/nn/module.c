/* Making modules and calling them. */
#include "nn/module.h"

#include <stdlib.h>
#include <string.h>

#include "ops/op.h"

static void dispose_module(void *object, struct graveyard *dead) {
  tn_module *module = object;
  release_into(dead, module->members);
  release_into(dead, module->closure);
  free(module->roles.at);
  free(module);
}

static const struct object_class module_class = {TN_KIND_MODULE, dispose_module};

tn_module *module_new(tn_context *cx, const struct module_type *type, const void *settings,
                      size_t settings_size) {
  tn_dict *members = tn_dict_new(cx);
  tn_module *module = object_new(cx, &module_class, sizeof *module + settings_size);
  if (!module) return NULL;
  module->type = type;
  module->type_name = type->name;
  module->training = true;
  module->members = tn_retain(members);
  module->settings_size = settings_size;
  if (settings_size > 0) memcpy(module->settings, settings, settings_size);
  return module;
}

/* Whether each item is a tensor, a scalar or None. */
static bool require_values(tn_context *cx, tensor_list values, const char *name) {
  for (int64_t i = 0; i < values.count; i++) {
    if (values.at[i] && kind_of(values.at[i]) != TN_KIND_SCALAR) {
      require_handle(cx, values.at[i], TN_KIND_TENSOR, name);
    }
  }
  return !failed(cx);
}

static tn_list *application_forward(tn_context *cx, tn_module *self, tensor_list inputs) {
  tn_forward forward = (tn_forward)self->closure->function;
  callback_frame frame;
  callback_begin(cx, &frame);
  tn_list *outputs =
      callback_end(cx, &frame, forward(cx, self, ITEMS(inputs), self->closure->user));
  if (!require_handle(cx, outputs, TN_KIND_LIST, "the result of forward")) return NULL;
  return require_values(cx, tensors_in(outputs), "each output of forward") ? outputs : NULL;
}

static tn_tensor *application_forward1(tn_context *cx, tn_module *self, tn_tensor *input) {
  tn_forward1 forward = (tn_forward1)self->closure->function;
  callback_frame frame;
  callback_begin(cx, &frame);
  tn_tensor *output = callback_end(cx, &frame, forward(cx, self, input, self->closure->user));
  return require_handle(cx, output, TN_KIND_TENSOR, "the result of forward") ? output : NULL;
}

static const struct module_type holder_type = {0};
static const struct module_type application_type = {.forward = application_forward};
static const struct module_type application_type1 = {.forward1 = application_forward1};

/* Its settings are its name. */
static tn_module *application_module(tn_context *cx, const struct module_type *type,
                                     const char *type_name, struct closure *closure) {
  if (!require_pointer(cx, type_name, "type_name")) return NULL;
  tn_module *module = module_new(cx, type, type_name, strlen(type_name) + 1);
  if (!module) return NULL;
  module->type_name = settings_of(module);
  module->closure = tn_retain(closure);
  return module;
}

tn_module *tn_module_new(tn_context *cx, const char *type_name, tn_forward forward, void *user,
                         tn_destructor destroy) {
  call_frame frame;
  if (!call_begin_owning(cx, &frame, "module_new", user, destroy)) return NULL;
  struct closure *closure = closure_new(cx, (any_function)forward, user, destroy);
  const struct module_type *type = forward ? &application_type : &holder_type;
  return call_end(cx, &frame, application_module(cx, type, type_name, closure));
}

tn_module *tn_module_new1(tn_context *cx, const char *type_name, tn_forward1 forward, void *user,
                          tn_destructor destroy) {
  call_frame frame;
  if (!call_begin_owning(cx, &frame, "module_new1", user, destroy)) return NULL;
  struct closure *closure = closure_new(cx, (any_function)forward, user, destroy);
  require_pointer(cx, (void *)forward, "forward");
  return call_end(cx, &frame, application_module(cx, &application_type1, type_name, closure));
}

int64_t tn_module_type_name(tn_context *cx, tn_module *module, char *name, int64_t name_capacity) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_type_name")) return 0;
  bool valid = require_handle(cx, module, TN_KIND_MODULE, "module");
  int64_t length = valid ? copy_text_out(cx, module->type_name, name, name_capacity) : 0;
  call_end(cx, &frame, NULL);
  return length;
}

tn_tensor *only_input(tn_context *cx, const tn_module *module, tensor_list inputs) {
  if (inputs.count != 1) {
    return fail(cx, TN_ERROR_ARGUMENT, "%s takes one input, but was given %" PRId64,
                module->type_name, inputs.count);
  }
  return require_handle(cx, inputs.at[0], TN_KIND_TENSOR, "input") ? inputs.at[0] : NULL;
}

/* Every call of a module, by the application or by a container, comes through here. */
static tn_list *run(tn_context *cx, tn_module *module, tensor_list inputs) {
  /* It is held because its forward function may take it out of its parent. */
  if (!read_module(cx, hold(cx, module)) || !require_list(cx, ITEMS(inputs), "inputs") ||
      !require_values(cx, inputs, "each input") ||
      !require_module_depth(cx, ++cx->position.module_depth)) {
    return NULL;
  }
  for (int64_t i = 0; i < inputs.count; i++) {
    if (inputs.at[i] && !claim_tensor(cx, inputs.at[i], "an input")) return NULL;
  }
  if (module->type->forward) return module->type->forward(cx, module, inputs);
  if (!module->type->forward1) {
    return fail(cx, TN_ERROR_STATE, "%s has no forward function", module->type_name);
  }
  tn_tensor *input = only_input(cx, module, inputs);
  tn_tensor *output = input ? module->type->forward1(cx, module, input) : NULL;
  return tn_list_of_tensors(cx, &output, 1);
}

tn_list *tn_module_call(tn_context *cx, tn_module *module, tn_tensor *const *inputs,
                        int64_t inputs_count) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_call")) return NULL;
  return call_end(cx, &frame, run(cx, module, (tensor_list){inputs, inputs_count}));
}

tn_tensor *tn_module_call1(tn_context *cx, tn_module *module, tn_tensor *input) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_call1")) return NULL;
  require_pointer(cx, input, "input");
  tn_list *outputs = run(cx, module, TENSORS(input));
  if (!outputs) return call_end(cx, &frame, NULL);
  if (outputs->count != 1 || !outputs->items[0]) {
    store_error(cx, TN_ERROR_ARGUMENT,
                "%s returns %" PRId64 " values, not one tensor; use tn_module_call",
                module->type_name, outputs->count);
  }
  return call_end(cx, &frame, failed(cx) ? NULL : outputs->items[0]);
}
