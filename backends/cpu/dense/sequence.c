/* The attention and LSTM kernels: each picks its variant, and widens half types for it. */
#include "dense/sequence.h"

#include "strided/stand_in.h"

static tn_status attention(const tn_launch *launch, const void *arguments) {
  tn_attention_args args = *(const tn_attention_args *)arguments;
  cpu_kernel *kernel = CPU_CHOOSE_REAL(cpu_attention, args.query->dtype);
  if (!cpu_is_half(args.query->dtype)) return kernel(launch, &args);
  return cpu_run_widened(launch, kernel, &args, OPERANDS(&args.output),
                         OPERANDS(&args.query, &args.key, &args.value, &args.mask));
}

static tn_status attention_backward(const tn_launch *launch, const void *arguments) {
  tn_attention_backward_args args = *(const tn_attention_backward_args *)arguments;
  cpu_kernel *kernel = CPU_CHOOSE_REAL(cpu_attention_backward, args.query->dtype);
  if (!cpu_is_half(args.query->dtype)) return kernel(launch, &args);
  return cpu_run_widened(
      launch, kernel, &args, OPERANDS(&args.grad_query, &args.grad_key, &args.grad_value),
      OPERANDS(&args.grad_output, &args.output, &args.query, &args.key, &args.value, &args.mask));
}

static tn_status lstm_workspace(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_lstm_workspace_args *args = arguments;
  *args->bytes = args->input->shape[0] * args->input->shape[1] * LSTM_SAVED *
                 args->weight_hh->shape[1] * cpu_dtype_size(cpu_compute_dtype(args->input->dtype));
  return TN_OK;
}

static tn_status lstm(const tn_launch *launch, const void *arguments) {
  tn_lstm_args args = *(const tn_lstm_args *)arguments;
  cpu_kernel *kernel = CPU_CHOOSE_REAL(cpu_lstm, args.input->dtype);
  if (!cpu_is_half(args.input->dtype)) return kernel(launch, &args);
  return cpu_run_widened(
      launch, kernel, &args, OPERANDS(&args.output, &args.h_n, &args.c_n),
      OPERANDS(&args.input, &args.h_0, &args.c_0, &args.weight_ih, &args.weight_hh, &args.bias));
}

static tn_status lstm_backward(const tn_launch *launch, const void *arguments) {
  tn_lstm_backward_args args = *(const tn_lstm_backward_args *)arguments;
  cpu_kernel *kernel = CPU_CHOOSE_REAL(cpu_lstm_backward, args.input->dtype);
  if (!cpu_is_half(args.input->dtype)) return kernel(launch, &args);
  return cpu_run_widened(
      launch, kernel, &args,
      OPERANDS(&args.grad_input, &args.grad_h_0, &args.grad_c_0, &args.grad_weight_ih,
               &args.grad_weight_hh, &args.grad_bias),
      OPERANDS(&args.grad_output, &args.grad_h_n, &args.grad_c_n, &args.output, &args.input,
               &args.h_0, &args.c_0, &args.weight_ih, &args.weight_hh));
}

const tn_kernel cpu_sequence_kernels[] = {
    CPU_KERNEL("attention", attention, NULL),
    CPU_KERNEL("attention_backward", attention_backward, NULL),
    CPU_KERNEL("lstm_workspace", lstm_workspace, NULL),
    CPU_KERNEL("lstm", lstm, NULL),
    CPU_KERNEL("lstm_backward", lstm_backward, NULL),
    {0},
};
