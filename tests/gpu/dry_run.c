/* A vendor table that compiles every program with NVRTC and runs none, so results mean nothing.
 * Its devices are dryrun:0, which is sm_80, and dryrun:1, which is sm_90. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime_compiler.h"

enum { NEWEST_CUDA = 13 };

static tn_status open_compiler(int64_t *device_count, const char **versions, char *message) {
  *device_count = 2;
  *versions = cuda_compiler_name();
  return cuda_open_compiler(NEWEST_CUDA, message);
}

/* NOLINTBEGIN(misc-unused-parameters): with no GPU, most slots have little to do */
static tn_status describe(gpu_device *device, char *message) {
  *device = (gpu_device){.index = device->index,
                         .name = "a compiler with no GPU",
                         .architecture = device->index == 0 ? 80 : 90,
                         .lanes = 32,
                         .multiprocessors = 4,
                         .shared_bytes = 160 << 10};
  cuda_describe_target(device);
  return TN_OK;
}

static tn_status compile(const gpu_device *device, const char *source, gpu_image *image,
                         char *message) {
  printf("compiling %s", strstr(source, "GPU_ENTRY"));
  return cuda_compile(device, source, image, message);
}

static tn_status enter(int64_t device, void **previous, char *message) {
  *previous = NULL;
  return TN_OK;
}

static void leave(int64_t device, void *previous) {}

static tn_status load(const gpu_device *device, const gpu_image *image, const char *name,
                      void **function, char *message) {
  static char any_function;
  *function = &any_function;
  if (memcmp(image->data, "\177ELF", 4) == 0 &&
      memmem(image->data, image->bytes, name, strlen(name))) {
    return TN_OK;
  }
  return gpu_fail(message, TN_ERROR_BACKEND, "the image is not a cubin with %s in it", name);
}

static tn_status launch(void *function, const gpu_grid *grid, void *stream, const void *params,
                        char *message) {
  if (grid->blocks > 0 && grid->threads % 64 == 0 && grid->threads <= 1024) return TN_OK;
  return gpu_fail(message, TN_ERROR_BACKEND, "no GPU takes this grid");
}

static tn_status allocate(uint64_t bytes, void **memory, char *message) {
  if (posix_memalign(memory, TN_MEMORY_ALIGNMENT, bytes) != 0) return TN_ERROR_MEMORY;
  memset(*memory, 0, bytes);
  return TN_OK;
}

static tn_status zero(void *stream, void *memory, uint64_t bytes, char *message) {
  memset(memory, 0, bytes);
  return TN_OK;
}

static tn_status copy(void *stream, int64_t target_device, void *target, int64_t source_device,
                      const void *source, uint64_t bytes, char *message) {
  memcpy(target, source, bytes);
  return TN_OK;
}

static tn_status stream_create(void **stream, char *message) {
  *stream = NULL;
  return TN_OK;
}

static tn_status stream_synchronize(void *stream, char *message) {
  return TN_OK;
}
/* NOLINTEND(misc-unused-parameters) */

const struct gpu_vendor gpu_vendor = {
    .kind = "dryrun",
    .open = open_compiler,
    .describe = describe,
    .compile = compile,
    .enter = enter,
    .leave = leave,
    .load = load,
    .launch = launch,
    .allocate = allocate,
    .free = free,
    .allocate_pinned = allocate,
    .free_pinned = free,
    .zero = zero,
    .copy = copy,
    .stream_create = stream_create,
    .stream_destroy = free,
    .stream_synchronize = stream_synchronize,
};
