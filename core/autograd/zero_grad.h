/* What a module and an optimizer do to each parameter in zero_grad. */
#ifndef TENON_AUTOGRAD_ZERO_GRAD_H
#define TENON_AUTOGRAD_ZERO_GRAD_H

#include "tensor/tensor.h"

/* Claims the parameter, and removes its gradient or fills that with zeros. */
void zero_grad(tn_context *cx, tn_tensor *param, bool set_to_none);

#endif
