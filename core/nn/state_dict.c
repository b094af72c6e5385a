/* Taking a module's state out, and putting one in. */
#include <stdio.h>
#include <string.h>
#include <tenon/autograd.h>

#include "nn/tree.h"
#include "ops/op.h"

static place_list state_of(tn_context *cx, tn_module *module) {
  struct walk every_path = {.duplicates = true};
  return members_in(cx, module, ROLE_PARAMETER | ROLE_SAVED_BUFFER, every_path);
}

tn_dict *tn_module_state_dict(tn_context *cx, tn_module *module) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_state_dict")) return NULL;
  place_list state = state_of(cx, module);
  tn_dict *dict = tn_dict_new(cx);
  for (int64_t i = 0; i < state.count; i++) {
    tn_dict_set(cx, dict, state.at[i].path, tn_detach(cx, state.at[i].value));
  }
  return call_end(cx, &frame, dict);
}

struct key_report {
  tn_dict *missing, *unexpected;
};

static bool is_optional(const struct place *place) {
  const char *optional = place->owner->type->optional_key;
  return optional && strcmp(place->name, optional) == 0;
}

static struct key_report compare_keys(tn_context *cx, place_list state, const tn_dict *given) {
  struct key_report report = {tn_dict_new(cx), tn_dict_new(cx)};
  tn_dict *expected = tn_dict_new(cx);
  for (int64_t i = 0; i < state.count; i++) {
    const struct place *place = &state.at[i];
    tn_dict_set(cx, expected, place->path, NULL);
    if (!dict_find(given, place->path) && !is_optional(place)) {
      tn_dict_set(cx, report.missing, place->path, tn_detach(cx, place->value));
    }
  }
  for (int64_t i = 0; i < given->entries.count && !failed(cx); i++) {
    const struct dict_entry *entry = &given->entries.at[i];
    if (!dict_find(expected, entry->key)) {
      tn_dict_set(cx, report.unexpected, entry->key, entry->value);
    }
  }
  return report;
}

/* For messages: "'a', 'b' and 3 more", or "none". */
enum { KEYS_SHOWN = 8, LONGEST_KEY_SHOWN = 200 };
typedef struct {
  char text[KEYS_SHOWN * (LONGEST_KEY_SHOWN + 4) + 32];
} keys_text;

static keys_text format_keys(const tn_dict *dict) {
  keys_text keys = {"none"};
  char *end = keys.text;
  for (int64_t i = 0; i < dict->entries.count && i < KEYS_SHOWN; i++) {
    end += sprintf(end, "%s'%.*s'", i > 0 ? ", " : "", LONGEST_KEY_SHOWN, dict->entries.at[i].key);
  }
  if (dict->entries.count > KEYS_SHOWN) {
    sprintf(end, " and %" PRId64 " more", dict->entries.count - KEYS_SHOWN);
  }
  return keys;
}

static bool require_same_keys(tn_context *cx, const tn_module *module, struct key_report report) {
  if (failed(cx)) return false;
  if (report.missing->entries.count == 0 && report.unexpected->entries.count == 0) return true;
  return refuse(cx, TN_ERROR_ARGUMENT,
                "the keys do not match those of %s. Missing: %s. Unexpected: %s", module->type_name,
                format_keys(report.missing).text, format_keys(report.unexpected).text);
}

/* Does all that can fail in loading one tensor, and returns what to copy or to assign. */
static tn_tensor *stage(tn_context *cx, const struct place *place, tn_tensor *given, bool assign) {
  tn_tensor *own = place->value;
  if (!read_tensor(cx, given, place->path)) return NULL;
  if (!same_ints(shape_of(given), shape_of(own))) {
    return fail(cx, TN_ERROR_SHAPE, "'%s' has shape %s in the state_dict, but %s in the module",
                place->path, SHAPE_TEXT(given), SHAPE_TEXT(own));
  }
  if (assign) {
    tn_tensor *replacement = tn_detach(cx, given);
    tn_requires_grad_(cx, replacement, tn_requires_grad(cx, own));
    return claim_module_to_write(cx, place->owner) ? replacement : NULL;
  }
  if (!begin_write(cx, own) || given->device == own->device) return given;
  return tensor_clone(cx, given, own->device, own->dtype, TN_PRESERVE_FORMAT);
}

static void load(tn_context *cx, place_list state, const tn_dict *given, bool assign) {
  tn_tensor **staged = call_allocate(cx, state.count, sizeof(tn_tensor *));
  if (!staged) return;
  for (int64_t i = 0; i < state.count; i++) {
    const struct dict_entry *entry = dict_find(given, state.at[i].path);
    if (entry) staged[i] = stage(cx, &state.at[i], entry->value, assign);
  }
  /* Room for the tensors that are replaced, and for handing out the report. */
  if (failed(cx) || !RESERVE(cx, &cx->owned, state.count + 2)) return;
  for (int64_t i = 0; i < state.count; i++) {
    if (!staged[i]) continue;
    if (assign) {
      struct dict_entry *entry = dict_find(state.at[i].owner->members, state.at[i].name);
      adopt(cx, entry->value);
      entry->value = tn_retain(staged[i]);
    } else {
      tensor_copy(cx, state.at[i].value, staged[i]);
    }
  }
}

void tn_module_load_state_dict(tn_context *cx, tn_module *module, tn_dict *state_dict, bool strict,
                               bool assign, tn_dict **missing_keys, tn_dict **unexpected_keys) {
  if (missing_keys) *missing_keys = NULL;
  if (unexpected_keys) *unexpected_keys = NULL;
  call_frame frame;
  if (!call_begin(cx, &frame, "module_load_state_dict")) return;
  bool grad_enabled = tn_set_grad_enabled(cx, false);
  place_list state = state_of(cx, module);
  struct key_report report = {0};
  if (require_handle(cx, state_dict, TN_KIND_DICT, "state_dict") &&
      claim_read(cx, &state_dict->claim, "state_dict")) {
    report = compare_keys(cx, state, state_dict);
    if (!strict || require_same_keys(cx, module, report)) load(cx, state, state_dict, assign);
  }
  tn_set_grad_enabled(cx, grad_enabled);

  tn_dict *missing = missing_keys && !failed(cx) ? tn_retain(report.missing) : NULL;
  tn_dict *unexpected = unexpected_keys && !failed(cx) ? tn_retain(report.unexpected) : NULL;
  call_end(cx, &frame, NULL);
  if (missing) *missing_keys = adopt(cx, missing);
  if (unexpected) *unexpected_keys = adopt(cx, unexpected);
}
