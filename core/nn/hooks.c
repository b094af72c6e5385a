/* Registering a module's hooks, and running those around its forward function. */
#include "nn/hooks.h"

#include "nn/call.h"
#include "ops/op.h"

static tn_hook *add(tn_context *cx, const char *call, tn_module *module, enum hook_role role,
                    any_function function, bool prepend, void *user, tn_destructor destroy) {
  call_frame frame;
  if (!call_begin_owning(cx, &frame, call, user, destroy)) return NULL;
  struct closure *closure = closure_new(cx, function, user, destroy);
  bool valid = require_handle(cx, module, TN_KIND_MODULE, "module") &&
               require_pointer(cx, (void *)function, "hook");
  return call_end(
      cx, &frame,
      valid ? (prepend ? prepend_hook : add_hook)(cx, &module->hooks, closure, role) : NULL);
}

tn_hook *tn_module_register_forward_pre_hook(tn_context *cx, tn_module *module,
                                             tn_forward_pre_hook hook, bool prepend, void *user,
                                             tn_destructor destroy) {
  return add(cx, "module_register_forward_pre_hook", module, BEFORE_FORWARD, (any_function)hook,
             prepend, user, destroy);
}

tn_hook *tn_module_register_forward_hook(tn_context *cx, tn_module *module, tn_forward_hook hook,
                                         bool prepend, bool always_call, void *user,
                                         tn_destructor destroy) {
  return add(cx, "module_register_forward_hook", module,
             always_call ? AFTER_ANY_FORWARD : AFTER_FORWARD, (any_function)hook, prepend, user,
             destroy);
}

tn_hook *tn_module_register_full_backward_pre_hook(tn_context *cx, tn_module *module,
                                                   tn_backward_pre_hook hook, bool prepend,
                                                   void *user, tn_destructor destroy) {
  return add(cx, "module_register_full_backward_pre_hook", module, BEFORE_BACKWARD,
             (any_function)hook, prepend, user, destroy);
}

tn_hook *tn_module_register_full_backward_hook(tn_context *cx, tn_module *module,
                                               tn_backward_hook hook, bool prepend, void *user,
                                               tn_destructor destroy) {
  return add(cx, "module_register_full_backward_hook", module, AFTER_BACKWARD, (any_function)hook,
             prepend, user, destroy);
}

/* What a hook returned, if that is a list of values, and otherwise what it was given. */
static tn_list *replaced(tn_context *cx, tn_list *given, tn_list *returned) {
  bool valid = returned && require_handle(cx, returned, TN_KIND_LIST, "a hook's result") &&
               accept_values(cx, tensors_in(returned), "each item of a hook's result");
  return valid ? returned : given;
}

static tn_list *run_pre_hooks(tn_context *cx, tn_module *module, tn_list *inputs) {
  const tn_list *hooks = hooks_tagged(cx, &module->hooks, ANY_TAG);
  for (int64_t i = 0; hooks && i < hooks->count; i++) {
    const struct closure *closure = closure_in_role(cx, hooks->items[i], BEFORE_FORWARD);
    if (!closure) continue;
    callback_frame frame;
    callback_begin(cx, &frame);
    tn_list *returned = ((tn_forward_pre_hook)closure->function)(
        cx, module, ITEMS(tensors_in(inputs)), closure->user);
    inputs = replaced(cx, inputs, callback_end(cx, &frame, returned));
  }
  return inputs;
}

static tn_list *run_post_hook(tn_context *cx, tn_module *module, const struct closure *closure,
                              const tn_list *inputs, const tn_list *outputs) {
  if (!closure) return NULL;
  callback_frame frame;
  callback_begin(cx, &frame);
  tn_list *returned = ((tn_forward_hook)closure->function)(
      cx, module, ITEMS(tensors_in(inputs)), ITEMS(tensors_in(outputs)), closure->user);
  return callback_end(cx, &frame, returned);
}

static tn_list *run_post_hooks(tn_context *cx, tn_module *module, const tn_list *inputs,
                               tn_list *outputs) {
  struct error error = set_error_aside(cx);
  const tn_list *hooks = hooks_tagged(cx, &module->hooks, ANY_TAG);
  reinstate_error(cx, error);
  for (int64_t i = 0; hooks && i < hooks->count; i++) {
    tn_hook *hook = hooks->items[i];
    if (failed(cx)) {
      error = set_error_aside(cx);
      run_post_hook(cx, module, closure_in_role(cx, hook, AFTER_ANY_FORWARD), inputs, NULL);
      reinstate_error(cx, error);
    } else {
      struct closure *closure = closure_in_role(cx, hook, AFTER_FORWARD | AFTER_ANY_FORWARD);
      outputs = replaced(cx, outputs, run_post_hook(cx, module, closure, inputs, outputs));
    }
  }
  return outputs;
}

tn_list *run_hooked(tn_context *cx, tn_module *module, tensor_list inputs) {
  tn_list *values = run_pre_hooks(cx, module, tn_list_of_tensors(cx, ITEMS(inputs)));
  struct backward_hooks *backward = backward_hooks_new(cx, module);
  values = watch_inputs(cx, backward, values);
  tn_list *outputs = run_forward(cx, module, tensors_in(values));
  return watch_outputs(cx, backward, run_post_hooks(cx, module, values, outputs));
}
