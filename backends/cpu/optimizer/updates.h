/* The arithmetic of the optimizers, on contiguous runs of a compute dtype. */
#ifndef TENON_CPU_OPTIMIZER_UPDATES_H
#define TENON_CPU_OPTIMIZER_UPDATES_H

#include "kernel.h"
#include "simd/variant.h"

/* The arrays of an update. Those that the settings do not call for are NULL. */
enum { CPU_GRAD, CPU_PARAM, CPU_VELOCITY, CPU_SQUARE, CPU_MAX_SQUARE, CPU_UPDATE_ARRAYS };

typedef struct {
  double grad_factor; /* undoes the loss scale, and is negative to maximize */
  double lr, weight_decay;
  /* SGD */
  double momentum, dampening;
  bool nesterov, first_step;
  /* Adam, whose first moment is CPU_VELOCITY */
  double beta1, beta2, eps;
  double correction1, correction2; /* 1 - beta^t */
  bool decoupled;
} cpu_update_settings;

typedef void cpu_update(const cpu_update_settings *settings, void *const *arrays, int64_t count);
CPU_DECLARE_REAL(cpu_update, cpu_sgd_update);
CPU_DECLARE_REAL(cpu_update, cpu_adam_update);

#endif
