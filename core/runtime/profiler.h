/* Recording how long calls take. A call that wants to be seen in a profile starts with
 *
 *     if (profiling(cx)) profile_call(cx, SPAN_OPTIMIZER, "optimizer_step", "");
 *
 * and needs nothing at its end: the span closes when the call lets go of what it owns. */
#ifndef TENON_RUNTIME_PROFILER_H
#define TENON_RUNTIME_PROFILER_H

#include "runtime/dict.h"
#include "runtime/meter.h"

enum span_kind { SPAN_OP, SPAN_BACKWARD, SPAN_MODULE, SPAN_OPTIMIZER, SPAN_RANGE };

/* "op", "backward" and so on. */
extern const char *const span_kind_names[];

/* The sums over all spans of one kind, name and shapes. Times are in nanoseconds. */
struct profile_row {
  struct object object;
  enum span_kind kind;
  const char *name, *shapes;
  int64_t calls, self_time, total_time, bytes;
  int64_t open_spans; /* one that is inside another of its row adds nothing to the totals */
  char text[];
};

struct span {
  struct profile_row *row;
  int64_t start, duration;   /* from the profiler's start */
  int64_t bytes;             /* allocated during it */
  int64_t peak, tensor_peak; /* the most that the meter showed during it */
  bool inside_op;            /* another op, or a derivative, made this call */
};

struct open_span {
  struct span span;
  int64_t children_time, allocated_before, peak_before, tensor_peak_before;
};

/* Only its context touches it while it runs, and nothing changes it afterwards. */
struct profiler {
  struct object object;
  atomic_bool stopped;
  bool record_shapes, synchronizes;
  bool met_stream; /* a kernel ran on a device that works asynchronously */
  int64_t max_spans, dropped_spans;
  int64_t lost_ranges; /* those whose push failed, and whose pop must close nothing */
  int64_t origin, duration;
  struct meter *meter;
  tn_dict *rows;
  VECTOR(struct span) spans; /* in the order in which they closed */
  VECTOR(struct open_span) open;
};

static inline bool profiling(const tn_context *cx) {
  return __builtin_expect(cx->profiler != NULL, false);
}

/* An empty profiler whose clock has started, owned by the current call; NULL on failure. */
struct profiler *profiler_new(tn_context *cx);

/* Closes every span and stops the clock. */
void profiler_finish(struct profiler *profiler);

/* Checks that the application's handle is a profiler that has stopped; NULL on failure. */
const struct profiler *finished_profile(tn_context *cx, const void *handle);

/* What the reader of a profile that met a stream has to know about its times. */
const char *timing_caveat(const struct profiler *profiler);

/* Opens a span in the context's profiler, and says whether it could. */
bool span_open(tn_context *cx, enum span_kind kind, const char *name, const char *shapes);

/* Closes the innermost spans until `count` are open. */
void spans_close(struct profiler *profiler, int64_t count);

/* Opens a span that lasts until the current call ends. */
__attribute__((cold)) void profile_call(tn_context *cx, enum span_kind kind, const char *name,
                                        const char *shapes);

/* After a kernel has been queued on a stream: waits for it, if the profiler is to time it. */
__attribute__((cold)) void profile_queued_kernel(tn_context *cx, struct device *device);

#endif
