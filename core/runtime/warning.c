/* The process's warning handler. */
#include <stdarg.h>
#include <stdio.h>

#include "runtime/call.h"
#include "runtime/closure.h"
#include "runtime/error.h"

static closure_slot current_handler;

void warn(const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);

  struct closure *handler = slot_read(&current_handler);
  if (handler) {
    ((tn_warning_handler)handler->function)(message, handler->user);
  } else {
    fprintf(stderr, "tenon: warning: %s\n", message);
  }
  tn_release(handler);
}

void tn_set_warning_handler(tn_context *cx, tn_warning_handler handler, void *user,
                            tn_destructor destroy) {
  call_frame frame;
  if (!call_begin_owning(cx, &frame, "set_warning_handler", user, destroy)) return;
  struct closure *closure = closure_new(cx, (any_function)handler, user, destroy);
  if (closure) slot_write(&current_handler, handler ? closure : NULL);
  call_end(cx, &frame, NULL);
}
