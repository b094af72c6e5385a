/* The in-place arithmetic that the composed updates share. */
#include "optim/algorithm.h"

#include "tensor/elementwise.h"

void compute_into(tn_context *cx, tn_tensor *target, kernel_id kernel, tn_tensor *a, tn_tensor *b) {
  elementwise_into(cx, target, kernel, target->dtype, b ? TENSORS(a, b) : TENSORS(a));
}

void multiply_by(tn_context *cx, tn_tensor *target, double factor) {
  compute_into(cx, target, KERNEL_MUL, target, NUMBER(factor));
}

void add_times(tn_context *cx, const struct work *work, tn_tensor *target, tn_tensor *a,
               tn_tensor *b) {
  if (elementwise_into(cx, target, KERNEL_ADD_SCALED, target->dtype, TENSORS(target, a, b))) return;
  compute_into(cx, work->spare, KERNEL_MUL, a, b);
  compute_into(cx, target, KERNEL_ADD, target, work->spare);
}

void adjust_gradient(tn_context *cx, const struct work *work, bool maximize, double weight_decay) {
  if (maximize) multiply_by(cx, work->grad, -1);
  if (weight_decay != 0) add_times(cx, work, work->grad, work->param, NUMBER(weight_decay));
}

void average_gradient(tn_context *cx, const struct work *work, tn_tensor *average, double kept) {
  compute_into(cx, work->spare, KERNEL_SUB, work->grad, average);
  add_times(cx, work, average, work->spare, NUMBER(1 - kept));
}

void average_square(tn_context *cx, const struct work *work, tn_tensor *average, double kept) {
  multiply_by(cx, average, kept);
  compute_into(cx, work->spare, KERNEL_MUL, work->grad, NUMBER(1 - kept));
  add_times(cx, work, average, work->spare, work->grad);
}
