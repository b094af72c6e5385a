/* The application's side of autocast. ops/autocast.c does the converting. */
#include "ops/autocast.h"

#include "autograd/computation.h"

tn_dtype tn_set_autocast(tn_context *cx, tn_dtype dtype) {
  tn_dtype was = tn_get_autocast(cx);
  if (!cx) return was;
  if (dtype != TN_DTYPE_DEFAULT && dtype != TN_BFLOAT16 && dtype != TN_FLOAT16) {
    const char *name = tn_dtype_name(dtype);
    store_error(cx, TN_ERROR_DTYPE, "set_autocast: dtype must be bfloat16 or float16, but is %s",
                name ? name : "no dtype");
    return was;
  }
  cx->modes.autocast.dtype = dtype;
  if (dtype == TN_DTYPE_DEFAULT && cx->position.callbacks == 0) REPLACE(&cx->casts, NULL);
  return was;
}

tn_dtype tn_get_autocast(tn_context *cx) {
  return cx ? cx->modes.autocast.dtype : TN_DTYPE_DEFAULT;
}

bool tn_set_autocast_cache_enabled(tn_context *cx, bool enabled) {
  bool was = tn_is_autocast_cache_enabled(cx);
  if (cx) cx->modes.autocast.cache_enabled = enabled;
  return was;
}

bool tn_is_autocast_cache_enabled(tn_context *cx) {
  return cx && cx->modes.autocast.cache_enabled;
}

tn_list *tn_function_apply_cast(tn_context *cx, const char *name, tn_cast_rule rule,
                                tn_function_step forward, tn_function_step backward,
                                tn_tensor *const *inputs, int64_t inputs_count, void *user,
                                tn_destructor destroy) {
  call_frame frame;
  if (!call_begin_owning(cx, &frame, "function_apply", user, destroy)) return NULL;
  struct autocast outer = cx->modes.autocast;
  tensor_list tensors = {inputs, inputs_count};
  if (require_constant(cx, rule, TN_CAST_NONE, TN_CAST_WIDEST, "rule") &&
      outer.dtype != TN_DTYPE_DEFAULT && read_inputs(cx, tensors)) {
    inputs =
        autocast_each(cx, tensors, autocast_dtype(cx, rule, rule, tensors, (tensor_list){NULL}));
    release_claims(cx, frame.claims); /* forward's own calls claim what they use */
  }
  cx->modes.autocast.dtype = TN_DTYPE_DEFAULT;
  tn_list *outputs =
      tn_function_apply(cx, name, forward, backward, inputs, inputs_count, user, destroy);
  cx->modes.autocast = outer;
  return call_end(cx, &frame, outputs);
}
