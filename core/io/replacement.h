/* A new file that takes the place of the one at a path all at once, or never. */
#ifndef TENON_IO_REPLACEMENT_H
#define TENON_IO_REPLACEMENT_H

#include <limits.h>

#include "runtime/error.h"

/* It is counted. If it dies before it is committed, nothing of it is left. */
struct replacement {
  struct object object;
  int descriptor;        /* to write to */
  int folder;            /* of the file that the path leads to, through any symbolic links */
  char name[PATH_MAX];   /* of that file, in `folder` */
  char interim_name[48]; /* empty while the new file has no name */
  char path[];           /* as it was given */
};

/* The new file has the old one's permissions and, where that is allowed, its owner. */
struct replacement *replacement_new(tn_context *cx, const char *path);

/* With `sync`, the file and then its name are on the disk when it returns. */
bool replacement_commit(tn_context *cx, struct replacement *replacement, bool sync);

/* Is false, and stores errno as the reason why the file cannot be written. */
bool refuse_to_write(tn_context *cx, const struct replacement *replacement);

#endif
