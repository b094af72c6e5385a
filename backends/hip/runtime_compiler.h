/* hipRTC, which needs neither a driver nor a GPU. */
#ifndef TENON_HIP_RUNTIME_COMPILER_H
#define TENON_HIP_RUNTIME_COMPILER_H

#include "vendor.h"

/* Opens the one that belongs to the runtime, which is open. */
tn_status hip_open_compiler(char *message);

/* Sets the device's `architecture`, `lanes` and `target`, from a name such as gfx1100 or
 * gfx90a:sramecc+:xnack-. */
tn_status hip_describe_target(gpu_device *device, const char *architecture, char *message);

tn_status hip_compile(const gpu_device *device, const char *source, gpu_image *image,
                      char *message);

#endif
