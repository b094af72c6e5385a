/* Compiled programs, loaded into the process. */
#ifndef GPUSIM_MODULE_H
#define GPUSIM_MODULE_H

#include "../device/simulator.h"
#include "vendor.h"

typedef struct sim_function {
  const sim_program *program;
  int64_t device;
  const struct sim_function *older;
  char name[];
} sim_function;

/* The vendor's `load`. An image is a program's source, a zero byte and a shared library. */
tn_status sim_load(const gpu_device *device, const gpu_image *image, const char *name,
                   void **function, char *message);

#endif
