/* Chooses the variant of each layer's kernel, and gives float16 and bfloat16 float32 stand-ins. */
#include "nn/nn.h"

#include "strided/copy.h"

/* `written`, `first` and `second` point into `args`, and each may be NULL but `first`. */
static tn_status run_widened(const tn_launch *launch, cpu_kernel *kernel, const void *args,
                             const tn_operand **written, const tn_operand **first,
                             const tn_operand **second) {
  const tn_operand *output = written ? *written : NULL;
  cpu_widened wide[3];
  if (!cpu_widen(launch, first, true, &wide[0]) ||
      (second && !cpu_widen(launch, second, true, &wide[1])) ||
      (output && !cpu_widen(launch, written, false, &wide[2]))) {
    return TN_ERROR_MEMORY;
  }
  tn_status status = kernel(launch, args);
  if (status == TN_OK && output) cpu_copy(output, *written);
  return status;
}

#define DEFINE(name, kind, written, first, second)                        \
  static tn_status name(const tn_launch *launch, const void *arguments) { \
    tn_##kind##_args args = *(const tn_##kind##_args *)arguments;         \
    tn_dtype dtype = (*(first))->dtype;                                   \
    cpu_kernel *kernel = CPU_CHOOSE_REAL(cpu_##name, dtype);              \
    if (!cpu_is_half(dtype)) return kernel(launch, arguments);            \
    return run_widened(launch, kernel, &args, written, first, second);    \
  }
CPU_NN_KERNELS(DEFINE)

#define ROW(name, ...) CPU_KERNEL(#name, name, NULL),
const tn_kernel cpu_nn_kernels[] = {CPU_NN_KERNELS(ROW){0}};
