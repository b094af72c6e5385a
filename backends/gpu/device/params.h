/* The pieces of a program's parameters. Like every .h in this folder, it is read both as C by the
 * host and as C++ by the device's compiler, which has no standard headers. */
#ifndef TENON_GPU_PARAMS_H
#define TENON_GPU_PARAMS_H

#ifndef GPU_DEVICE_CODE
#include <stdint.h>
#endif

enum {
  GPU_THREADS = 256,         /* the usual size of a block */
  GPU_MOST_BLOCKS = 1 << 22, /* HIP counts a grid's threads in 32 bits */
  GPU_PACK_BYTES = 16,       /* the widest access to memory */
  GPU_TICKETS = 4096,
  GPU_MAX_DIMS = 16,
  GPU_LAYOUT_OPERANDS = 4,
};

/* A positive number that is cheap to divide by. */
typedef struct gpu_divisor {
  int64_t value;
  uint32_t multiplier, shift;
} gpu_divisor;

typedef struct gpu_dim {
  gpu_divisor extent;
  int64_t strides[GPU_LAYOUT_OPERANDS];
} gpu_dim;

/* A shape that several operands share, innermost dimension first. With none, it has one item. */
typedef struct gpu_layout {
  int64_t ndim;
  gpu_dim dims[GPU_MAX_DIMS];
} gpu_layout;

/* A few numbers that are in device memory or, if `data` is NULL, right here. */
typedef struct gpu_control {
  const void *data;
  int64_t immediate[5];
} gpu_control;

typedef struct gpu_faults {
  int64_t *record; /* a tn_fault */
  int64_t origin;
} gpu_faults;

#endif
