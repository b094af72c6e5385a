/* Changing many gradients in place, all or none. Call these in an op's frame, untracked. */
#ifndef TENON_OPTIM_GRADIENTS_H
#define TENON_OPTIM_GRADIENTS_H

#include "tensor/tensor.h"

/* The gradients of those of the application's parameters that have one, claimed for writing. The
 * list lasts until the current call ends, and is empty on failure. */
tensor_list claim_gradients(tn_context *cx, tensor_list params);

/* Multiplies them by a tensor with no dimensions, which may be on any device. */
void multiply_gradients(tn_context *cx, tensor_list grads, tn_tensor *factor);

#endif
