/* A block of a device's memory between two runs of guard bytes, with a copy on the host. */
#ifndef CONFORMANCE_BUFFER_H
#define CONFORMANCE_BUFFER_H

#include "kernels/backend.h"

struct buffer {
  size_t size;  /* with the guards */
  size_t start; /* of what lies between them */
  char *before; /* what the host sends */
  char *after;  /* what it gets back */
  char *memory;
};

/* Makes room for `bytes`, which start `skew` bytes past an aligned address. All of `before` holds
 * `filler`. */
struct buffer buffer_new(struct backend *backend, size_t bytes, size_t skew, int filler);

void buffer_send(struct backend *backend, const struct buffer *buffer);
void buffer_fetch(struct backend *backend, const struct buffer *buffer);

/* Whether `after` differs from `before`, and if so where first, in bytes from `start`. */
bool buffer_changed(const struct buffer *buffer, int64_t *offset);

void buffer_free(struct backend *backend, struct buffer *buffer);

#endif
