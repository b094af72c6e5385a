/* The CPU plugin's table: one device, in host memory, whose kernels are done when they return. */
#include <dnnl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"
#include "runtime/machine.h"
#include "runtime/memory.h"
#include "runtime/pool.h"
#include "simd/variant.h"

enum { KERNEL_CAPACITY = 256, DLPACK_CPU = 1 };

static const tn_host *core;
static tn_plugin plugin;
static tn_kernel kernels[KERNEL_CAPACITY];
static char plugin_description[64];
static char device_description[128];

static bool list_kernels(void) {
#define FAMILY(name) cpu_##name##_kernels,
  static const tn_kernel *const families[] = {CPU_FAMILIES(FAMILY) NULL};
  plugin.kernel_count = 0;
  for (const tn_kernel *const *family = families; *family; family++) {
    for (const tn_kernel *row = *family; row->name; row++) {
      if (plugin.kernel_count == KERNEL_CAPACITY) return false;
      kernels[plugin.kernel_count++] = *row;
    }
  }
  return true;
}

static void choose_thread_count(void) {
  int64_t cores = cpu_min(cpu_usable_cores(), CPU_MAX_THREADS);
  cpu_set_thread_count(cores);
  const char *text = getenv("TENON_NUM_THREADS");
  if (!text || !*text) return;
  char *end;
  int64_t count = strtoll(text, &end, 10);
  if (strspn(end, " \t\r\n") == strlen(end) && cpu_set_thread_count(count)) return;
  char warning[TN_MESSAGE_CAPACITY];
  snprintf(warning, sizeof warning,
           "TENON_NUM_THREADS is \"%.64s\", not a whole number from 1 to %d; using %" PRId64, text,
           CPU_MAX_THREADS, cores);
  core->warn(warning);
}

static void choose_instruction_set(void) {
  const char *cap = getenv("TENON_CPU_ISA");
  if (cpu_choose_isa(cap && *cap ? cap : NULL)) return;
  char warning[TN_MESSAGE_CAPACITY];
  snprintf(warning, sizeof warning,
           "TENON_CPU_ISA is \"%.64s\", not baseline, avx2 or avx512; using %s", cap,
           cpu_isa_name());
  core->warn(warning);
}

static tn_status initialize(int64_t *device_count, char *message) {
  if (!list_kernels()) {
    snprintf(message, TN_MESSAGE_CAPACITY, "the plugin has over %d kernels", KERNEL_CAPACITY);
    return TN_ERROR_BACKEND;
  }
  choose_thread_count();
  choose_instruction_set();

  const dnnl_version_t *onednn = dnnl_version();
  snprintf(plugin_description, sizeof plugin_description, "Tenon CPU %d.%d.%d, oneDNN %d.%d.%d",
           TN_VERSION_MAJOR, TN_VERSION_MINOR, TN_VERSION_PATCH, onednn->major, onednn->minor,
           onednn->patch);
  plugin.description = plugin_description;
  char model[96];
  cpu_model_name(model, sizeof model);
  snprintf(device_description, sizeof device_description, "%s (%s)", model, cpu_isa_name());
  *device_count = 1;
  return TN_OK;
}

static tn_status describe_device(int64_t device, tn_device_info *info, char *message) {
  (void)device, (void)message;
  info->description = device_description;
  info->flags = TN_DEVICE_HOST_MEMORY;
  for (tn_dtype dtype = TN_FLOAT32; dtype <= TN_BOOL; dtype++) info->dtypes |= UINT64_C(1) << dtype;
  info->memory_bytes = cpu_memory_bytes();
  info->dlpack_type = DLPACK_CPU;
  return TN_OK;
}

static tn_status allocate(int64_t device, uint64_t bytes, void **memory, char *message) {
  (void)device;
  *memory = cpu_allocate(bytes);
  if (*memory) return TN_OK;
  snprintf(message, TN_MESSAGE_CAPACITY, "the system refused %" PRIu64 " bytes of memory", bytes);
  return TN_ERROR_MEMORY;
}

static void release(int64_t device, void *memory, uint64_t bytes) {
  (void)device;
  cpu_free(memory, bytes);
}

static tn_status set_option(const char *name, int64_t value, char *message) {
  if (strcmp(name, "num_threads") != 0) return TN_DECLINED;
  if (cpu_set_thread_count(value)) return TN_OK;
  snprintf(message, TN_MESSAGE_CAPACITY, "num_threads must be from 1 to %d, but is %" PRId64,
           CPU_MAX_THREADS, value);
  return TN_ERROR_ARGUMENT;
}

static tn_status get_option(const char *name, int64_t *value, char *message) {
  (void)message;
  if (strcmp(name, "num_threads") != 0) return TN_DECLINED;
  *value = cpu_thread_count();
  return TN_OK;
}

static tn_plugin plugin = {
    .size = sizeof(tn_plugin),
    .abi_major = TN_PLUGIN_ABI_MAJOR,
    .abi_minor = TN_PLUGIN_ABI_MINOR,
    .kind = "cpu",
    .description = "Tenon CPU",
    .initialize = initialize,
    .describe_device = describe_device,
    .kernels = kernels,
    .allocate = allocate,
    .free = release,
    .set_option = set_option,
    .get_option = get_option,
};

const tn_plugin *tn_plugin_entry(const tn_host *host) {
  core = host;
  return &plugin;
}
