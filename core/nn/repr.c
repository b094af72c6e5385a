/* Modules as text, by PyTorch's rules. */
#include <string.h>

#include "nn/module.h"

/* Appends an item on a line of its own, with every line of it indented. */
static void add_indented(tn_context *cx, struct text *out, const char *item) {
  for (bool more = true; more; item++) {
    size_t length = strcspn(item, "\n");
    text_add(cx, out, "\n  %.*s", (int)length, item);
    item += length;
    more = *item != '\0';
  }
}

static void describe(tn_context *cx, struct text *out, tn_module *module, int depth) {
  if (!module) {
    text_add(cx, out, "None");
    return;
  }
  if (!read_module(cx, module) || !require_module_depth(cx, depth)) return;
  struct text *extra = text_new(cx), *lines = text_new(cx);
  if (module->type->extra_repr) module->type->extra_repr(cx, module, extra);
  if (*text_of(extra)) add_indented(cx, lines, text_of(extra));
  bool one_line = !strchr(text_of(extra), '\n');
  for (int64_t i = 0; i < module->roles.count; i++) {
    if (module->roles.at[i] != ROLE_CHILD) continue;
    const struct dict_entry *entry = &module->members->entries.at[i];
    struct text *child = text_new(cx);
    text_add(cx, child, "(%s): ", entry->key);
    describe(cx, child, entry->value, depth + 1);
    add_indented(cx, lines, text_of(child));
    one_line = false;
  }
  text_add(cx, out, "%s(%s%s)", module->type_name, text_of(one_line ? extra : lines),
           one_line ? "" : "\n");
}

int64_t tn_module_to_string(tn_context *cx, tn_module *module, char *text, int64_t text_capacity) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_to_string")) return 0;
  struct text *out = text_new(cx);
  if (read_module(cx, module)) describe(cx, out, module, 1);
  int64_t length = failed(cx) ? 0 : copy_text_out(cx, text_of(out), text, text_capacity);
  call_end(cx, &frame, NULL);
  return length;
}
