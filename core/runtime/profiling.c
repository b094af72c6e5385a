/* Starting and stopping a profile, and the application's ranges in one. */
#include <tenon/device.h>
#include <tenon/profiler.h>

#include "runtime/arguments.h"
#include "runtime/profiler.h"

static const tn_profiler_options defaults = {.max_events = 1000000, .synchronize = true};

void tn_profiler_options_init(tn_profiler_options *options, uint64_t size) {
  init_options(options, size, &defaults, sizeof defaults);
}

tn_profiler *tn_profiler_start(tn_context *cx, const tn_profiler_options *options) {
  call_frame frame;
  if (!call_begin(cx, &frame, "profiler_start")) return NULL;
  tn_profiler_options chosen = defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  require_at_least(cx, chosen.max_events, 0, "max_events");
  if (profiling(cx)) store_error(cx, TN_ERROR_STATE, "a profiler is running; stop it first");
  if (chosen.synchronize) tn_synchronize(cx, NULL); /* or the first op would pay for earlier work */
  struct profiler *profiler = call_end(cx, &frame, profiler_new(cx));
  if (!profiler) return NULL;
  profiler->max_spans = chosen.max_events;
  profiler->record_shapes = chosen.record_shapes;
  profiler->synchronizes = chosen.synchronize;
  cx->profiler = tn_retain(profiler);
  return (tn_profiler *)profiler;
}

void tn_profiler_stop(tn_context *cx) {
  if (!cx || !profiling(cx)) return;
  profiler_finish(cx->profiler);
  REPLACE(&cx->profiler, NULL);
}

void tn_profiler_range_push(tn_context *cx, const char *name) {
  if (!cx || !profiling(cx)) return;
  call_frame frame;
  bool opened = false;
  if (call_begin(cx, &frame, "profiler_range_push")) {
    opened = require_pointer(cx, name, "name") && span_open(cx, SPAN_RANGE, name, "");
    call_end(cx, &frame, NULL);
  }
  cx->profiler->lost_ranges += !opened;
}

void tn_profiler_range_pop(tn_context *cx) {
  if (!cx || !profiling(cx)) return;
  struct profiler *profiler = cx->profiler;
  int64_t open = profiler->open.count;
  if (profiler->lost_ranges > 0) {
    profiler->lost_ranges--;
  } else if (open > 0 && profiler->open.at[open - 1].span.row->kind == SPAN_RANGE) {
    spans_close(profiler, open - 1);
  }
}
