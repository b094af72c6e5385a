/* Naming devices, and moving bytes between them. */
#ifndef TENON_RUNTIME_DEVICE_H
#define TENON_RUNTIME_DEVICE_H

#include "runtime/plugin.h"

/* The device of this name, or for NULL the context's default; NULL on failure. */
struct device *find_device(tn_context *cx, const char *name);

struct device *cpu_device(tn_context *cx);

static inline struct device *device_or_default(tn_context *cx, struct device *device) {
  return device ? device : find_device(cx, NULL);
}

/* Whether the host may touch the device's memory at any time. */
static inline bool is_host(const struct device *device) {
  return (device->info.flags & TN_DEVICE_HOST_MEMORY) && !device->stream;
}

static inline bool has_dtype(const struct device *device, tn_dtype dtype) {
  return (device->info.dtypes >> dtype) & 1;
}

/* Waits for the device's stream, and raises what this context's kernels found wrong there. */
void synchronize(tn_context *cx, struct device *device);

/* Copies bytes and waits for them. A NULL device is the host. Two devices that are not the host
 * must belong to one plugin. */
void transfer(tn_context *cx, struct device *target_device, void *target,
              struct device *source_device, const void *source, int64_t bytes);

#endif
