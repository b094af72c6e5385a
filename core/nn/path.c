/* A module does not know its name, since it may have several parents. It is looked for among the
 * descendants of its callers, and only when somebody asks. */
#include "nn/path.h"

#include "nn/tree.h"

static const char *name_of_child(const tn_module *parent, const tn_module *child) {
  for (int64_t i = 0; i < parent->roles.count; i++) {
    if (parent->members->entries.at[i].value == child) return parent->members->entries.at[i].key;
  }
  return NULL;
}

/* NULL if it is not there. A profile asks at every call, so the usual places are tried before the
 * whole tree: among the children, and then in a list or dict of them. */
static const char *path_within(tn_context *cx, tn_module *ancestor, const tn_module *module) {
  const char *name = name_of_child(ancestor, module);
  if (name) return name;
  for (int64_t i = 0; i < ancestor->roles.count; i++) {
    const struct dict_entry *entry = &ancestor->members->entries.at[i];
    if (ancestor->roles.at[i] != ROLE_CHILD || !entry->value) continue;
    /* The claim lasts while the module runs, and that may take this child out of its parent. */
    name = read_module(cx, hold(cx, entry->value)) ? name_of_child(entry->value, module) : NULL;
    if (name) return joined_path(cx, entry->key, name);
  }
  const tn_dict *modules = modules_in(cx, ancestor, (struct walk){0});
  for (int64_t i = 1; modules && i < modules->entries.count; i++) {
    if (modules->entries.at[i].value == module) return modules->entries.at[i].key;
  }
  return NULL;
}

const char *running_path(tn_context *cx, const struct module_frame *frame) {
  if (!frame->outer || !frame->outer->module) return "";
  for (const struct module_frame *outer = frame->outer; outer && outer->module;
       outer = outer->outer) {
    if (outer->module == frame->module) return running_path(cx, outer);
    const char *rest = path_within(cx, outer->module, frame->module);
    if (rest) return joined_path(cx, running_path(cx, outer), rest);
  }
  return joined_path(cx, running_path(cx, frame->outer), "<unregistered>");
}

struct bytes *running_label(tn_context *cx, const struct module_frame *frame) {
  const char *path = running_path(cx, frame);
  struct text *label = text_new(cx);
  if (!label) return NULL;
  text_add(cx, label, "%s%s%s", path, *path ? ": " : "", frame->module->type_name);
  return bytes_new(cx, TN_KIND_STRING, text_of(label), label->bytes.count);
}

void blame_module(tn_context *cx, const struct module_frame *frame) {
  if (error_names_module(cx)) return;
  struct error error = set_error_aside(cx);
  const struct bytes *label = running_label(cx, frame);
  reinstate_error(cx, error);
  if (label) name_module_in_error(cx, label->data);
}
