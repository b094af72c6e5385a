/* NVRTC, which needs neither a driver nor a GPU. */
#ifndef TENON_CUDA_RUNTIME_COMPILER_H
#define TENON_CUDA_RUNTIME_COMPILER_H

#include "vendor.h"

/* Opens the newest NVRTC up to this major version of CUDA, since a driver cannot load what a newer
 * one makes. */
tn_status cuda_open_compiler(int newest_major, char *message);

/* Such as "NVRTC 13.0". */
const char *cuda_compiler_name(void);

/* Sets the device's `target` from its `architecture`. */
void cuda_describe_target(gpu_device *device);

tn_status cuda_compile(const gpu_device *device, const char *source, gpu_image *image,
                       char *message);

#endif
