/* The element-wise kernels. Their arithmetic is in device/operations.cuh. */
#include "device/elementwise.h"

#include <string.h>

#include "kernel.h"

static const gpu_program map = {"elementwise.cu", "map_params", "map<op::%s, %d, %d, %t, %t>"};
static const gpu_program check = {"elementwise.cu", "check_params", "check"};

static bool is_immediate(const tn_operand *operand) {
  return operand->flags & TN_OPERAND_IMMEDIATE;
}

/* `operands` is the output and then the inputs, which have `dtype`. */
static tn_status run_map(gpu_call *call, const tn_operand *const *operands, int inputs,
                         tn_dtype dtype) {
  const tn_operand *output = operands[0];
  int last = output->ndim - 1;
  map_params params = {.row_length = output->shape[last], .faults = gpu_faults_of(call)};
  for (int i = 0; i <= inputs; i++) {
    params.steps[i] = operands[i]->strides[last];
    if (is_immediate(operands[i])) {
      memcpy(&params.immediates[i], operands[i]->data, gpu_dtype_size(operands[i]->dtype));
    } else {
      params.data[i] = operands[i]->data;
    }
  }

  int64_t widest = gpu_max(gpu_dtype_size(dtype), gpu_dtype_size(output->dtype));
  int64_t run_length = GPU_PACK_BYTES / gpu_max(widest, 2);
  params.run_count = gpu_divide_up(params.row_length, run_length);
  params.runs_in_row = gpu_divisor_of(params.run_count);
  for (int dim = last - 1; dim >= 0; dim--) {
    int64_t strides[GPU_LAYOUT_OPERANDS] = {0};
    for (int i = 0; i <= inputs; i++) strides[i] = operands[i]->strides[dim];
    gpu_layout_add(&params.rows, output->shape[dim], strides);
    params.run_count *= output->shape[dim];
  }
  return gpu_launch(call, &map,
                    GPU_VARIANT(GPU_TEXT(call->data), inputs, run_length, output->dtype, dtype),
                    gpu_grid_for(params.run_count), &params);
}

static tn_status run_copy(gpu_call *call, const void *arguments) {
  const tn_copy_args *args = arguments;
  tn_operand input = *args->input;
  /* A half-precision fill arrives as float32, and shares a program with the half-precision copy. */
  bool fills = is_immediate(&input) && input.dtype == gpu_wide_dtype(args->output->dtype);
  return run_map(call, (const tn_operand *[]){args->output, &input}, 1,
                 fills ? args->output->dtype : input.dtype);
}

static tn_status run_unary(gpu_call *call, const void *arguments) {
  const tn_unary_args *args = arguments;
  return run_map(call, (const tn_operand *[]){args->output, args->input}, 1, args->output->dtype);
}

static tn_status run_binary(gpu_call *call, const void *arguments) {
  const tn_binary_args *args = arguments;
  return run_map(call, (const tn_operand *[]){args->output, args->left, args->right}, 2,
                 args->output->dtype);
}

static tn_status run_compare(gpu_call *call, const void *arguments) {
  const tn_compare_args *args = arguments;
  tn_dtype dtype = is_immediate(args->left) ? args->right->dtype : args->left->dtype;
  return run_map(call, (const tn_operand *[]){args->output, args->left, args->right}, 2, dtype);
}

static tn_status run_ternary(gpu_call *call, const void *arguments) {
  const tn_ternary_args *args = arguments;
  return run_map(call, (const tn_operand *[]){args->output, args->first, args->second, args->third},
                 3, args->output->dtype);
}

static tn_status run_check(gpu_call *call, const void *arguments) {
  const tn_check_args *args = arguments;
  const tn_operand *condition = args->condition;
  if (is_immediate(condition) && *(const bool *)condition->data) return TN_OK;
  check_params params = {.condition = is_immediate(condition) ? NULL : condition->data,
                         .count = gpu_numel(condition),
                         .reason = args->reason,
                         .faults = gpu_faults_of(call)};
  for (int dim = condition->ndim - 1; dim >= 0; dim--) {
    gpu_layout_add(&params.layout, condition->shape[dim],
                   (int64_t[GPU_LAYOUT_OPERANDS]){condition->strides[dim]});
  }
  return gpu_launch(call, &check, GPU_VARIANT(0), gpu_grid_for(params.count), &params);
}

#define UNARY(name) {#name, run_unary, #name}
#define BINARY(name) {#name, run_binary, #name}
#define COMPARE(name) {#name, run_compare, #name}
#define TERNARY(name) {#name, run_ternary, #name}

/* clang-format off */
const gpu_kernel gpu_elementwise_kernels[] = {
    {"copy", run_copy, "copy"},
    {"check", run_check, NULL},

    UNARY(neg), UNARY(abs), UNARY(sqrt), UNARY(rsqrt),
    UNARY(exp), UNARY(exp2), UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p),
    UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan),
    UNARY(sinh), UNARY(cosh), UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh),
    UNARY(erf), UNARY(erfc), UNARY(lgamma), UNARY(floor), UNARY(ceil), UNARY(trunc), UNARY(round),
    UNARY(sigmoid), UNARY(relu), UNARY(gelu), UNARY(gelu_tanh), UNARY(silu),

    BINARY(add), BINARY(sub), BINARY(mul), BINARY(div), BINARY(fmod), BINARY(pow),
    BINARY(maximum), BINARY(minimum), BINARY(atan2), BINARY(hypot), BINARY(copysign),
    BINARY(bitwise_and), BINARY(bitwise_or), BINARY(bitwise_xor),
    BINARY(shift_left), BINARY(shift_right),
    BINARY(relu_backward), BINARY(sigmoid_backward), BINARY(tanh_backward),
    BINARY(gelu_backward), BINARY(gelu_tanh_backward), BINARY(silu_backward),

    COMPARE(eq), COMPARE(ne), COMPARE(lt), COMPARE(le),
    TERNARY(where), TERNARY(add_scaled),
    {0},
};
/* clang-format on */
