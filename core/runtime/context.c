#include "runtime/context.h"

#include <pthread.h>
#include <stdlib.h>
#include <tenon/profiler.h>
#include <unistd.h>

#include "runtime/call.h"
#include "runtime/error.h"
#include "runtime/fault.h"

bool in_forked_child;

static void note_fork(void) {
  in_forked_child = true;
}

/* A process that forks before its first context has nothing to lose, so its child may use Tenon. */
static void watch_for_forks(void) {
  pthread_atfork(NULL, NULL, note_fork);
}

int64_t tn_version(void) {
  return TN_VERSION_MAJOR * 10000 + TN_VERSION_MINOR * 100 + TN_VERSION_PATCH;
}

tn_context *tn_context_new(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_for_forks);

  tn_context *cx = calloc(1, sizeof *cx);
  if (!cx) return NULL;
  cx->modes.grad_enabled = true;
  cx->modes.autocast.cache_enabled = true;
  uint64_t seed = 0;
  if (getentropy(&seed, sizeof seed) != 0) warn("the system gave no random seed, so it is 0");
  cx->generator = tn_generator_new(cx, seed);
  if (cx->generator || in_forked_child) return cx;
  tn_error_clear(cx);
  tn_context_free(cx);
  return NULL;
}

void tn_context_free(tn_context *cx) {
  if (!cx || cx->position.callbacks > 0) return;
  if (!in_forked_child) {
    free_fault_records(cx);
    if (failed(cx) && !cx->error.was_read)
      warn("an error was never read: %s", tn_error_message(cx));
  }
  tn_error_clear(cx);
  tn_profiler_stop(cx);
  release_owned(cx, 0);
  tn_release(cx->generator);
  tn_release(cx->casts);
  free(cx->owned.at);
  free(cx->claims.at);
  free(cx);
}
