/* The state of whatever a training run must remember: modules, optimizers, schedulers, gradient
 * scalers, early stoppers, loaders and generators.
 *
 * A state is a tree of dicts, lists, tensors, scalars, strings and None, with PyTorch's keys where
 * PyTorch has the same object. */
#ifndef TENON_STATE_H
#define TENON_STATE_H

#include <tenon/containers.h>

/* The object's state. Its tensors may share the object's memory: clone them to keep a snapshot. */
TN_API TN_BLOCKS tn_dict *tn_state_dict(tn_context *cx, tn_handle *object);

/* Gives the object a copy of a state. If the call fails, the object is as it was. */
TN_API TN_BLOCKS void tn_load_state_dict(tn_context *cx, tn_handle *object, tn_dict *state_dict);

#endif
