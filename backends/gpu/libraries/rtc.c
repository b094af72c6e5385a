#include "libraries/rtc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RTC_OUT_OF_MEMORY = 1 };

void gpu_rtc_set_target(const gpu_rtc *rtc, const char *const *options, gpu_device *device) {
  snprintf(device->target, sizeof device->target, "%s", rtc->name);
  for (; *options; options++) {
    size_t length = strlen(device->target);
    snprintf(device->target + length, sizeof device->target - length, " %s", *options);
  }
}

/* The text that keys the cache is the one that is obeyed, so the two cannot disagree. */
static unsigned compile_for(const gpu_rtc *rtc, void *program, const gpu_device *device) {
  char words[sizeof device->target], *rest = NULL;
  snprintf(words, sizeof words, "%s", device->target + strlen(rtc->name));
  const char *options[GPU_RTC_MOST_OPTIONS];
  int count = 0;
  for (char *word = strtok_r(words, " ", &rest); word && count < GPU_RTC_MOST_OPTIONS;
       word = strtok_r(NULL, " ", &rest)) {
    options[count++] = word;
  }
  return rtc->compile(program, count, options);
}

static unsigned create(const gpu_rtc *rtc, const char *source, void **program) {
  const char **texts = malloc(sizeof *texts * 2 * gpu_file_count);
  if (!texts) return RTC_OUT_OF_MEMORY;
  const char **names = texts + gpu_file_count;
  for (int i = 0; i < gpu_file_count; i++) {
    texts[i] = gpu_files[i].text;
    names[i] = gpu_files[i].name;
  }
  unsigned result = rtc->create(program, source, "kernel.cu", gpu_file_count, texts, names);
  free(texts);
  return result;
}

/* hipRTC does not end its log with a zero, so there is one after the bytes. */
static unsigned take(const struct gpu_rtc_output *output, void *program, gpu_image *image) {
  size_t bytes = 0;
  unsigned result = output->size(program, &bytes);
  if (result) return result;
  char *data = calloc(bytes + 1, 1);
  result = data ? output->read(program, data) : RTC_OUT_OF_MEMORY;
  if (result) {
    free(data);
  } else {
    *image = (gpu_image){.data = data, .bytes = bytes};
  }
  return result;
}

static tn_status explain(const gpu_rtc *rtc, void *program, unsigned result, gpu_image *image,
                         char *message) {
  gpu_image log = {0};
  if (program) take(&rtc->log, program, &log);
  gpu_fail(message, TN_ERROR_BACKEND, "%s could not compile a kernel: %s", rtc->name,
           log.bytes > 1 ? (const char *)log.data : rtc->explain(result));
  image->log = log.data;
  return result == RTC_OUT_OF_MEMORY ? TN_ERROR_MEMORY : TN_ERROR_BACKEND;
}

tn_status gpu_rtc_compile(const gpu_rtc *rtc, const struct gpu_rtc_output *code,
                          const gpu_device *device, const char *source, gpu_image *image,
                          char *message) {
  void *program = NULL;
  unsigned result = create(rtc, source, &program);
  if (!result) result = compile_for(rtc, program, device);
  if (!result) result = take(code, program, image);
  tn_status status = result ? explain(rtc, program, result, image, message) : TN_OK;
  if (program) rtc->destroy(&program);
  return status;
}
