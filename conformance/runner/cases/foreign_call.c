#include "runner/cases/foreign_call.h"

#include <dlfcn.h>
#include <ffi.h>
#include <string.h>

#include "runner/manifest.h"

union c_result {
  void *pointer;
  ffi_arg flag;
};

static ffi_type *foreign_type(json_t *parameter) {
  const char *type = text_of(parameter, "type");
  if (strchr(type, '*')) return &ffi_type_pointer;
  if (strcmp(type, "void") == 0) return &ffi_type_void;
  if (strcmp(type, "int64_t") == 0) return &ffi_type_sint64;
  if (strcmp(type, "double") == 0) return &ffi_type_double;
  if (strcmp(type, "bool") == 0) return &ffi_type_uint8;
  return &ffi_type_sint32; /* one of a group of constants */
}

static bool call_function(struct trial *trial, union c_value *values, size_t count,
                          union c_result *result) {
  const char *name = trial_text(trial, "tn_%s", text_of(trial->op, "name"));
  void *symbol = dlsym(RTLD_DEFAULT, name);
  if (!symbol) return fail(trial->outcome, "the library does not export %s", name);

  json_t *function = find_record(manifest_section("functions"), "name", name);
  json_t *parameters = json_object_get(function, "parameters");
  ffi_type **types = trial_allocate(trial, count, sizeof(ffi_type *));
  void **addresses = trial_allocate(trial, count, sizeof(void *));
  for (size_t i = 0; i < count; i++) {
    types[i] = foreign_type(json_array_get(parameters, i));
    addresses[i] = &values[i];
  }
  ffi_cif interface;
  if (json_array_size(parameters) != count ||
      ffi_prep_cif(&interface, FFI_DEFAULT_ABI, count,
                   foreign_type(json_object_get(function, "result")), types) != FFI_OK) {
    return fail(trial->outcome, "the manifest's function %s does not match its op", name);
  }
  ffi_call(&interface, FFI_FN(symbol), result, addresses);
  return true;
}

static struct outputs outputs_of(struct trial *trial, const struct arguments *arguments,
                                 union c_result result) {
  tn_context *cx = trial->cx;
  const char *name = text_of(trial->op, "name"), *kind = text_of(trial->op, "result");
  if (name[strlen(name) - 1] == '_') {
    return (struct outputs){arguments->at[0].tensors, arguments->at[0].count};
  }
  if (strchr(kind, '[')) {
    return (struct outputs){tn_list_tensors(cx, result.pointer), tn_list_size(cx, result.pointer)};
  }
  tn_tensor **single = trial_allocate(trial, 1, sizeof(tn_tensor *));
  bool flag = (uint8_t)result.flag;
  *single =
      strcmp(kind, "bool") == 0 ? tn_from_data(cx, &flag, TN_BOOL, TN_EMPTY, NULL) : result.pointer;
  return (struct outputs){single, strcmp(kind, "void") != 0};
}

bool call_op(struct trial *trial, const struct arguments *arguments, struct outputs *outputs) {
  size_t out_count = json_array_size(json_object_get(trial->op, "outputs")), count = 0;
  tn_tensor **out = trial_allocate(trial, out_count, sizeof(tn_tensor *));
  union c_value *values =
      trial_allocate(trial, 1 + 2 * arguments->count + out_count, sizeof *values);
  values[count++].pointer = trial->cx;
  for (size_t i = 0; i < arguments->count; i++) {
    values[count++] = arguments->at[i].value;
    if (arguments->at[i].is_list) values[count++].integer = arguments->at[i].count;
  }
  for (size_t i = 0; i < out_count; i++) {
    out[i] = (tn_tensor *)trial; /* not a tensor: the op must overwrite it, even when it fails */
    values[count++].pointer = &out[i];
  }

  union c_result result = {0};
  if (!call_function(trial, values, count, &result)) return false;
  bool failed = tn_failed(trial->cx);
  if (failed && result.pointer) return fail(trial->outcome, "the op failed, yet gave a result");
  for (size_t i = 0; i < out_count; i++) {
    if (out[i] == (tn_tensor *)trial || (failed && out[i])) {
      return fail(trial->outcome, "the op did not %s output %zu", failed ? "null" : "set", i);
    }
  }
  *outputs =
      out_count ? (struct outputs){out, (int64_t)out_count} : outputs_of(trial, arguments, result);
  return true;
}
