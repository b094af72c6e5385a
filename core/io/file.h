/* Files that are open for reading. */
#ifndef TENON_IO_FILE_H
#define TENON_IO_FILE_H

#include "io/format.h"

struct tn_file {
  struct object object;
  tn_file_format format;
  struct file_contents contents; /* owned */
};

/* Detects the format and reads the tree. It accepts the NULL of a source that failed to open. */
tn_file *file_from_source(tn_context *cx, struct source *source);

#endif
