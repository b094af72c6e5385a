#include <stdio.h>
#include <tenon/module_containers.h>

#include "nn/module.h"
#include "ops/entry.h"
#include "ops/op.h"

static tn_list *sequential_forward(tn_context *cx, tn_module *self, tensor_list inputs) {
  tn_list *values = tn_list_of_tensors(cx, ITEMS(inputs));
  tn_retain(values);
  for (int64_t i = 0; i < self->roles.count && !failed(cx); i++) {
    if (self->roles.at[i] != ROLE_CHILD) continue;
    /* Each child's inputs are let go as soon as it has run, which is what keeps inference small. */
    tn_scope_open(cx);
    tensor_list given = tensors_in(adopt(cx, values));
    values = tn_retain(tn_module_call(cx, self->members->entries.at[i].value, ITEMS(given)));
    tn_scope_close(cx);
  }
  return adopt(cx, values);
}

static const struct module_type sequential_type = {"Sequential", .forward = sequential_forward};

static void append(tn_context *cx, tn_module *sequential, tn_module *module) {
  if (!require_handle(cx, module, TN_KIND_MODULE, "each module")) return;
  int64_t children = 0;
  for (int64_t i = 0; i < sequential->roles.count; i++) {
    children += sequential->roles.at[i] == ROLE_CHILD;
  }
  char name[24];
  snprintf(name, sizeof name, "%" PRId64, children);
  if (dict_find(sequential->members, name)) {
    store_error(cx, TN_ERROR_ARGUMENT, "the next name, '%s', is taken", name);
  }
  tn_module_add_module(cx, sequential, name, module);
}

tn_module *tn_nn_sequential(tn_context *cx, tn_module *const *modules, int64_t modules_count) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_sequential")) return NULL;
  require_list(cx, modules, modules_count, "modules");
  tn_module *sequential = module_new(cx, &sequential_type, NULL, 0);
  for (int64_t i = 0; i < modules_count && !failed(cx); i++) append(cx, sequential, modules[i]);
  return call_end(cx, &frame, sequential);
}

void tn_nn_sequential_append(tn_context *cx, tn_module *sequential, tn_module *module) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_sequential_append")) return;
  if (require_handle(cx, sequential, TN_KIND_MODULE, "sequential") &&
      sequential->type != &sequential_type) {
    store_error(cx, TN_ERROR_ARGUMENT, "%s is not a Sequential", sequential->type_name);
  }
  if (!failed(cx) && claim_module_to_write(cx, sequential)) append(cx, sequential, module);
  call_end(cx, &frame, NULL);
}
