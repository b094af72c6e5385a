/* Builds device code with the host's C++ compiler. */
#ifndef GPUSIM_COMPILER_H
#define GPUSIM_COMPILER_H

#include "vendor.h"

/* Names the compiler and its options, and readies the process for what they build. */
tn_status sim_open_compiler(char *target, size_t capacity, char *message);

tn_status sim_compile(const gpu_device *device, const char *source, gpu_image *image,
                      char *message);

#endif
