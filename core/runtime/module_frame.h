/* Which module a context is running, for errors and profiles to name. */
#ifndef TENON_RUNTIME_MODULE_FRAME_H
#define TENON_RUNTIME_MODULE_FRAME_H

#include "runtime/bytes.h"
#include "runtime/context.h"

/* One call of a module. It lives on the stack. */
struct module_frame {
  struct module_frame *outer;
  struct tn_module *module;       /* NULL in a frame that only brings a watcher */
  struct module_watcher *watcher; /* see nn/call.h; usually NULL */
  /* A string such as "blocks.2.qkv: Linear". Finding it takes time, so only anomaly mode and a
   * profiler have it found before something fails; otherwise it is NULL. */
  struct bytes *label;
};

/* Whether the context's error says which module it came from. */
bool error_names_module(const tn_context *cx);

/* Adds a label to the message of the context's error, unless it has one or memory has run out. */
void name_module_in_error(tn_context *cx, const char *label);

#endif
