#include "library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static void *open_in_toolkit(const char *file) {
  const char *toolkits[] = {secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"),
                            "/usr/local/cuda", "/opt/cuda"};
  void *library = NULL;
  for (size_t i = 0; !library && i < sizeof toolkits / sizeof *toolkits; i++) {
    if (!toolkits[i] || !*toolkits[i]) continue;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib64/%s", toolkits[i], file);
    library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  }
  return library;
}

tn_status cuda_open_library(const char *file, const cuda_symbol *symbols, char *message) {
  void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    gpu_fail(message, TN_ERROR_DEVICE, "%s", dlerror());
    library = open_in_toolkit(file);
  }
  if (!library) return TN_ERROR_DEVICE;
  for (; symbols->name; symbols++) {
    *symbols->function = dlsym(library, symbols->name);
    if (!*symbols->function) {
      return gpu_fail(message, TN_ERROR_DEVICE, "%s is too old to have %s", file, symbols->name);
    }
  }
  return TN_OK;
}
