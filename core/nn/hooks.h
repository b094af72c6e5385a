/* Running a module's hooks. */
#ifndef TENON_NN_HOOKS_H
#define TENON_NN_HOOKS_H

#include <tenon/module_hooks.h>

#include "nn/module.h"

/* The tags in a module's list of hooks. They are bits, so that one search can ask for several. */
enum hook_role {
  BEFORE_FORWARD = 1,
  AFTER_FORWARD = 2,
  AFTER_ANY_FORWARD = 4, /* even one that failed */
  BEFORE_BACKWARD = 8,
  AFTER_BACKWARD = 16,
};

/* The closure of a hook that has one of these roles and has not been removed, or else NULL. */
static inline struct closure *closure_in_role(tn_context *cx, tn_hook *hook, int roles) {
  return (hook->tag & roles) && !failed(cx) ? hook_closure(cx, hook) : NULL;
}

/* The module's forward function with its hooks around it; NULL on failure. */
tn_list *run_hooked(tn_context *cx, tn_module *module, tensor_list inputs);

/* What one call's backward hooks share, or NULL if the call has none to run. */
struct backward_hooks *backward_hooks_new(tn_context *cx, tn_module *module);

/* Views of the values, whose gradients will pass through the hooks. With NULL, the values. */
tn_list *watch_inputs(tn_context *cx, struct backward_hooks *hooks, tn_list *inputs);
tn_list *watch_outputs(tn_context *cx, struct backward_hooks *hooks, tn_list *outputs);

#endif
