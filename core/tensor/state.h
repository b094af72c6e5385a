/* Objects that have a state_dict, and the plain values in one. */
#ifndef TENON_TENSOR_STATE_H
#define TENON_TENSOR_STATE_H

#include <tenon/state.h>

#include "runtime/dict.h"
#include "runtime/list.h"

/* Both run inside a call, and claim the object themselves. */
struct stateful {
  tn_dict *(*save)(tn_context *cx, void *object);
  /* Checks everything before it changes anything. A rehearsal stops after the checks, having
   * allocated what the change would, so that several objects can be restored all or not at all.
   * `state` has been claimed. */
  void (*restore)(tn_context *cx, void *object, tn_dict *state, bool rehearsal);
};

/* NULL for None, and for an object that has no state. */
const struct stateful *stateful_of(const void *handle);

void put_int(tn_context *cx, tn_dict *state, const char *key, int64_t value);
void put_real(tn_context *cx, tn_dict *state, const char *key, double value);
void put_bool(tn_context *cx, tn_dict *state, const char *key, bool value);
void put_text(tn_context *cx, tn_dict *state, const char *key, const char *text);
void put_reals(tn_context *cx, tn_dict *state, const char *key, const double *values,
               int64_t count);

/* The value under a key, borrowed. It fails, naming the key, if there is none or it is of another
 * kind. A dict comes claimed. */
void *state_handle(tn_context *cx, tn_dict *state, const char *key, tn_kind kind);

/* These take a scalar or a tensor of one element, since PyTorch stores either. They return 0, or
 * "", on failure. */
int64_t state_int(tn_context *cx, tn_dict *state, const char *key);
double state_real(tn_context *cx, tn_dict *state, const char *key);
bool state_bool(tn_context *cx, tn_dict *state, const char *key);
const char *state_text(tn_context *cx, tn_dict *state, const char *key);

/* Reads a list of exactly `count` numbers. */
void state_reals(tn_context *cx, tn_dict *state, const char *key, double *values, int64_t count);

#endif
