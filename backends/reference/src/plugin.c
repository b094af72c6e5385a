/* The reference backend: the required kernels and no others, on two pretend devices.
 *
 * Start reading here. This file is all that the core sees: devices, memory and a list of kernels.
 * Each call has finished when it returns, so there are no streams or events. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/plugin.h>

#include "families.h"

enum {
  DEVICE_COUNT = 2,
  DLPACK_EXTENSION_DEVICE = 12, /* kDLExtDev */
  KERNEL_CAPACITY = 128,
};

static tn_plugin plugin;

/* Joins the families' lists into the one that the core reads when this returns. */
static tn_status initialize(int64_t *device_count, char *message) {
  static const tn_kernel *const families[] = {
      copy_kernels,      unary_kernels, binary_kernels, condition_kernels, indexing_kernels,
      reduction_kernels, order_kernels, matmul_kernels, random_kernels,
  };
  static tn_kernel kernels[KERNEL_CAPACITY];
  int64_t count = 0;
  for (size_t family = 0; family < sizeof families / sizeof families[0]; family++) {
    for (const tn_kernel *kernel = families[family]; kernel->name; kernel++) {
      if (count == KERNEL_CAPACITY) {
        snprintf(message, TN_MESSAGE_CAPACITY, "more than %d kernels: raise KERNEL_CAPACITY",
                 KERNEL_CAPACITY);
        return TN_ERROR_BACKEND;
      }
      kernels[count++] = *kernel;
    }
  }
  plugin.kernels = kernels;
  plugin.kernel_count = count;
  *device_count = DEVICE_COUNT;
  return TN_OK;
}

/* The memory is the host's, but without TN_DEVICE_HOST_MEMORY the core treats it as a GPU's. These
 * fields are all in ABI 1.0, so they fit whatever `info->size` is. */
static tn_status describe_device(int64_t device, tn_device_info *info, char *message) {
  (void)device, (void)message;
  info->description = "plain C on the host";
  info->dtypes = 1 << TN_FLOAT32 | 1 << TN_FLOAT64 | 1 << TN_FLOAT16 | 1 << TN_BFLOAT16 |
                 1 << TN_INT64 | 1 << TN_INT32 | 1 << TN_INT16 | 1 << TN_INT8 | 1 << TN_UINT8 |
                 1 << TN_BOOL;
  info->dlpack_type = DLPACK_EXTENSION_DEVICE;
  return TN_OK;
}

static tn_status allocate(int64_t device, uint64_t bytes, void **memory, char *message) {
  (void)device;
  /* aligned_alloc takes only multiples of the alignment. */
  uint64_t rounded = (bytes + TN_MEMORY_ALIGNMENT - 1) / TN_MEMORY_ALIGNMENT * TN_MEMORY_ALIGNMENT;
  *memory = bytes <= PTRDIFF_MAX ? aligned_alloc(TN_MEMORY_ALIGNMENT, rounded) : NULL;
  if (*memory) return TN_OK;
  snprintf(message, TN_MESSAGE_CAPACITY, "the host has no room for %" PRIu64 " bytes", bytes);
  return TN_ERROR_MEMORY;
}

static void release(int64_t device, void *memory, uint64_t bytes) {
  (void)device, (void)bytes;
  free(memory);
}

static tn_status copy_bytes(void *stream, int64_t target_device, void *target,
                            int64_t source_device, const void *source, uint64_t bytes,
                            char *message) {
  (void)stream, (void)target_device, (void)source_device, (void)message;
  memcpy(target, source, bytes);
  return TN_OK;
}

static tn_plugin plugin = {
    .size = sizeof(tn_plugin),
    .abi_major = TN_PLUGIN_ABI_MAJOR,
    .abi_minor = TN_PLUGIN_ABI_MINOR,
    .kind = "reference",
    .description = "the required kernels in plain C",
    .initialize = initialize,
    .describe_device = describe_device,
    .allocate = allocate,
    .free = release,
    .copy = copy_bytes,
};

const tn_plugin *tn_plugin_entry(const tn_host *host) {
  (void)host; /* a plugin with something to warn about would keep it */
  return &plugin;
}
