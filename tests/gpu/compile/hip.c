#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "runtime.h"
#include "runtime_compiler.h"
#include "target.h"

tn_status open_target(const char *architecture, gpu_device *device, char *message) {
  tn_status status = hip_open_runtime(message);
  if (status == TN_OK) status = hip_open_compiler(message);
  return status == TN_OK ? hip_describe_target(device, architecture, message) : status;
}

/* The image's notes are MessagePack, where a small number is its own byte. */
bool is_for_target(const gpu_image *image, const gpu_device *device) {
  char lanes[32];
  int length = snprintf(lanes, sizeof lanes, ".wavefront_size%c", device->lanes);
  const Elf64_Ehdr *header = image->data;
  return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_machine == EM_AMDGPU &&
         memmem(image->data, image->bytes, lanes, length);
}
