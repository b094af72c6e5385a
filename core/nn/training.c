/* What a training loop asks of a whole module: its mode, what is frozen, and fresh gradients. */
#include <tenon/autograd.h>

#include "autograd/zero_grad.h"
#include "nn/tree.h"

static void set_mode(tn_context *cx, const char *call, tn_module *root, bool training) {
  call_frame frame;
  if (!call_begin(cx, &frame, call)) return;
  const tn_dict *modules = modules_in(cx, root, (struct walk){0});
  int64_t count = modules ? modules->entries.count : 0;
  /* Only those that change are claimed, so each of several threads may ask for the same mode. */
  for (int64_t i = 0; i < count; i++) {
    tn_module *module = modules->entries.at[i].value;
    if (module->training != training) claim_module_to_write(cx, module);
  }
  for (int64_t i = 0; i < count && !failed(cx); i++) {
    tn_module *module = modules->entries.at[i].value;
    if (module->training != training) module->training = training;
  }
  call_end(cx, &frame, NULL);
}

void tn_module_train(tn_context *cx, tn_module *module, bool mode) {
  set_mode(cx, "module_train", module, mode);
}

void tn_module_eval(tn_context *cx, tn_module *module) {
  set_mode(cx, "module_eval", module, false);
}

bool tn_module_is_training(tn_context *cx, tn_module *module) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_is_training")) return false;
  bool training = read_module(cx, module) && module->training;
  call_end(cx, &frame, NULL);
  return training;
}

void tn_module_zero_grad(tn_context *cx, tn_module *module, bool set_to_none) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_zero_grad")) return;
  place_list params = members_in(cx, module, ROLE_PARAMETER, (struct walk){0});
  for (int64_t i = 0; i < params.count; i++) zero_grad(cx, params.at[i].value, set_to_none);
  call_end(cx, &frame, NULL);
}

void tn_module_requires_grad_(tn_context *cx, tn_module *module, bool requires_grad) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_requires_grad_")) return;
  place_list params = members_in(cx, module, ROLE_PARAMETER, (struct walk){0});
  /* All are checked and claimed first, so that a refusal changes none. */
  for (int64_t i = 0; i < params.count; i++) {
    tn_tensor *param = params.at[i].value;
    if (tn_requires_grad(cx, param) == requires_grad) continue;
    const char *path = params.at[i].path;
    if (!claim_tensor_to_write(cx, param, path)) break;
    if (!is_floating(param->dtype)) {
      store_error(cx, TN_ERROR_DTYPE, "'%s' is %s, and so cannot require a gradient", path,
                  DTYPE_TEXT(param));
    } else if (requires_grad && param->is_inference && !cx->modes.inference) {
      store_error(cx, TN_ERROR_AUTOGRAD, "'%s' is an inference tensor; clone it", path);
    } else if (!tn_is_leaf(cx, param)) {
      store_error(cx, TN_ERROR_AUTOGRAD, "'%s' is no longer a leaf", path);
    }
  }
  for (int64_t i = 0; i < params.count; i++)
    tn_requires_grad_(cx, params.at[i].value, requires_grad);
  call_end(cx, &frame, NULL);
}
