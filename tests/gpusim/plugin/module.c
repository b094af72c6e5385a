#include "module.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "files.h"

static const sim_function *_Atomic newest; /* keeps them all, for the process */

/* Leaves the source in the folder that TENON_GPUSIM_PROGRAMS names, for other compilers to try. */
static tn_status list_program(const gpu_device *device, const char *name, const char *source,
                              char *message) {
  const char *folder = getenv("TENON_GPUSIM_PROGRAMS");
  if (!folder || !*folder) return TN_OK;
  char file[NAME_MAX], draft[NAME_MAX], from[PATH_MAX], to[PATH_MAX];
  const Bytef *bytes = (const Bytef *)source;
  size_t length = strlen(source);
  snprintf(file, sizeof file, "%.100s-%08lx%08lx.%d.cu", name, crc32_z(0, bytes, length),
           adler32_z(1, bytes, length), device->lanes);
  snprintf(draft, sizeof draft, ".draft-%d", gettid());
  mkdir(folder, ACCESSPERMS);
  if (sim_write_file(folder, draft, source, length) &&
      rename(sim_path(from, folder, draft), sim_path(to, folder, file)) == 0) {
    return TN_OK;
  }
  return gpu_fail(message, TN_ERROR_IO, "TENON_GPUSIM_PROGRAMS: cannot write to %s: %s", folder,
                  strerror(errno));
}

static void *open_library(const char *contents, size_t bytes, char *message) {
  char folder[PATH_MAX], path[PATH_MAX];
  void *library = NULL;
  bool made = sim_make_temporary_folder(folder);
  if (made && sim_write_file(folder, "program.so", contents, bytes)) {
    library = dlopen(sim_path(path, folder, "program.so"), RTLD_NOW | RTLD_LOCAL);
    if (!library) gpu_fail(message, TN_ERROR_BACKEND, "cannot load a kernel: %s", dlerror());
  } else {
    gpu_fail(message, TN_ERROR_BACKEND, "cannot write to %s: %s", folder, strerror(errno));
  }
  if (made) sim_remove_folder(folder);
  return library;
}

tn_status sim_load(const gpu_device *device, const gpu_image *image, const char *name,
                   void **function, char *message) {
  const char *source = image->data;
  size_t source_bytes = strlen(source) + 1;
  void *library = open_library(source + source_bytes, image->bytes - source_bytes, message);
  if (!library) return TN_ERROR_BACKEND;

  const sim_program *program = dlsym(library, name);
  sim_function *loaded = malloc(sizeof *loaded + strlen(name) + 1);
  tn_status status =
      !program  ? gpu_fail(message, TN_ERROR_BACKEND, "the source defines no kernel %s", name)
      : !loaded ? gpu_fail(message, TN_ERROR_MEMORY, "out of host memory")
                : list_program(device, name, source, message);
  if (status != TN_OK || !loaded) {
    free(loaded);
    dlclose(library);
    return status;
  }
  *loaded = (sim_function){.program = program, .device = device->index};
  memcpy(loaded->name, name, strlen(name) + 1);
  loaded->older = atomic_exchange(&newest, loaded);
  *function = loaded;
  return TN_OK;
}
