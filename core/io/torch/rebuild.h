/* Turning what a pickle describes into a tree. Each value is rebuilt once, however often it is
 * referred to, and what must be copied is counted, so the work is in proportion to the file. */
#ifndef TENON_IO_TORCH_REBUILD_H
#define TENON_IO_TORCH_REBUILD_H

#include "io/torch/archive.h"
#include "io/torch/globals.h"
#include "io/tree.h"

struct rebuilder {
  tn_context *cx;
  struct source *source;
  struct archive *archive;
  bool is_big_endian;
  tn_dict *storages; /* by their keys */

  const struct tree_path *path; /* of the value at hand */
  bool error_has_place;
  int depth;
  int64_t copied_bytes;
};

/* The value's handle, owned by the current call. NULL is None, or a failure. */
void *rebuild(struct rebuilder *rebuilder, struct pickled *value);

/* Fails, saying that `what` is not as Python writes it, and returns NULL. */
void *malformed(struct rebuilder *rebuilder, const char *what);

/* Counts bytes that are about to be copied, and says whether they are within the limit. */
bool may_copy(struct rebuilder *rebuilder, int64_t bytes);

/* The rebuilt value if it is bytes; otherwise it fails. */
struct bytes *rebuild_bytes(struct rebuilder *rebuilder, struct pickled *value, const char *what);

/* A tuple's item. NULL stands for anything that is not there, in the arguments and the result. */
static inline struct pickled *item_of(const struct pickled *tuple, int64_t index) {
  bool exists = tuple && tuple->kind == PICKLED_TUPLE && index < tuple->items.count;
  return exists ? tuple->items.at[index] : NULL;
}

static inline bool has_kind(const struct pickled *value, enum pickled_kind kind) {
  return value && value->kind == kind;
}

static inline bool has_role(const struct pickled *value, enum pickled_kind kind, enum role role) {
  return has_kind(value, kind) && value->global->role == role;
}

static inline bool is_word(const struct pickled *value, const char *word) {
  return has_kind(value, PICKLED_TEXT) && span_is(value->bytes, word);
}

/* Whether it is a tuple of integers. The count goes on past TN_MAX_DIMS, by one. */
bool read_integers(const struct pickled *tuple, dim_array *integers);

/* In tensors.c. */
void *rebuild_storage(struct rebuilder *rebuilder, const struct pickled *id);
void *rebuild_tensor(struct rebuilder *rebuilder, enum role role, const struct pickled *arguments);

/* In numpy.c. */
void *rebuild_numpy(struct rebuilder *rebuilder, const struct pickled *call);

#endif
