/* Walking trees of dicts and lists. Every walk enforces the limits of <tenon/checkpoint.h>, and
 * refuses a tree that contains itself. A leaf is any other value but None. */
#ifndef TENON_IO_TREE_H
#define TENON_IO_TREE_H

#include <tenon/checkpoint.h>

#include "runtime/dict.h"
#include "runtime/list.h"

/* The last step of the way to a value. NULL is the root. */
struct tree_path {
  const struct tree_path *parent;
  const void *container;
  const char *key; /* NULL in a list */
  int64_t index;
};

/* For messages: "'optimizer/state/0'", shortened if it is long, or "the root". */
typedef struct {
  char text[200];
} path_text;
path_text format_path(const struct tree_path *path);
#define PATH_TEXT(path) (format_path(path).text)

/* Adds " (in PLACE)" to the context's error, if there is one and the place is not the root. */
void name_place_in_error(tn_context *cx, const char *place);

/* Returns what stands for the leaf in a copy, borrowed or owned by the current call. */
typedef void *(*leaf_function)(tn_context *cx, void *leaf, const struct tree_path *path,
                               void *user);

/* Calls a function on each leaf in order, and claims each dict for reading. */
void visit_leaves(tn_context *cx, void *tree, leaf_function visit, void *user);

/* As visit_leaves, and returns a copy of the tree with the function's results for leaves. `path` is
 * where the tree hangs in a larger one. */
void *map_leaves(tn_context *cx, void *tree, const struct tree_path *path, leaf_function map,
                 void *user);

/* Checks only the limits, of a tree that nobody else has seen. */
bool require_tree_within_limits(tn_context *cx, void *tree);

#endif
