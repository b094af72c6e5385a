#include "runtime/usage.h"

#include <pthread.h>

#include "runtime/error.h"
#include "runtime/fault.h"

/* Several threads may read one tensor at once, and each then adds a mark. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void order_use(tn_context *cx, struct usage *usage, struct stream *stream, bool writes) {
  pthread_mutex_lock(&lock);
  struct usage earlier = *usage;
  pthread_mutex_unlock(&lock);

  bool waited = false;
  for (int i = 0; i < (writes ? USAGE_MARKS : 1); i++) {
    struct mark mark = earlier.marks[i];
    if (!mark.stream || mark.stream == stream) continue;
    if (earlier.is_foreign) mark = renewed(mark);
    if (comes_after(stream, mark, !stream)) continue;
    char message[TN_MESSAGE_CAPACITY] = "";
    slot_succeeded(cx, mark.stream->device, await_mark(stream, mark, message), message);
    waited = true;
  }
  if (stream) return;
  cx->synchronizations += waited;
  /* What a device has written may be spoilt, even if it arrived in time. */
  if (waited || earlier.marks[WRITE_MARK].stream) raise_faults(cx);
}

/* The place of this stream's read, or a free one. If none is left, the stream waits for another's
 * read, and its own mark then stands for both. */
static struct mark *place_for_read(struct usage *usage, struct mark *mark) {
  for (int i = WRITE_MARK + 1; i < USAGE_MARKS; i++) {
    if (!usage->marks[i].stream || usage->marks[i].stream == mark->stream) return &usage->marks[i];
  }
  char message[TN_MESSAGE_CAPACITY];
  struct mark *last = &usage->marks[USAGE_MARKS - 1];
  struct mark displaced = usage->is_foreign ? renewed(*last) : *last;
  if (await_mark(mark->stream, displaced, message) != TN_OK) await_mark(NULL, displaced, message);
  *mark = mark_now(mark->stream);
  return last;
}

void note_use(struct usage *usage, struct mark mark, bool writes) {
  pthread_mutex_lock(&lock);
  if (writes) {
    *usage = (struct usage){{[WRITE_MARK] = mark}, usage->is_foreign};
  } else {
    struct mark *place = place_for_read(usage, &mark);
    if (place->stream != mark.stream || place->tick < mark.tick) *place = mark;
  }
  pthread_mutex_unlock(&lock);
}

void begin_foreign_use(struct usage *usage, struct mark mark) {
  note_use(usage, mark, false);
  pthread_mutex_lock(&lock);
  usage->is_foreign = true;
  pthread_mutex_unlock(&lock);
}

void end_foreign_use(struct usage *usage) {
  if (!usage->is_foreign) return;
  for (int i = 0; i < USAGE_MARKS; i++) usage->marks[i] = renewed(usage->marks[i]);
  usage->is_foreign = false;
}

bool is_ready_to_write(const struct usage *usage, struct stream *stream, bool ask) {
  for (int i = 0; i < USAGE_MARKS; i++) {
    if (!comes_after(stream, usage->marks[i], ask)) return false;
  }
  return true;
}

void outwait_usage(const struct usage *usage) {
  char message[TN_MESSAGE_CAPACITY];
  for (int i = 0; i < USAGE_MARKS; i++) await_mark(NULL, usage->marks[i], message);
}
