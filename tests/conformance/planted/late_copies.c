/* One queue of copies serves every stream. It drains before a kernel, a free or a wait. */
#include <pthread.h>
#include <string.h>

#include "planted.h"

enum { QUEUE_CAPACITY = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct waiting_copy {
  void *target;
  const void *source;
  size_t bytes;
} queue[QUEUE_CAPACITY];
static int queued;
static void (*free_memory)(int64_t device, void *memory, uint64_t bytes);

static void drain(void) {
  for (int i = 0; i < queued; i++) memcpy(queue[i].target, queue[i].source, queue[i].bytes);
  queued = 0;
}

void finish_copies(void) {
  pthread_mutex_lock(&lock);
  drain();
  pthread_mutex_unlock(&lock);
}

static tn_status enqueue_copy(void *stream, int64_t target_device, void *target,
                              int64_t source_device, const void *source, uint64_t bytes,
                              char *message) {
  (void)stream, (void)target_device, (void)source_device, (void)message;
  pthread_mutex_lock(&lock);
  if (queued == QUEUE_CAPACITY) drain();
  queue[queued++] = (struct waiting_copy){target, source, bytes};
  pthread_mutex_unlock(&lock);
  return TN_OK;
}

static void finish_and_free(int64_t device, void *memory, uint64_t bytes) {
  finish_copies();
  free_memory(device, memory, bytes);
}

static tn_status create_stream(int64_t device, void **stream, char *message) {
  (void)device, (void)message;
  *stream = queue;
  return TN_OK;
}

static tn_status synchronize(int64_t device, void *stream, char *message) {
  (void)device, (void)stream, (void)message;
  finish_copies();
  return TN_OK;
}

void make_copies_late(tn_plugin *plugin) {
  free_memory = plugin->free;
  plugin->free = finish_and_free;
  plugin->copy = enqueue_copy;
  plugin->stream_create = create_stream;
  plugin->stream_synchronize = synchronize;
}
