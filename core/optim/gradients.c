#include "optim/gradients.h"

#include "autograd/collector.h"
#include "ops/op.h"
#include "optim/algorithm.h"
#include "optim/workspace.h"

tensor_list claim_gradients(tn_context *cx, tensor_list params) {
  tn_tensor **grads = require_list(cx, ITEMS(params), "parameters")
                          ? call_allocate(cx, params.count, sizeof(tn_tensor *))
                          : NULL;
  int64_t count = 0;
  for (int64_t i = 0; grads && i < params.count; i++) {
    if (!read_tensor(cx, params.at[i], "a parameter")) break;
    tn_tensor *grad = gradient_of(cx, params.at[i]);
    if (grad && require_floating(cx, grad, "a gradient") && begin_write(cx, grad)) {
      grads[count++] = grad;
    }
  }
  return (tensor_list){grads, failed(cx) ? 0 : count};
}

/* A half type is multiplied in float32, so that the factor is not rounded to it. */
struct product {
  tn_tensor *factor, *widened;
};

void multiply_gradients(tn_context *cx, tensor_list grads, tn_tensor *factor) {
  struct product *products = call_allocate(cx, grads.count, sizeof *products);
  if (!products) return;
  struct workspace workspace = {NULL};
  for (int64_t i = 0; i < grads.count; i++) {
    if (is_half(grads.at[i]->dtype)) expect_work_on(cx, &workspace, grads.at[i]);
  }
  tn_tensor *ready = factor;
  for (int64_t i = 0; i < grads.count && !failed(cx); i++) {
    const tn_tensor *grad = grads.at[i];
    if (ready->device != grad->device || ready->dtype != wide_dtype(grad->dtype)) {
      ready =
          tensor_converted(cx, factor, grad->device, wide_dtype(grad->dtype), TN_PRESERVE_FORMAT);
    }
    products[i] = (struct product){
        ready, is_half(grad->dtype) ? scratch_like(cx, &workspace, grad, 0) : NULL};
  }
  for (int64_t i = 0; i < grads.count && !failed(cx); i++) {
    tn_tensor *grad = grads.at[i], *wide = products[i].widened;
    if (wide) tensor_copy(cx, wide, grad);
    compute_into(cx, wide ? wide : grad, KERNEL_MUL, wide ? wide : grad, products[i].factor);
    if (wide) tensor_copy(cx, grad, wide);
  }
}
