#include "kernels/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "runner/program.h"

/* Enough for an overrun by an unrolled loop of the widest vectors. */
enum { GUARD_BYTES = 8 * TN_MEMORY_ALIGNMENT };

struct buffer buffer_new(struct backend *backend, size_t bytes, size_t skew, int filler) {
  size_t start = GUARD_BYTES + skew, size = start + bytes + GUARD_BYTES;
  return (struct buffer){.size = size,
                         .start = start,
                         .before = memset(reallocate(NULL, size, 1), filler, size),
                         .after = reallocate(NULL, size, 1),
                         .memory = backend_allocate(backend, size)};
}

void buffer_send(struct backend *backend, const struct buffer *buffer) {
  backend_upload(backend, buffer->memory, buffer->before, buffer->size);
}

void buffer_fetch(struct backend *backend, const struct buffer *buffer) {
  backend_download(backend, buffer->after, buffer->memory, buffer->size);
}

bool buffer_changed(const struct buffer *buffer, int64_t *offset) {
  if (memcmp(buffer->before, buffer->after, buffer->size) == 0) return false;
  size_t at = 0;
  while (buffer->before[at] == buffer->after[at]) at++;
  *offset = (int64_t)at - (int64_t)buffer->start;
  return true;
}

void buffer_free(struct backend *backend, struct buffer *buffer) {
  backend_free(backend, buffer->memory, buffer->size);
  free(buffer->before);
  free(buffer->after);
}
