/* Naming devices, and waiting for them. */
#ifndef TENON_RUNTIME_DEVICE_H
#define TENON_RUNTIME_DEVICE_H

#include "runtime/context.h"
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

/* The stream that the context's work goes to; NULL on a synchronous device. */
static inline struct stream *current_stream(const tn_context *cx, const struct device *device) {
  if (!device->stream || device->stream_mode >= MOST_STREAM_DEVICES) return device->stream;
  return device->streams[cx->modes.streams[device->stream_mode]];
}

/* Each waits, and raises what this context's kernels have found wrong. A NULL stream is idle. */
void synchronize(tn_context *cx, struct device *device);
void synchronize_stream(tn_context *cx, struct stream *stream);

#endif
