/* NVRTC and hipRTC, which have one interface under two sets of names. Neither needs a GPU. */
#ifndef TENON_GPU_RTC_H
#define TENON_GPU_RTC_H

#include "libraries/loader.h"

enum { GPU_RTC_MOST_OPTIONS = 6 };

/* Each function gives 0, or a code that `explain` knows. */
typedef struct gpu_rtc {
  char name[32]; /* with its version, such as "NVRTC 13.0" */
  unsigned (*create)(void **program, const char *source, const char *name, int file_count,
                     const char *const *texts, const char *const *names);
  unsigned (*compile)(void *program, int option_count, const char *const *options);
  unsigned (*destroy)(void **program);
  const char *(*explain)(unsigned result);
  /* Text or code that a compilation leaves. */
  struct gpu_rtc_output {
    unsigned (*size)(void *program, size_t *bytes);
    unsigned (*read)(void *program, char *memory);
  } log;
} gpu_rtc;

#define GPU_RTC_OUTPUT(output, getter) \
  {getter "Size", (void **)&(output).size}, {getter, (void **)&(output).read},
#define GPU_RTC_SYMBOLS(rtc, prefix)                      \
  {prefix "CreateProgram", (void **)&(rtc).create},       \
      {prefix "CompileProgram", (void **)&(rtc).compile}, \
      {prefix "DestroyProgram", (void **)&(rtc).destroy}, \
      {prefix "GetErrorString", (void **)&(rtc).explain}, \
      GPU_RTC_OUTPUT((rtc).log, prefix "GetProgramLog")

/* Sets the device's `target`. The options end with NULL, and have no spaces. */
void gpu_rtc_set_target(const gpu_rtc *rtc, const char *const *options, gpu_device *device);

/* Compiles with the options in the device's `target`, and reads `code` into the image. */
tn_status gpu_rtc_compile(const gpu_rtc *rtc, const struct gpu_rtc_output *code,
                          const gpu_device *device, const char *source, gpu_image *image,
                          char *message);

#endif
