/* Sequential, ModuleList and ModuleDict. */
#include "nn/containers.h"

#include <tenon/module_containers.h>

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
static const struct module_type list_type = {"ModuleList", .folds_repeats = true};
static const struct module_type dict_type = {"ModuleDict"};

bool write_container(tn_context *cx, tn_module *container, const struct module_type *type) {
  if (!require_handle(cx, container, TN_KIND_MODULE, "the container")) return false;
  if (container->type == type) return claim_module_to_write(cx, container);
  return refuse(cx, TN_ERROR_ARGUMENT, "%s is not a %s", container->type_name, type->name);
}

position_name next_name(tn_context *cx, const tn_module *container, enum role role) {
  position_name name = name_of_position(count_members(container, role));
  if (dict_find(container->members, name.text)) {
    store_error(cx, TN_ERROR_ARGUMENT, "the next name, '%s', is taken", name.text);
  }
  return name;
}

static void append(tn_context *cx, tn_module *container, tn_module *module) {
  if (!require_handle(cx, module, TN_KIND_MODULE, "each module")) return;
  tn_module_add_module(cx, container, next_name(cx, container, ROLE_CHILD).text, module);
}

/* Names the children by position, with `added` at `index` or, for NULL, without the one there. The
 * members are put together in a spare module, so that a failure changes nothing. */
static void renumber(tn_context *cx, tn_module *container, int64_t index, tn_module *added) {
  tn_module *spare = module_new(cx, container->type, NULL, 0);
  const struct dict_entry *entries = container->members->entries.at;
  for (int64_t i = 0; i < container->roles.count; i++) {
    enum role role = container->roles.at[i];
    if (role != ROLE_CHILD) set_member(cx, spare, entries[i].key, role, entries[i].value);
  }
  for (int64_t i = 0, position = 0; i <= container->roles.count && !failed(cx); i++) {
    bool at_end = i == container->roles.count;
    if (!at_end && container->roles.at[i] != ROLE_CHILD) continue;
    bool at_index = position++ == index;
    if (at_index && added) append(cx, spare, added);
    if (at_end || (at_index && !added)) continue;
    set_member(cx, spare, next_name(cx, spare, ROLE_CHILD).text, ROLE_CHILD, entries[i].value);
  }
  if (!failed(cx)) swap_members(container, spare);
}

static bool require_numbered(tn_context *cx, const tn_module *container) {
  for (int64_t i = 0, position = 0; i < container->roles.count; i++) {
    const char *name = container->members->entries.at[i].key;
    if (container->roles.at[i] != ROLE_CHILD) continue;
    if (strcmp(name, name_of_position(position++).text) == 0) continue;
    return refuse(cx, TN_ERROR_STATE,
                  "the child '%s' is not named by its position, and would lose its name", name);
  }
  return true;
}

static tn_module *from_list(tn_context *cx, const char *call, const struct module_type *type,
                            tn_module *const *modules, int64_t count) {
  call_frame frame;
  if (!op_begin(cx, &frame, call)) return NULL;
  require_list(cx, modules, count, "modules");
  tn_module *container = module_new(cx, type, NULL, 0);
  for (int64_t i = 0; i < count && !failed(cx); i++) append(cx, container, modules[i]);
  return call_end(cx, &frame, container);
}

static tn_module *from_dict(tn_context *cx, const struct module_type *type, tn_dict *modules) {
  tn_module *container = module_new(cx, type, NULL, 0);
  int64_t count = modules && read_dict(cx, modules, "modules") ? modules->entries.count : 0;
  for (int64_t i = 0; i < count; i++) {
    tn_module_add_module(cx, container, modules->entries.at[i].key, modules->entries.at[i].value);
  }
  return container;
}

static void append_to(tn_context *cx, const char *call, const struct module_type *type,
                      tn_module *container, tn_module *module) {
  call_frame frame;
  if (!op_begin(cx, &frame, call)) return;
  if (write_container(cx, container, type)) append(cx, container, module);
  call_end(cx, &frame, NULL);
}

static void insert_into(tn_context *cx, const char *call, const struct module_type *type,
                        tn_module *container, int64_t index, tn_module *module) {
  call_frame frame;
  if (!op_begin(cx, &frame, call)) return;
  if (write_container(cx, container, type) && require_numbered(cx, container) &&
      require_outside(cx, container, module, "the module")) {
    int64_t count = count_members(container, ROLE_CHILD);
    if (index != count) index = wrap_index(cx, index, count, "index");
    renumber(cx, container, index, module);
  }
  call_end(cx, &frame, NULL);
}

static tn_module *pop_from(tn_context *cx, const char *call, const struct module_type *type,
                           tn_module *container, int64_t index) {
  call_frame frame;
  if (!op_begin(cx, &frame, call)) return NULL;
  if (!write_container(cx, container, type)) return call_end(cx, &frame, NULL);
  index = wrap_index(cx, index, count_members(container, ROLE_CHILD), "index");
  tn_module *child = tn_module_child_at(cx, container, index);
  renumber(cx, container, index, NULL);
  return call_end(cx, &frame, child);
}

tn_module *tn_nn_sequential(tn_context *cx, tn_module *const *modules, int64_t modules_count) {
  return from_list(cx, "nn_sequential", &sequential_type, modules, modules_count);
}

tn_module *tn_nn_sequential_named(tn_context *cx, tn_dict *modules) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_sequential_named")) return NULL;
  require_pointer(cx, modules, "modules");
  return call_end(cx, &frame, from_dict(cx, &sequential_type, modules));
}

void tn_nn_sequential_append(tn_context *cx, tn_module *sequential, tn_module *module) {
  append_to(cx, "nn_sequential_append", &sequential_type, sequential, module);
}

void tn_nn_sequential_insert(tn_context *cx, tn_module *sequential, int64_t index,
                             tn_module *module) {
  insert_into(cx, "nn_sequential_insert", &sequential_type, sequential, index, module);
}

tn_module *tn_nn_sequential_pop(tn_context *cx, tn_module *sequential, int64_t index) {
  return pop_from(cx, "nn_sequential_pop", &sequential_type, sequential, index);
}

tn_module *tn_nn_module_list(tn_context *cx, tn_module *const *modules, int64_t modules_count) {
  return from_list(cx, "nn_module_list", &list_type, modules, modules_count);
}

void tn_nn_module_list_append(tn_context *cx, tn_module *list, tn_module *module) {
  append_to(cx, "nn_module_list_append", &list_type, list, module);
}

void tn_nn_module_list_insert(tn_context *cx, tn_module *list, int64_t index, tn_module *module) {
  insert_into(cx, "nn_module_list_insert", &list_type, list, index, module);
}

tn_module *tn_nn_module_list_pop(tn_context *cx, tn_module *list, int64_t index) {
  return pop_from(cx, "nn_module_list_pop", &list_type, list, index);
}

tn_module *tn_nn_module_dict(tn_context *cx, tn_dict *modules) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_module_dict")) return NULL;
  return call_end(cx, &frame, from_dict(cx, &dict_type, modules));
}
