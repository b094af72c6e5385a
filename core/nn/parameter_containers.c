/* ParameterList and ParameterDict. */
#include <tenon/module_containers.h>

#include "nn/containers.h"
#include "ops/entry.h"

/* PyTorch prints a list's items with their dtype, and a dict's with its older name for one. */
static void describe_parameters(tn_context *cx, const tn_module *self, struct text *out,
                                bool older_names) {
  static const char *const older[] = {
      [TN_FLOAT32] = "Float",     [TN_FLOAT64] = "Double", [TN_FLOAT16] = "Half",
      [TN_BFLOAT16] = "BFloat16", [TN_INT64] = "Long",     [TN_INT32] = "Int",
      [TN_INT16] = "Short",       [TN_INT8] = "Char",      [TN_UINT8] = "Byte",
      [TN_BOOL] = "Bool",
  };
  for (int64_t i = 0; i < self->roles.count; i++) {
    const struct dict_entry *entry = &self->members->entries.at[i];
    const tn_tensor *param = entry->value;
    if (self->roles.at[i] != ROLE_PARAMETER) continue;
    text_add(cx, out, "%s  (%s): ", *text_of(out) ? "\n" : "", entry->key);
    if (!param || !claim_tensor(cx, param, entry->key)) {
      text_add(cx, out, "Object of type: NoneType");
      continue;
    }
    text_add(cx, out, "Parameter containing: [torch.%s%s of size ",
             older_names ? older[param->dtype] : DTYPE_TEXT(param), older_names ? "Tensor" : "");
    for (int64_t d = 0; d < param->ndim; d++) {
      text_add(cx, out, "%s%" PRId64, d > 0 ? "x" : "", param->shape[d]);
    }
    if (param->device != cpu_device(cx)) text_add(cx, out, " (%s)", param->device->name);
    text_add(cx, out, "]");
  }
}

static void list_repr(tn_context *cx, const tn_module *self, struct text *out) {
  describe_parameters(cx, self, out, false);
}

static void dict_repr(tn_context *cx, const tn_module *self, struct text *out) {
  describe_parameters(cx, self, out, true);
}

static const struct module_type list_type = {"ParameterList", .extra_repr = list_repr};
static const struct module_type dict_type = {"ParameterDict", .extra_repr = dict_repr};

static void append(tn_context *cx, tn_module *list, tn_tensor *value, bool requires_grad) {
  if (!require_handle(cx, value, TN_KIND_TENSOR, "each value")) return;
  tn_module_register_parameter(cx, list, next_name(cx, list, ROLE_PARAMETER).text, value,
                               requires_grad);
}

tn_module *tn_nn_parameter_list(tn_context *cx, tn_tensor *const *values, int64_t values_count,
                                bool requires_grad) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_parameter_list")) return NULL;
  require_list(cx, values, values_count, "values");
  tn_module *list = module_new(cx, &list_type, NULL, 0);
  for (int64_t i = 0; i < values_count && !failed(cx); i++) {
    append(cx, list, values[i], requires_grad);
  }
  return call_end(cx, &frame, list);
}

void tn_nn_parameter_list_append(tn_context *cx, tn_module *list, tn_tensor *value,
                                 bool requires_grad) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_parameter_list_append")) return;
  if (write_container(cx, list, &list_type)) append(cx, list, value, requires_grad);
  call_end(cx, &frame, NULL);
}

tn_module *tn_nn_parameter_dict(tn_context *cx, tn_dict *parameters, bool requires_grad) {
  call_frame frame;
  if (!op_begin(cx, &frame, "nn_parameter_dict")) return NULL;
  tn_module *dict = module_new(cx, &dict_type, NULL, 0);
  bool given = parameters && read_dict(cx, parameters, "parameters");
  for (int64_t i = 0; given && i < parameters->entries.count; i++) {
    const struct dict_entry *entry = &parameters->entries.at[i];
    tn_module_register_parameter(cx, dict, entry->key, entry->value, requires_grad);
  }
  return call_end(cx, &frame, dict);
}
