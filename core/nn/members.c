/* Registering a module's parameters, buffers and children, and finding them again. */
#include <string.h>
#include <tenon/autograd.h>

#include "nn/tree.h"

static const char *role_name(enum role role) {
  return role & ROLE_BUFFER ? "buffer" : role == ROLE_CHILD ? "submodule" : "parameter";
}

static enum role *role_of(const tn_module *module, const struct dict_entry *entry) {
  return &module->roles.at[entry - module->members->entries.at];
}

/* Whether a name is free for this role, or has it already. It claims the module. */
static bool may_register(tn_context *cx, tn_module *module, const char *name, enum role role) {
  if (!require_handle(cx, module, TN_KIND_MODULE, "module") || !require_pointer(cx, name, "name") ||
      !claim_module_to_write(cx, module)) {
    return false;
  }
  if (!*name || strchr(name, '.')) {
    return refuse(cx, TN_ERROR_ARGUMENT, "a name cannot be empty or contain a dot, but is '%s'",
                  name);
  }
  const struct dict_entry *entry = dict_find(module->members, name);
  if (!entry || *role_of(module, entry) & role) return true;
  return refuse(cx, TN_ERROR_ARGUMENT, "%s already has a %s named '%s'", module->type_name,
                role_name(*role_of(module, entry)), name);
}

static void set_member(tn_context *cx, tn_module *module, const char *name, enum role role,
                       void *value) {
  if (failed(cx) || !RESERVE(cx, &module->roles, 1)) return;
  tn_dict_set(cx, module->members, name, value);
  const struct dict_entry *entry = dict_find(module->members, name);
  if (!entry) return;
  module->roles.count = module->members->entries.count;
  *role_of(module, entry) = role;
}

void tn_module_register_parameter(tn_context *cx, tn_module *module, const char *name,
                                  tn_tensor *param, bool requires_grad) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_register_parameter")) return;
  if (may_register(cx, module, name, ROLE_PARAMETER) && param && read_tensor(cx, param, "param")) {
    if (!tn_is_leaf(cx, param)) {
      store_error(cx, TN_ERROR_AUTOGRAD, "'%s' is not a leaf; detach it first", name);
    }
    tn_requires_grad_(cx, param, requires_grad);
  }
  set_member(cx, module, name, ROLE_PARAMETER, param);
  call_end(cx, &frame, NULL);
}

void tn_module_register_buffer(tn_context *cx, tn_module *module, const char *name,
                               tn_tensor *tensor, bool persistent) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_register_buffer")) return;
  if (may_register(cx, module, name, ROLE_BUFFER) && tensor) {
    require_handle(cx, tensor, TN_KIND_TENSOR, "tensor");
  }
  set_member(cx, module, name, persistent ? ROLE_SAVED_BUFFER : ROLE_UNSAVED_BUFFER, tensor);
  call_end(cx, &frame, NULL);
}

static bool contains(tn_context *cx, tn_module *root, const tn_module *module) {
  const tn_dict *modules = modules_in(cx, root, (struct walk){0});
  for (int64_t i = 0; modules && i < modules->entries.count; i++) {
    if (modules->entries.at[i].value == module) return true;
  }
  return false;
}

void tn_module_add_module(tn_context *cx, tn_module *module, const char *name, tn_module *child) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_add_module")) return;
  if (may_register(cx, module, name, ROLE_CHILD) && child &&
      require_handle(cx, child, TN_KIND_MODULE, "child") && contains(cx, child, module)) {
    store_error(cx, TN_ERROR_ARGUMENT, "adding '%s' would put %s inside itself", name,
                module->type_name);
  }
  set_member(cx, module, name, ROLE_CHILD, child);
  call_end(cx, &frame, NULL);
}

static void *own_member(tn_context *cx, tn_module *module, const char *name, enum role role) {
  if (!read_module(cx, module)) return NULL;
  const struct dict_entry *entry = dict_find(module->members, name);
  if (entry && *role_of(module, entry) & role) return entry->value;
  return fail(cx, TN_ERROR_INDEX, "%s has no %s named '%s'", module->type_name, role_name(role),
              name);
}

static void *member_at(tn_context *cx, tn_module *module, const char *path, enum role role) {
  if (!read_module(cx, module) || !require_pointer(cx, path, "target")) return NULL;
  if (!*path && role == ROLE_CHILD) return module;
  for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
    char *name = call_allocate(cx, dot - path + 1, 1);
    if (!name) return NULL;
    module = own_member(cx, module, memcpy(name, path, (size_t)(dot - path)), ROLE_CHILD);
    if (!module) return fail(cx, TN_ERROR_INDEX, "the submodule '%s' is None", name);
  }
  return own_member(cx, module, path, role);
}

static void *get(tn_context *cx, const char *call, tn_module *module, const char *path,
                 enum role role) {
  call_frame frame;
  if (!call_begin(cx, &frame, call)) return NULL;
  return call_end(cx, &frame, hold(cx, member_at(cx, module, path, role)));
}

tn_tensor *tn_module_get_parameter(tn_context *cx, tn_module *module, const char *target) {
  return get(cx, "module_get_parameter", module, target, ROLE_PARAMETER);
}

tn_tensor *tn_module_get_buffer(tn_context *cx, tn_module *module, const char *target) {
  return get(cx, "module_get_buffer", module, target, ROLE_BUFFER);
}

tn_module *tn_module_get_submodule(tn_context *cx, tn_module *module, const char *target) {
  return get(cx, "module_get_submodule", module, target, ROLE_CHILD);
}
