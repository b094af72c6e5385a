#include "runtime_compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libraries/rtc.h"
#include "runtime.h"

enum { FIRST_WITH_32_LANES = 0x1000 /* gfx1000 */ };

static gpu_rtc hiprtc;
static struct gpu_rtc_output code;

tn_status hip_open_compiler(char *message) {
  static const gpu_symbol symbols[] = {GPU_RTC_SYMBOLS(hiprtc, "hiprtc")
                                           GPU_RTC_OUTPUT(code, "hiprtcGetCode"){0}};
  char reason[TN_MESSAGE_CAPACITY];
  /* Early in ROCm 5 it was a part of the runtime, and until ROCm 7 it was in both. */
  if (gpu_open_library(&hip_toolkit, GPU_FILES(hip.release->compiler), symbols, reason) < 0 &&
      gpu_open_library(&hip_toolkit, GPU_FILES(hip.release->runtime), symbols, message) < 0) {
    return gpu_fail(message, TN_ERROR_DEVICE,
                    "hipRTC, ROCm's run-time compiler, is not installed (%s); put it on "
                    "LD_LIBRARY_PATH, or set ROCM_PATH",
                    reason);
  }
  /* hiprtcVersion gives the same number in every release. */
  snprintf(hiprtc.name, sizeof hiprtc.name, "hipRTC %s", hip.version);
  return TN_OK;
}

tn_status hip_describe_target(gpu_device *device, const char *architecture, char *message) {
  device->architecture = strncmp(architecture, "gfx", 3) ? 0 : strtol(architecture + 3, NULL, 16);
  if (!device->architecture || strchr(architecture, ' ')) {
    return gpu_fail(message, TN_ERROR_DEVICE, "HIP gives '%s' as a card's architecture",
                    architecture);
  }
  /* This is the width that the compiler writes for. The runtime can be told to report 64 for an
   * RDNA card, but runs a kernel as it was compiled. */
  device->lanes = device->architecture < FIRST_WITH_32_LANES ? 64 : 32;
  /* With its features, the compiler can assume the card's settings of xnack and sramecc. */
  char option[160];
  snprintf(option, sizeof option, "--gpu-architecture=%s", architecture);
  gpu_rtc_set_target(&hiprtc, (const char *[]){option, "-std=c++17", "-O3", "-w", NULL}, device);
  return TN_OK;
}

tn_status hip_compile(const gpu_device *device, const char *source, gpu_image *image,
                      char *message) {
  return gpu_rtc_compile(&hiprtc, &code, device, source, image, message);
}
