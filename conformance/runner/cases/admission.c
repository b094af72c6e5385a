#include "runner/cases/admission.h"

#include <string.h>

#include "runner/manifest.h"

#define TYPE(name) (1 << JSON_##name)

static const struct key {
  const char *name;
  int types;
  const char *type_name;
} keys[] = {
    {"id", TYPE(STRING), "a string"},
    {"op", TYPE(STRING), "a string"},
    {"note", TYPE(STRING), "a string"},
    {"args", TYPE(OBJECT), "an object"},
    {"seed", TYPE(INTEGER), "an integer"},
    {"in_place", TYPE(TRUE) | TYPE(FALSE), "true or false"},
    {"error", TYPE(TRUE) | TYPE(FALSE), "true or false"},
    {"outputs", TYPE(ARRAY), "a list"},
    {"written", TYPE(OBJECT), "an object"},
    {"view_of", TYPE(STRING), "a string"},
    {"grad_output", TYPE(OBJECT), "a tensor"},
    {"grad_outputs", TYPE(ARRAY), "a list"},
    {"grads", TYPE(OBJECT), "an object"},
    {"rtol", TYPE(INTEGER) | TYPE(REAL), "a number, not negative"},
    {"atol", TYPE(INTEGER) | TYPE(REAL), "a number, not negative"},
};

static bool is_valid_field(struct trial *trial, const char *name, json_t *value) {
  for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
    if (strcmp(key->name, name) != 0) continue;
    bool negative = key->types & TYPE(REAL) && json_number_value(value) < 0;
    return (key->types & 1 << json_typeof(value) && !negative) ||
           fail(trial->outcome, "bad case: \"%s\" must be %s", name, key->type_name);
  }
  return fail(trial->outcome, "bad case: a case has no key \"%s\"", name);
}

static bool is_well_formed(struct trial *trial) {
  json_t *record = trial->record, *value;
  const char *name;
  json_object_foreach (record, name, value) {
    if (!is_valid_field(trial, name, value)) return false;
  }
  bool expects = json_object_get(record, "outputs") || json_object_get(record, "written");
  if (expects == flag_of(record, "error")) {
    return fail(trial->outcome, "bad case: it must expect either \"outputs\" or an \"error\"");
  }
  bool feeds = json_object_get(record, "grad_output") || json_object_get(record, "grad_outputs");
  return !feeds || json_object_size(json_object_get(record, "grads")) > 0 ||
         fail(trial->outcome, "bad case: it feeds a gradient, but expects no \"grads\"");
}

static void skip_if_beyond_device(struct trial *trial, json_t *tensor) {
  const struct target *target = trial->target;
  tn_dtype dtype = manifest_constant("tn_dtype", text_of(tensor, "dtype"));
  if (dtype > 0 && !tn_device_has_dtype(trial->cx, NULL, dtype)) {
    skip(trial->outcome, "%s has no %s", target->device, tn_dtype_name(dtype));
  }
  json_t *shape = json_object_get(tensor, "shape");
  double numel = 1;
  for (size_t i = 0; i < json_array_size(shape); i++) {
    numel *= json_number_value(json_array_get(shape, i));
  }
  if (target->options->max_elements < INT64_MAX && numel > (double)target->options->max_elements) {
    skip_as_too_large(trial->outcome, numel, target->options->max_elements);
  }
}

/* Visits every object, since any of them may be a tensor or name a dtype. */
static void visit(struct trial *trial, json_t *json) {
  const char *key;
  size_t index;
  json_t *item;
  if (json_is_object(json)) skip_if_beyond_device(trial, json);
  json_object_foreach (json, key, item) visit(trial, item);
  json_array_foreach(json, index, item) visit(trial, item);
}

bool is_admitted(struct trial *trial) {
  if (!succeeded(trial->outcome, trial->cx, "opening the device")) return false;
  if (is_well_formed(trial)) visit(trial, trial->record);
  return trial->outcome->verdict == PASSED;
}
