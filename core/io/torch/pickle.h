/* Python's pickle protocols 2 to 5, read as a description and never run.
 *
 * Where Python would import a name, the reader looks it up in the caller's table, and where Python
 * would call something, the reader notes the call. The result is a graph, not a tree: a value may
 * be reached by any number of paths, or from itself. Time and memory are linear in the input. */
#ifndef TENON_IO_TORCH_PICKLE_H
#define TENON_IO_TORCH_PICKLE_H

#include "runtime/heap.h"

enum pickled_kind {
  PICKLED_NONE,
  PICKLED_BOOL,
  PICKLED_INT,
  PICKLED_LONG, /* an integer beyond 64 bits, as little-endian bytes in two's complement */
  PICKLED_FLOAT,
  PICKLED_TEXT,
  PICKLED_BYTES,
  PICKLED_TUPLE,
  PICKLED_LIST, /* or a set */
  PICKLED_DICT,
  PICKLED_GLOBAL,
  PICKLED_CALL,
  PICKLED_PERSISTENT, /* something that is kept outside the pickle, and named by `arguments` */
};

struct byte_span {
  const char *at;
  int64_t count;
};

struct pickled {
  enum pickled_kind kind;
  bool has_pairs; /* `items` are keys and values in turn */
  union {
    int64_t integer;
    double real;
    struct byte_span bytes; /* lies in the input */
    struct {
      const struct global *global;
      struct pickled *arguments, *state;
    };
  };
  VECTOR(struct pickled *) items; /* what it holds; for a call, what was added to the result */
  struct pickled *made_before;

  /* For the caller, which meets a value as often as it is referred to. */
  enum { UNSEEN, UNDER_WAY, REBUILT } progress;
  void *rebuilt;
};

/* The caller's entry for `module.name`. It fails for one that is not allowed. */
typedef const struct global *(*global_finder)(tn_context *cx, struct byte_span module,
                                              struct byte_span name);

/* The pickle's value, which lasts until the current call ends; NULL on failure. */
struct pickled *unpickle(tn_context *cx, struct byte_span input, global_finder find_global);

static inline bool span_is(struct byte_span span, const char *text) {
  return (size_t)span.count == strlen(text) && memcmp(span.at, text, (size_t)span.count) == 0;
}

#endif
