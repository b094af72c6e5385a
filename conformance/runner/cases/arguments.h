/* Turning a case's `args` into C values, by the types in the op's manifest entry. */
#ifndef CONFORMANCE_ARGUMENTS_H
#define CONFORMANCE_ARGUMENTS_H

#include "runner/cases/inputs.h"

/* Room for any C parameter of an op. */
union c_value {
  const void *pointer;
  int64_t integer;
  double real;
  int32_t constant;
  bool flag;
};

struct argument {
  const char *name;
  bool is_list;
  union c_value value; /* for a list, the address of its items */
  int64_t count;       /* of items: -1 for a list that is None, and 1 if it is not a list */
  /* For each item that the case gave as a tensor: what was made, and what is passed. */
  struct input **inputs;
  tn_tensor **tensors;
};

struct arguments {
  struct argument *at;
  size_t count;
};

/* Gives each of the op's arguments its value, in order. */
bool bind_arguments(struct trial *trial, struct arguments *arguments);

/* The argument that the case names under `key`. */
const struct argument *find_argument(struct trial *trial, const struct arguments *arguments,
                                     const char *key, const char *name);

#endif
