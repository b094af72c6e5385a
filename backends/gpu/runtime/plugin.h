/* The plugin's devices. */
#ifndef TENON_GPU_PLUGIN_H
#define TENON_GPU_PLUGIN_H

#include "vendor.h"

const gpu_device *gpu_device_at(int64_t index);

/* Runs a statement with the device current, unless `status` is set to why it cannot be made so. */
#define WITH_DEVICE(device, status, message, statement)       \
  do {                                                        \
    void *previous_;                                          \
    (status) = gpu_vendor.enter(device, &previous_, message); \
    if ((status) != TN_OK) break;                             \
    statement;                                                \
    gpu_vendor.leave(device, previous_);                      \
  } while (0)

#endif
