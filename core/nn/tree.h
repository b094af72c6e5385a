/* Walking a module and its descendants. Each function checks the root, and claims for reading every
 * module that it visits. */
#ifndef TENON_NN_TREE_H
#define TENON_NN_TREE_H

#include "nn/module.h"

struct walk {
  const char *prefix; /* the root's path; NULL is the empty one */
  bool root_only;
  bool duplicates; /* whether something with several paths comes under each */
};

/* A member that is not None, and where it was found. */
struct place {
  const char *path;
  tn_module *owner;
  const char *name;
  enum role role;
  void *value;
};

typedef struct {
  struct place *at;
  int64_t count;
} place_list;

/* It lasts for the current call; NULL on failure. */
const char *joined_path(tn_context *cx, const char *prefix, const char *name);

/* The root and its descendants by path, each before its children; NULL on failure. */
tn_dict *modules_in(tn_context *cx, tn_module *root, struct walk walk);

/* The members that have one of these roles, module by module, with each one's parameters before
 * its buffers. The list lasts for the current call, and is empty on failure. */
place_list members_in(tn_context *cx, tn_module *root, int roles, struct walk walk);

#endif
