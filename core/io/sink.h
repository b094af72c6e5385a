/* Where a file's bytes go: to a path, which they reach only when the sink is committed, or to
 * memory. A sink belongs to the current call. Each function does nothing after an error. */
#ifndef TENON_IO_SINK_H
#define TENON_IO_SINK_H

#include "io/replacement.h"
#include "runtime/bytes.h"
#include "tensor/tensor.h"

struct sink {
  const char *path; /* NULL for memory */
  bool sync;
  bool is_committed;
  struct replacement *file;
  struct bytes *memory;
  int64_t bytes, position;
  int64_t flushed; /* how much the disk has been asked to start on */
};

/* A writer of several files makes one for each, and commits those itself. `path` is copied. */
struct sink *sink_to_path(tn_context *cx, const char *path, bool sync);
struct sink *sink_to_memory(tn_context *cx);

/* Comes before any write, and states the whole length, so that memory is allocated once. */
void sink_begin(tn_context *cx, struct sink *sink, int64_t bytes);

/* Appends bytes; with NULL, zeros. */
void sink_write(tn_context *cx, struct sink *sink, const void *data, int64_t bytes);

/* Changes bytes that have been written. */
void sink_rewrite(tn_context *cx, struct sink *sink, int64_t offset, const void *data,
                  int64_t bytes);

/* Appends the elements of a claimed tensor of any layout and device, in row-major order, holding
 * only one chunk at a time. `checksums` is NULL, or gets the XXH3-64 of each chunk. */
void sink_write_tensor(tn_context *cx, struct sink *sink, tn_tensor *tensor, uint64_t *checksums);

/* Puts the file in its place, once. Exactly the stated length must have been written. */
void sink_commit(tn_context *cx, struct sink *sink);

#endif
