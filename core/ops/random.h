/* Random draws, for the ops of other families. */
#ifndef TENON_OPS_RANDOM_H
#define TENON_OPS_RANDOM_H

#include "runtime/generator.h"
#include "tensor/tensor.h"

/* A contiguous tensor of one draw from KERNEL_UNIFORM or KERNEL_NORMAL. */
tn_tensor *random_tensor(tn_context *cx, kernel_id kernel, struct device *device, tn_dtype dtype,
                         int_list shape, tn_generator *generator);

/* Recorded dropout, with 0 < p < 1, from a draw that was already taken and so can be repeated. */
tn_tensor *dropout_from(tn_context *cx, tn_tensor *input, double p, struct random_state state);

#endif
