/* Differentiating a fused op through its composition. */
#include <tenon/autograd.h>

#include "autograd/engine.h"
#include "autograd/record.h"
#include "runtime/list.h"

/* A tensor with a node of its own, so that its gradient is told apart from those of the other
 * inputs even if they are the same tensor, or computed from it. */
static tn_tensor *standing_for(tn_context *cx, tn_tensor *input) {
  tn_tensor *alias = tensor_detached(cx, input);
  if (tracked(cx, input))
    return record(cx, alias, &(derivative){identity_backward, TENSORS(input)});
  tn_requires_grad_(cx, alias, true);
  return alias;
}

void differentiate_composition(tn_context *cx, const grad_call *call, composition *compose) {
  int64_t input_count = call->node->input_count, output_count = call->node->output_count;
  tn_tensor **inputs = call_allocate(cx, 2 * (input_count + output_count), sizeof(tn_tensor *));
  if (!inputs) return;
  tn_tensor **targets = inputs + input_count, **outputs = targets + input_count;
  tn_tensor **grads = outputs + output_count;
  for (int64_t i = 0; i < input_count; i++) inputs[i] = saved(cx, call, i);

  struct backward_request request = {{outputs},     {grads}, {targets},       recording(cx),
                                     recording(cx), true,    cx->claims.count};
  cx->modes.grad_enabled = true;
  for (int64_t i = 0; i < input_count; i++) {
    if (call->wanted[i]) targets[request.targets.count++] = inputs[i] = standing_for(cx, inputs[i]);
  }
  if (!failed(cx)) compose(cx, inputs, call->attributes, outputs);
  for (int64_t i = 0; i < output_count; i++) {
    if (!call->output_grads[i] || !tracked(cx, outputs[i])) continue;
    outputs[request.roots.count++] = outputs[i];
    grads[request.grads.count++] = call->output_grads[i];
  }
  cx->modes.grad_enabled = request.create_graph;

  tn_list *results = failed(cx) ? NULL : run_backward(cx, &request);
  for (int64_t i = 0, next = 0; results && i < input_count; i++) {
    if (call->wanted[i]) call->input_grads[i] = results->items[next++];
  }
}
