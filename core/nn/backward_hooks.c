/* A module's backward hooks. One node stands behind its outputs and another behind its inputs, so
 * that each side's gradients arrive together. Both pass them on, as the hooks have changed them. */
#include <stdlib.h>

#include "autograd/pass_notes.h"
#include "autograd/views.h"
#include "nn/call.h"
#include "nn/hooks.h"
#include "ops/op.h"

struct backward_hooks {
  struct object object;
  tn_module *module;
  tn_list *hooks; /* the module's, as they were at the call */
  int64_t input_count, output_count;
  bool watches_inputs;
};

static void dispose_backward_hooks(void *object, struct graveyard *dead) {
  struct backward_hooks *shared = object;
  release_into(dead, shared->module);
  release_into(dead, shared->hooks);
  free(shared);
}

static const struct object_class backward_hooks_class = {TN_KIND_NONE, dispose_backward_hooks};

struct backward_hooks *backward_hooks_new(tn_context *cx, tn_module *module) {
  tn_list *hooks = recording(cx) ? hooks_tagged(cx, &module->hooks, ANY_TAG) : NULL;
  bool needed = false;
  for (int64_t i = 0; hooks && i < hooks->count && !needed; i++) {
    needed = closure_in_role(cx, hooks->items[i], BEFORE_BACKWARD | AFTER_BACKWARD);
  }
  struct backward_hooks *shared =
      needed ? object_new(cx, &backward_hooks_class, sizeof *shared) : NULL;
  if (!shared) return NULL;
  shared->module = tn_retain(module);
  shared->hooks = tn_retain(hooks);
  return shared;
}

/* Whether a hook's result can stand for the gradients that it was given. */
static bool require_like(tn_context *cx, const tn_list *returned, tensor_list given) {
  if (!require_handle(cx, returned, TN_KIND_LIST, "a hook's result")) return false;
  if (returned->count != given.count) {
    return refuse(cx, TN_ERROR_AUTOGRAD, "a hook returned %" PRId64 " gradients for %" PRId64,
                  returned->count, given.count);
  }
  for (int64_t i = 0; i < given.count; i++) {
    const tn_tensor *grad = returned->items[i];
    if (!grad || !read_tensor(cx, grad, "each item of a hook's result")) continue;
    if (!given.at[i]) {
      return refuse(cx, TN_ERROR_AUTOGRAD,
                    "a hook returned a gradient as item %" PRId64 ", where it was given None", i);
    }
    require_same_kind(cx, grad, "a hook's gradient", given.at[i]);
  }
  return !failed(cx);
}

/* `grads` after the hooks of one role. Those after backward also see `grad_outputs`. */
static tn_list *run_hooks(tn_context *cx, const struct backward_hooks *shared, enum hook_role role,
                          tn_list *grads, const tn_list *grad_outputs) {
  for (int64_t i = 0; i < shared->hooks->count; i++) {
    const struct closure *closure = closure_in_role(cx, shared->hooks->items[i], role);
    if (!closure) continue;
    tensor_list given = tensors_in(grads);
    callback_frame frame;
    callback_begin(cx, &frame);
    tn_list *returned =
        role == BEFORE_BACKWARD
            ? ((tn_backward_pre_hook)closure->function)(cx, shared->module, ITEMS(given),
                                                        closure->user)
            : ((tn_backward_hook)closure->function)(cx, shared->module, ITEMS(given),
                                                    ITEMS(tensors_in(grad_outputs)), closure->user);
    returned = callback_end(cx, &frame, returned);
    if (returned && require_like(cx, returned, given)) grads = returned;
  }
  return failed(cx) ? NULL : grads;
}

static tn_list *arrived(tn_context *cx, const grad_call *call) {
  return tn_list_of_tensors(cx, call->output_grads, call->node->output_count);
}

static void pass_on(const grad_call *call, const tn_list *grads) {
  for (int64_t i = 0; grads && i < grads->count; i++) call->input_grads[i] = grads->items[i];
}

static void outputs_backward(tn_context *cx, const grad_call *call) {
  struct backward_hooks *shared = call->node->owned;
  tn_list *grads = run_hooks(cx, shared, BEFORE_BACKWARD, arrived(cx, call), NULL);
  if (!shared->watches_inputs) {
    run_hooks(cx, shared, AFTER_BACKWARD, list_new(cx, shared->input_count), grads);
  } else {
    tn_dict_set_int(cx, notes_of_pass(cx, call), (intptr_t)shared, grads);
  }
  pass_on(call, grads);
}

static void inputs_backward(tn_context *cx, const grad_call *call) {
  struct backward_hooks *shared = call->node->owned;
  tn_dict *notes = notes_of_pass(cx, call);
  if (!notes) return;
  const struct dict_entry *note = dict_find_int(notes, (intptr_t)shared);
  /* Backward may have come from something that the module computed but did not return. */
  tn_list *grad_outputs = note ? hold(cx, note->value) : list_new(cx, shared->output_count);
  if (note) tn_dict_set_int(cx, notes, (intptr_t)shared, NULL);
  pass_on(call, run_hooks(cx, shared, AFTER_BACKWARD, arrived(cx, call), grad_outputs));
}

static tn_list *watched(tn_context *cx, struct backward_hooks *shared, tn_list *values,
                        backward_formula *backward) {
  tensor_list given = tensors_in(values);
  if (!accept_values(cx, given, "a module's value") || !any_tracked(cx, given)) return values;
  tn_list *views = list_new(cx, given.count);
  struct node *node = node_new(cx, given, &(derivative){backward, given, .owned = shared});
  if (!node) return NULL;
  node->name = "backward_hook";
  for (int64_t i = 0; i < given.count; i++) {
    tn_tensor *value = given.at[i];
    if (tracked(cx, value)) {
      value = view_new(cx, value, shape_of(value), value->strides, value->offset);
      if (!value) return NULL;
      /* A write would be recorded on its base, and the gradient would then go around the node. */
      value->viewed_without_grad = true;
      set_edge(cx, value, (struct edge){node, i});
    }
    list_set(views, i, value);
  }
  return views;
}

tn_list *watch_inputs(tn_context *cx, struct backward_hooks *hooks, tn_list *inputs) {
  if (!hooks || failed(cx)) return inputs;
  tn_list *views = watched(cx, hooks, inputs, inputs_backward);
  hooks->input_count = inputs->count;
  hooks->watches_inputs = views != inputs;
  return views;
}

tn_list *watch_outputs(tn_context *cx, struct backward_hooks *hooks, tn_list *outputs) {
  if (!hooks || failed(cx)) return outputs;
  hooks->output_count = outputs->count;
  return watched(cx, hooks, outputs, outputs_backward);
}
