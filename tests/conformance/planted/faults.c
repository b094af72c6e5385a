#include <signal.h>
#include <unistd.h>

#include "planted.h"

/* a * b, where a * (1 - b * b) is right. */
static tn_status wrong_tanh_backward(const tn_launch *launch, const void *args) {
  return run_reference("mul", launch, args);
}

/* Reads the input as if it were laid out row-major. */
static tn_status neg_ignoring_strides(const tn_launch *launch, const void *arguments) {
  tn_unary_args args = *(const tn_unary_args *)arguments;
  tn_operand input = *args.input;
  int64_t strides[TN_MAX_DIMS], stride = 1;
  for (int dim = input.ndim - 1; dim >= 0; dim--) {
    strides[dim] = input.strides[dim] ? stride : 0;
    if (input.strides[dim]) stride *= input.shape[dim];
  }
  input.strides = strides;
  args.input = &input;
  return run_reference("neg", launch, &args);
}

/* Gets every element right, and then writes one more. */
static tn_status abs_with_overrun(const tn_launch *launch, const void *args) {
  const tn_operand *output = ((const tn_unary_args *)args)->output;
  if (output->dtype == TN_FLOAT32 && output->ndim == 1) {
    ((float *)output->data)[output->shape[0] * output->strides[0]] = 0;
  }
  return run_reference("abs", launch, args);
}

/* Adds a float16 vector into the output one element at a time, rounding after each. */
static tn_status sum_in_half_precision(const tn_launch *launch, const void *arguments) {
  const tn_reduce_args *args = arguments;
  const tn_operand *total = args->output;
  if (total->dtype != TN_FLOAT16 || total->ndim != 1 || total->shape[0] != 1) {
    return run_reference("sum", launch, args);
  }
  tn_operand term = *args->input;
  term.shape = total->shape;
  tn_status status = run_reference("copy", launch, &(tn_copy_args){total, &term});
  for (int64_t i = 1; status == TN_OK && i < args->input->shape[0]; i++) {
    term.data = (uint16_t *)term.data + term.strides[0];
    status = run_reference("add", launch, &(tn_binary_args){total, total, &term});
  }
  return status;
}

static tn_status gather_losing_faults(const tn_launch *launch, const void *args) {
  tn_fault before = *launch->fault;
  tn_status status = run_reference("gather", launch, args);
  *launch->fault = before;
  return status;
}

static tn_status crash(const tn_launch *launch, const void *args) {
  signal(SIGSEGV, SIG_DFL); /* a sanitizer's handler would turn the crash into an exit */
  raise(SIGSEGV);
  return run_reference("exp", launch, args);
}

static tn_status hang(const tn_launch *launch, const void *args) {
  pause();
  return run_reference("exp", launch, args);
}

const struct planted_fault planted_faults[] = {
    {"wrong-gradient", "tanh_backward", wrong_tanh_backward},
    {"ignored-strides", "neg", neg_ignoring_strides},
    {"overrun", "abs", abs_with_overrun},
    {"half-accumulator", "sum", sum_in_half_precision},
    {"lost-fault", "gather", gather_losing_faults},
    {"missing-kernel", "exp", NULL},
    {"crash", "exp", crash},
    {"hang", "exp", hang},
    {0},
};
