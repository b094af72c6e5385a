/* Tensors that are still in a file. A format's reader makes these and reads no elements; load.c
 * does that for every format. Both kinds of object are counted, start out owned by the current
 * call, and do not change once the reader has returned. */
#ifndef TENON_IO_STORED_H
#define TENON_IO_STORED_H

#include <tenon/checkpoint.h>

#include "io/source.h"
#include "tensor/shape.h"

/* Elements are read, written and checksummed in pieces of this size. The .tenon format fixes it. */
enum { CHUNK_BYTES = 4 << 20 };

struct stored_storage;

/* Gives a storage's next bytes, little-endian, or sets the error. Each pass over the storage asks
 * for all of its chunks in order, from offset 0, under a write claim on the storage. A pass may be
 * abandoned. Passes over different storages may run at once, so claim what they share. */
typedef void (*storage_decoder)(tn_context *cx, const struct stored_storage *storage,
                                int64_t offset, void *buffer, int64_t bytes);

struct stored_storage {
  struct object object;
  struct source *source;
  int64_t offset; /* in the source; what a decoder makes of it is its own affair */
  int64_t bytes;

  storage_decoder decode; /* NULL if the bytes lie in the source as they are */
  void *decoder;          /* a counted object for `decode` to use, or NULL */
  claim claim;

  bool has_checksums;
  int64_t padding;      /* zeros that must follow */
  uint64_t checksums[]; /* XXH3-64 of each chunk */
};

/* Bytes that lie in a source as they are, which must hold them. Parts of them can be read alone,
 * and by several threads. */
struct stored_storage *stored_storage_new(tn_context *cx, struct source *source, int64_t offset,
                                          int64_t bytes);

/* As stored_storage_new, with a checksum for each chunk, at any alignment. */
struct stored_storage *stored_storage_checked(tn_context *cx, struct source *source, int64_t offset,
                                              int64_t bytes, const void *checksums,
                                              int64_t padding);

/* Bytes that must be inflated, swapped or checked by the format. It retains `decoder`. The caller
 * must have checked that the source could hold that many, since loading allocates them. */
struct stored_storage *stored_storage_encoded(tn_context *cx, struct source *source, int64_t offset,
                                              int64_t bytes, storage_decoder decode, void *decoder);

static inline int64_t chunks_in(int64_t bytes) {
  return bytes / CHUNK_BYTES + (bytes % CHUNK_BYTES != 0);
}

static inline int64_t chunk_size(int64_t bytes, int64_t chunk) {
  int64_t left = bytes - chunk * CHUNK_BYTES;
  return left < CHUNK_BYTES ? left : CHUNK_BYTES;
}

/* Reads and checks one chunk. */
bool read_chunk(tn_context *cx, const struct stored_storage *storage, int64_t chunk, void *buffer);

/* As read_chunk for a storage that has no decoder, on any thread. It does not say what failed. */
bool try_read_chunk(const struct stored_storage *storage, int64_t chunk, void *buffer);

struct tn_stored_tensor {
  struct object object;
  struct stored_storage *storage;
  tn_dtype dtype;
  bool requires_grad;
  int64_t offset; /* in elements */
  int_list shape, strides;
};

/* Whether a tensor can have a shape, and strides unless they are NULL, that a file states. */
bool require_valid_layout(tn_context *cx, const struct source *source, int_list shape,
                          const int64_t *strides);

/* Checks all that it is given, as a file's numbers must be, and that the tensor fits the storage.
 * NULL `strides` are row-major. */
tn_stored_tensor *stored_tensor_new(tn_context *cx, struct stored_storage *storage, tn_dtype dtype,
                                    int_list shape, const int64_t *strides, int64_t offset,
                                    bool requires_grad);

#endif
