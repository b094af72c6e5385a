#include "runtime_compiler.h"

#include <nvrtc.h>
#include <stdio.h>

#include "libraries/rtc.h"
#include "toolkit.h"

enum { MOST_ARCHITECTURES = 64 };

#define NVRTC_FUNCTIONS(X) X(nvrtcVersion) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)

static struct {
  NVRTC_FUNCTIONS(GPU_FUNCTION)
  gpu_rtc rtc;
  struct gpu_rtc_output cubin, ptx;
  int major, minor;
  int architectures[MOST_ARCHITECTURES]; /* ascending */
  int architecture_count;
} nvrtc;

/* NVRTC looks for this library on the loader's path only, and fails to compile without it. */
static void open_builtins(void) {
  char file[48], ignored[TN_MESSAGE_CAPACITY];
  snprintf(file, sizeof file, "libnvrtc-builtins.so.%d.%d", nvrtc.major, nvrtc.minor);
  gpu_open_library(&cuda_toolkit, GPU_FILES(file), &(gpu_symbol){0}, ignored);
}

tn_status cuda_open_compiler(int newest_major, char *message) {
#define SYMBOL(name) GPU_SYMBOL(nvrtc, name)
  static const gpu_symbol symbols[] = {NVRTC_FUNCTIONS(SYMBOL) GPU_RTC_SYMBOLS(nvrtc.rtc, "nvrtc")
                                           GPU_RTC_OUTPUT(nvrtc.cubin, "nvrtcGetCUBIN")
                                               GPU_RTC_OUTPUT(nvrtc.ptx, "nvrtcGetPTX"){0}};
  char reason[TN_MESSAGE_CAPACITY];
  if (!cuda_open_newest("libnvrtc", newest_major, symbols, reason)) {
    return gpu_fail(message, TN_ERROR_DEVICE,
                    "NVRTC, the CUDA toolkit's run-time compiler, is not installed (%s); put it on "
                    "LD_LIBRARY_PATH, or set CUDA_HOME",
                    reason);
  }
  if (nvrtc.nvrtcVersion(&nvrtc.major, &nvrtc.minor) != NVRTC_SUCCESS ||
      nvrtc.nvrtcGetNumSupportedArchs(&nvrtc.architecture_count) != NVRTC_SUCCESS ||
      nvrtc.architecture_count > MOST_ARCHITECTURES ||
      nvrtc.nvrtcGetSupportedArchs(nvrtc.architectures) != NVRTC_SUCCESS) {
    return gpu_fail(message, TN_ERROR_BACKEND, "NVRTC does not say which GPUs it serves");
  }
  snprintf(nvrtc.rtc.name, sizeof nvrtc.rtc.name, "NVRTC %d.%d", nvrtc.major, nvrtc.minor);
  open_builtins();
  return TN_OK;
}

const char *cuda_compiler_name(void) {
  return nvrtc.rtc.name;
}

/* The newest architecture that the compiler knows and the card can run; 0 if there is none. A card
 * that the compiler does not know gets PTX, which the driver finishes. */
static int nearest_known(int architecture) {
  int known = 0;
  for (int i = 0; i < nvrtc.architecture_count && nvrtc.architectures[i] <= architecture; i++) {
    known = nvrtc.architectures[i];
  }
  return known;
}

void cuda_describe_target(gpu_device *device) {
  int known = nearest_known(device->architecture);
  char architecture[48];
  snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d",
           known == device->architecture ? "sm" : "compute", known);
  /* It leaves out textures and the device runtime, whose declarations take long to read. */
  const char *minimal = nvrtc.major * 100 + nvrtc.minor >= 1204 ? "--minimal" : NULL;
  const char *options[] = {architecture, "--std=c++17", "--disable-warnings", minimal, NULL};
  gpu_rtc_set_target(&nvrtc.rtc, options, device);
}

tn_status cuda_compile(const gpu_device *device, const char *source, gpu_image *image,
                       char *message) {
  int known = nearest_known(device->architecture);
  if (!known) {
    return gpu_fail(message, TN_ERROR_DEVICE, "%s is sm_%d, and %s compiles for sm_%d and later",
                    device->name, device->architecture, nvrtc.rtc.name, nvrtc.architectures[0]);
  }
  return gpu_rtc_compile(&nvrtc.rtc, known == device->architecture ? &nvrtc.cubin : &nvrtc.ptx,
                         device, source, image, message);
}
