#include "autograd/zero_grad.h"

#include <tenon/ops.h>

#include "autograd/collector.h"

void zero_grad(tn_context *cx, tn_tensor *param, bool set_to_none) {
  if (!claim_tensor(cx, param, "a parameter")) return;
  tn_tensor *grad = set_to_none ? NULL : gradient_of(cx, param);
  if (grad && claim_tensor(cx, grad, "a gradient")) {
    /* A gradient that was itself recorded must not carry its graph into the next step. */
    if (grad->edge.node) grad = tensor_detached(cx, grad);
    tn_zero_(cx, grad);
  }
  if (!failed(cx)) replace_gradient(cx, param, grad);
}
