#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "planted.h"

enum { KERNEL_CAPACITY = 256 };

static const tn_host *host;
static const tn_plugin *reference;
static const struct planted_fault *fault;
static tn_plugin plugin;

/* `scratch` takes only the launch that it came in, and never a copy. */
struct inner_launch {
  tn_launch launch;
  const tn_launch *outer;
};

static void *forward_scratch(const tn_launch *launch, uint64_t bytes) {
  const tn_launch *outer = ((const struct inner_launch *)launch)->outer;
  return outer->scratch(outer, bytes);
}

tn_status run_reference(const char *kernel, const tn_launch *launch, const void *args) {
  const tn_kernel *found = reference->kernels;
  while (strcmp(found->name, kernel) != 0) found++;
  struct inner_launch inner = {*launch, launch};
  inner.launch.data = found->data;
  inner.launch.scratch = forward_scratch;
  return found->run(&inner.launch, args);
}

static tn_status run_sound(const tn_launch *launch, const void *args) {
  finish_copies();
  return run_reference(launch->data, launch, args);
}

static tn_status run_faulty(const tn_launch *launch, const void *args) {
  finish_copies();
  return fault->run(launch, args);
}

static void list_kernels(void) {
  static tn_kernel kernels[KERNEL_CAPACITY];
  int64_t count = 0;
  for (int64_t i = 0; i < reference->kernel_count; i++) {
    const char *name = reference->kernels[i].name;
    if (fault && strcmp(name, fault->kernel) == 0) continue;
    kernels[count++] = (tn_kernel){.name = name, .run = run_sound, .data = name};
  }
  if (fault && fault->run) kernels[count++] = (tn_kernel){.name = fault->kernel, .run = run_faulty};
  plugin.kernels = kernels;
  plugin.kernel_count = count;
}

static tn_status choose_fault(char *message) {
  const char *name = getenv("TENON_PLANTED_FAULT");
  if (!name) return TN_OK;
  for (fault = planted_faults; fault->name; fault++) {
    if (strcmp(fault->name, name) == 0) return TN_OK;
  }
  snprintf(message, TN_MESSAGE_CAPACITY, "there is no planted fault '%s'", name);
  return TN_ERROR_ARGUMENT;
}

static tn_status initialize(int64_t *device_count, char *message) {
  void *library = dlopen(REFERENCE_PLUGIN, RTLD_NOW | RTLD_LOCAL);
  const tn_plugin *(*entry)(const tn_host *) = library ? dlsym(library, "tn_plugin_entry") : NULL;
  if (!entry) {
    snprintf(message, TN_MESSAGE_CAPACITY, "%s", dlerror());
    return TN_ERROR_BACKEND;
  }
  reference = entry(host);
  tn_status status = reference->initialize(device_count, message);
  if (status == TN_OK) status = choose_fault(message);
  if (status != TN_OK) return status;
  plugin.describe_device = reference->describe_device;
  plugin.allocate = reference->allocate;
  plugin.free = reference->free;
  make_copies_late(&plugin);
  list_kernels();
  return TN_OK;
}

static tn_plugin plugin = {
    .size = sizeof(tn_plugin),
    .abi_major = TN_PLUGIN_ABI_MAJOR,
    .abi_minor = TN_PLUGIN_ABI_MINOR,
    .kind = "planted",
    .description = "reference, with late copies and perhaps a planted fault",
    .initialize = initialize,
};

const tn_plugin *tn_plugin_entry(const tn_host *core) {
  host = core;
  return &plugin;
}
