/* Bringing ranges of stored storages into a device's memory. */
#ifndef TENON_IO_WINDOW_H
#define TENON_IO_WINDOW_H

#include "io/stored.h"
#include "io/tree.h"
#include "runtime/storage.h"

/* The part of a stored storage that some tensors need. */
struct window {
  struct stored_storage *stored;
  int64_t start, end;     /* in bytes */
  bool holds_bools;       /* each byte is to become 0 or 1 */
  struct storage *memory; /* where it goes, or NULL if it is only checked */
  path_text place;        /* of one of its tensors */
};

/* Reads and checks every chunk that the windows touch. Host memory is filled in place, by several
 * threads; another device's goes through a buffer of one chunk. */
void fill_windows(tn_context *cx, const struct window *windows, int64_t count);

#endif
