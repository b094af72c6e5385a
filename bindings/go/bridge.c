#include "bridge.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

#include "_cgo_export.h"

struct function {
  const char *name;
  tenon_word (*call)(void *address, const tenon_word *words);
};

static double real_of(tenon_word word) {
  double real;
  memcpy(&real, &word, sizeof real);
  return real;
}

static tenon_word word_of(double real) {
  tenon_word word;
  memcpy(&word, &real, sizeof word);
  return word;
}

#include "generated.h"

enum { OBJECT_BYTES = 256 }; /* roughly, for a tensor's header or a step of a graph */

static void *addresses[FUNCTION_COUNT];

#define CALL(function, ...) \
  functions[function].call(addresses[function], (const tenon_word[]){__VA_ARGS__})

/* dlerror's text belongs to the thread, which a goroutine may leave between two calls. */
char *tenon_open(const char *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) return strdup(dlerror());
  for (int i = 0; i < FUNCTION_COUNT; i++) addresses[i] = dlsym(library, functions[i].name);
  return NULL;
}

const char *tenon_function_name(int32_t function) {
  return functions[function].name;
}

tenon_word tenon_call(int32_t function, tenon_frame *frame) {
  frame->status = TENON_MISSING;
  if (!addresses[function]) return 0;
  tenon_word *words = frame->words, cx = words[0];
  for (int i = 0; i < frame->scalar_count; i++) {
    tenon_word *number = &words[frame->scalars[i].position];
    *number = CALL(frame->scalars[i].maker, cx, *number);
  }
  tenon_word result = functions[function].call(addresses[function], words);
  for (int i = 0; i < frame->scalar_count; i++) CALL(tn_release, words[frame->scalars[i].position]);
  frame->status = (int32_t)CALL(tn_error_code, cx);
  return result;
}

tenon_word tenon_call_plain(int32_t function, tenon_word a, tenon_word b, tenon_word c,
                            tenon_word d, tenon_word e) {
  return addresses[function] ? CALL(function, a, b, c, d, e) : 0;
}

void tenon_release_all(const tenon_word *handles, int64_t count) {
  for (int64_t i = 0; i < count; i++) CALL(tn_release, handles[i]);
}

tenon_usage tenon_usage_behind(tenon_word cx, tenon_word handle) {
  enum { ANY_KIND = 0, TENSOR = 1 };
  tenon_usage usage = {OBJECT_BYTES * (int64_t)CALL(tn_live_objects, ANY_KIND), ""};
  if (CALL(tn_kind_of, handle) != TENSOR) return usage;
  CALL(tn_device_of, cx, handle, (tenon_word)usage.device, sizeof usage.device);
  usage.bytes += (int64_t)CALL(tn_memory_allocated, cx, (tenon_word)usage.device);
  CALL(tn_error_clear, cx); /* an estimate must not fail the call that it follows */
  return usage;
}

tenon_word tenon_shim(int32_t type, int32_t slot) {
  return (tenon_word)shims[type][slot];
}

static void destroy(void *user) {
  if (user) tenonDestroy((tenon_word)user);
}

tenon_word tenon_destructor(void) {
  return (tenon_word)destroy;
}
