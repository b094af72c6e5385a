/* All that Go sees of C. Every argument and result travels as a word, so that one crossing can
 * make a call's scalars, call any of the library's functions, and read its status. */
#ifndef TENON_GO_BRIDGE_H
#define TENON_GO_BRIDGE_H

#include <stdint.h>

typedef uint64_t tenon_word;

enum { TENON_MOST_WORDS = 32, TENON_SCRATCH_WORDS = 128, TENON_MISSING = -1 };

/* One call. It holds no Go pointer, except as a number while that memory is pinned. */
typedef struct {
  tenon_word words[TENON_MOST_WORDS];      /* the context, and the other arguments */
  tenon_word scratch[TENON_SCRATCH_WORDS]; /* what they point at */
  int32_t scalar_count;
  struct {
    int32_t position, maker; /* this word is a number, for this function to make a scalar of */
  } scalars[TENON_MOST_WORDS];
  int32_t status; /* the context's afterwards, or TENON_MISSING if the library lacks the function */
} tenon_frame;

/* The memory in use on one device. */
typedef struct {
  int64_t bytes;
  char device[32];
} tenon_usage;

/* Opens the library and finds its functions. It returns NULL, or the reason, to be freed. */
char *tenon_open(const char *path);

const char *tenon_function_name(int32_t function);
tenon_word tenon_call(int32_t function, tenon_frame *frame);

/* Calls a function with no status to read; 0 if the library lacks it. */
tenon_word tenon_call_plain(int32_t function, tenon_word a, tenon_word b, tenon_word c,
                            tenon_word d, tenon_word e);

void tenon_release_all(const tenon_word *handles, int64_t count);

/* What is in use on the device of a handle that is a tensor, counting the library's own objects.
 * For any other handle it is those alone. */
tenon_usage tenon_usage_behind(tenon_word cx, tenon_word handle);

/* A C function of a callback's type that runs the callback in this slot of its user's closure. */
tenon_word tenon_shim(int32_t type, int32_t slot);

/* The destructor of a user pointer that is a cgo.Handle. */
tenon_word tenon_destructor(void);

#endif
