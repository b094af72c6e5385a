/* The application's own kernels: the `compile` slot of <tenon/plugin.h>. */
#ifndef TENON_GPU_USER_KERNELS_H
#define TENON_GPU_USER_KERNELS_H

#include "vendor.h"

tn_status gpu_compile_program(int64_t device, tn_program *program, char *message);

#endif
