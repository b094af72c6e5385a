/* The fixed start of a .tenon file. Every version keeps the magic, the version and the header's own
 * checksum where they are, so that an older Tenon can tell a newer file from a damaged one. */
#ifndef TENON_IO_TENON_HEADER_H
#define TENON_IO_TENON_HEADER_H

#include "io/format.h"

enum { FORMAT_VERSION = 1, FILE_ALIGNMENT = 64 };

struct tenon_header {
  uint8_t magic[8];
  uint64_t version;
  uint64_t tree_bytes;
  uint64_t file_bytes;
  uint64_t tree_checksum;
  uint64_t reserved[2]; /* zeros */
  uint64_t checksum;    /* of all that precedes it */
};

_Static_assert(sizeof(struct tenon_header) == FILE_ALIGNMENT, "the tree starts aligned");

/* The zeros that take a length to the next aligned one. */
static inline int64_t padding_after(int64_t bytes) {
  return -bytes & (FILE_ALIGNMENT - 1);
}

/* Also true of a file with a damaged magic, or cut within it, so that the error can say so. */
bool starts_like_tenon(const struct file_head *head, const struct source *source);

struct tenon_header header_for(const struct bytes *tree, int64_t file_bytes);

/* Reads the header, and checks it and the file's length. */
bool read_header(tn_context *cx, const struct source *source, struct tenon_header *header);

#endif
