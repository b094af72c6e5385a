#include "runtime_compiler.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "library.h"

enum { OLDEST_MAJOR = 12, MOST_ARCHITECTURES = 64, MOST_FILES = 256 };

/* clang-format off */
#define NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
  X(nvrtcCreateProgram) X(nvrtcCompileProgram) X(nvrtcDestroyProgram) \
  X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) \
  X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX)
/* clang-format on */

static struct {
  NVRTC_FUNCTIONS(CUDA_FUNCTION)
  int major, minor;
  char name[32];
  int architectures[MOST_ARCHITECTURES]; /* ascending */
  int architecture_count;
} nvrtc;

tn_status cuda_open_compiler(int newest_major, char *message) {
#define SYMBOL(name) CUDA_SYMBOL(nvrtc, name)
  static const cuda_symbol symbols[] = {NVRTC_FUNCTIONS(SYMBOL){0}};
  char file[32], reason[TN_MESSAGE_CAPACITY];
  tn_status status = TN_ERROR_DEVICE;
  for (int major = newest_major; major >= OLDEST_MAJOR && status != TN_OK; major--) {
    snprintf(file, sizeof file, "libnvrtc.so.%d", major);
    status = cuda_open_library(file, symbols, major == newest_major ? reason : message);
  }
  if (status != TN_OK) {
    return gpu_fail(message, status,
                    "NVRTC, the CUDA toolkit's run-time compiler, is not installed (%s); put it on "
                    "LD_LIBRARY_PATH, or set CUDA_HOME",
                    reason);
  }
  if (nvrtc.nvrtcVersion(&nvrtc.major, &nvrtc.minor) != NVRTC_SUCCESS ||
      nvrtc.nvrtcGetNumSupportedArchs(&nvrtc.architecture_count) != NVRTC_SUCCESS ||
      nvrtc.architecture_count > MOST_ARCHITECTURES ||
      nvrtc.nvrtcGetSupportedArchs(nvrtc.architectures) != NVRTC_SUCCESS) {
    return gpu_fail(message, TN_ERROR_BACKEND, "%s does not say which GPUs it serves", file);
  }
  snprintf(nvrtc.name, sizeof nvrtc.name, "NVRTC %d.%d", nvrtc.major, nvrtc.minor);
  return TN_OK;
}

const char *cuda_compiler_name(void) {
  return nvrtc.name;
}

struct options {
  char architecture[48];
  bool is_ptx;
  const char *at[4];
  int count;
};

/* A card that is newer than the compiler gets PTX, which the driver finishes. */
static void choose_options(struct options *options, int architecture) {
  int known = architecture;
  for (int i = 0; i < nvrtc.architecture_count && nvrtc.architectures[i] <= architecture; i++) {
    known = nvrtc.architectures[i];
  }
  *options = (struct options){.is_ptx = known != architecture,
                              .at = {options->architecture, "--std=c++17", "--disable-warnings"},
                              .count = 3};
  snprintf(options->architecture, sizeof options->architecture, "--gpu-architecture=%s_%d",
           options->is_ptx ? "compute" : "sm", known);
  /* It leaves out textures and the device runtime, whose declarations take long to read. */
  if (nvrtc.major * 100 + nvrtc.minor >= 1204) options->at[options->count++] = "--minimal";
}

void cuda_describe_target(gpu_device *device) {
  struct options options;
  choose_options(&options, device->architecture);
  size_t length = snprintf(device->target, sizeof device->target, "%s", nvrtc.name);
  for (int i = 0; i < options.count; i++) {
    length +=
        snprintf(device->target + length, sizeof device->target - length, " %s", options.at[i]);
  }
}

static tn_status explain(nvrtcProgram program, nvrtcResult result, char *message) {
  size_t bytes = 0;
  if (program) nvrtc.nvrtcGetProgramLogSize(program, &bytes);
  char *log = bytes > 1 ? calloc(bytes, 1) : NULL;
  if (log) nvrtc.nvrtcGetProgramLog(program, log);
  gpu_fail(message, TN_ERROR_BACKEND, "%s could not compile a kernel: %s", nvrtc.name,
           log ? log : nvrtc.nvrtcGetErrorString(result));
  free(log);
  return result == NVRTC_ERROR_OUT_OF_MEMORY ? TN_ERROR_MEMORY : TN_ERROR_BACKEND;
}

static nvrtcResult take_image(nvrtcProgram program, bool is_ptx, gpu_image *image) {
  size_t bytes = 0;
  nvrtcResult result = (is_ptx ? nvrtc.nvrtcGetPTXSize : nvrtc.nvrtcGetCUBINSize)(program, &bytes);
  if (result != NVRTC_SUCCESS) return result;
  *image = (gpu_image){malloc(bytes), bytes};
  if (!image->data) return NVRTC_ERROR_OUT_OF_MEMORY;
  return (is_ptx ? nvrtc.nvrtcGetPTX : nvrtc.nvrtcGetCUBIN)(program, image->data);
}

tn_status cuda_compile(const gpu_device *device, const char *source, gpu_image *image,
                       char *message) {
  const char *names[MOST_FILES], *texts[MOST_FILES];
  int count = 0;
  for (; count < gpu_file_count && count < MOST_FILES; count++) {
    names[count] = gpu_files[count].name;
    texts[count] = gpu_files[count].text;
  }
  struct options options;
  choose_options(&options, device->architecture);

  nvrtcProgram program = NULL;
  nvrtcResult result = nvrtc.nvrtcCreateProgram(&program, source, "kernel.cu", count, texts, names);
  if (result == NVRTC_SUCCESS) {
    result = nvrtc.nvrtcCompileProgram(program, options.count, options.at);
  }
  if (result == NVRTC_SUCCESS) result = take_image(program, options.is_ptx, image);
  tn_status status = result == NVRTC_SUCCESS ? TN_OK : explain(program, result, message);
  if (program) nvrtc.nvrtcDestroyProgram(&program);
  return status;
}
