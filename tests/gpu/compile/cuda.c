#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "runtime_compiler.h"
#include "target.h"

enum { NEWEST_CUDA = 15 };

tn_status open_target(const char *architecture, gpu_device *device, char *message) {
  tn_status status = cuda_open_compiler(NEWEST_CUDA, message);
  device->architecture = (int)strtol(architecture + strcspn(architecture, "0123456789"), NULL, 10);
  device->lanes = 32;
  if (status == TN_OK) cuda_describe_target(device);
  return status;
}

bool is_for_target(const gpu_image *image, const gpu_device *device) {
  (void)device;
  const Elf64_Ehdr *header = image->data;
  return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_machine == EM_CUDA;
}
