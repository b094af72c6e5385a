/* Any file as a sequence of tokens, one for each of its distinct bytes. */
#ifndef EXAMPLES_TEXT_H
#define EXAMPLES_TEXT_H

#include <tenon/tenon.h>

struct text {
  tn_tensor *tokens; /* uint8 [bytes], on the default device */
  int64_t vocab;
  uint8_t alphabet[256]; /* the byte of each token */
};

/* Reads a file or a pipe of at most 1 GiB. It fails by setting the context's error. */
struct text read_text(tn_context *cx, const char *path);

#endif
