/* The Python names that a pickle may use, and what Tenon takes each to mean. */
#ifndef TENON_IO_TORCH_GLOBALS_H
#define TENON_IO_TORCH_GLOBALS_H

#include "io/torch/pickle.h"

enum role {
  ROLE_TYPE, /* only ever an argument, such as a defaultdict's factory */
  ROLE_DICT,
  ROLE_NAMESPACE, /* an object that is only its attributes */
  ROLE_SEQUENCE,
  ROLE_TEXT, /* a subclass of str */
  ROLE_BYTES,
  ROLE_ENCODE, /* how protocol 2 spells bytes */
  ROLE_PATH,
  ROLE_DEVICE,
  ROLE_DTYPE,
  ROLE_STORAGE,
  ROLE_TENSOR,
  ROLE_TENSOR_WITH_DTYPE,
  ROLE_TENSOR_WITH_ATTRIBUTES,
  ROLE_PARAMETER,
  ROLE_NUMPY_DTYPE,
  ROLE_NUMPY_SCALAR,
  ROLE_NUMPY_ARRAY,
  ROLE_NUMPY_BUFFER,
};

struct global {
  const char *module, *name;
  enum role role;
  const char *dtype; /* the name of a storage's; Tenon may lack it */
};

/* A global_finder. */
const struct global *find_global(tn_context *cx, struct byte_span module, struct byte_span name);

#endif
