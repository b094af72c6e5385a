/* One parameter's state: making it, keeping it beside the parameter, saving and loading it. Where
 * a function takes a slot, the slot's parameter has been claimed. */
#ifndef TENON_OPTIM_MEMORY_H
#define TENON_OPTIM_MEMORY_H

#include "optim/optimizer.h"

void dispose_memory(const struct memory *memory, struct graveyard *dead);

/* The tensor, or a copy of it, with the device, dtype and layout of a parameter. */
tn_tensor *laid_out_like(tn_context *cx, tn_tensor *tensor, const tn_tensor *param);

/* Moves a built-in optimizer's state to where the parameter now is. */
void follow_param(tn_context *cx, struct slot *slot);

/* As follow_param, and makes what a step with these options needs and the slot lacks. */
void prepare_memory(tn_context *cx, const tn_optimizer *optimizer, const double *options,
                    struct slot *slot);

/* The dict of an optimizer of the application's, made or moved if need be. */
tn_dict *live_entries(tn_context *cx, struct slot *slot);

/* A new dict, which shares the tensors. */
tn_dict *save_memory(tn_context *cx, const tn_optimizer *optimizer, const struct memory *memory);

/* Checks a parameter's saved state, and returns a copy that suits the parameter and belongs to the
 * current call. `number` stands for the parameter in messages. */
struct memory read_memory(tn_context *cx, const tn_optimizer *optimizer, const tn_tensor *param,
                          int64_t number, tn_dict *saved);

/* Gives a slot references to another memory. It cannot fail. */
void replace_memory(struct slot *slot, const struct memory *memory);

#endif
