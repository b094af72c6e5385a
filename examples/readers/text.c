#include "readers/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "program/outcome.h"

enum { FIRST_BUFFER = 1 << 20, LARGEST_TEXT = 1 << 30 };

struct bytes {
  uint8_t *at;
  int64_t count;
};

/* A pipe has no size to ask for, so the buffer grows. It returns 0 or an errno. */
static int read_all(FILE *file, struct bytes *bytes) {
  struct stat status;
  if (fstat(fileno(file), &status) == 0 && status.st_size > LARGEST_TEXT) return EFBIG;
  for (int64_t capacity = FIRST_BUFFER; capacity <= LARGEST_TEXT; capacity *= 2) {
    uint8_t *grown = realloc(bytes->at, capacity + 1);
    if (!grown) return ENOMEM;
    bytes->at = grown;
    bytes->count += fread(grown + bytes->count, 1, capacity + 1 - bytes->count, file);
    if (ferror(file)) return errno;
    if (feof(file)) return 0;
  }
  return EFBIG;
}

/* Numbers the distinct bytes in order, and replaces each byte with its number. */
static void tokenize(struct bytes bytes, struct text *text) {
  bool occurs[256] = {false};
  uint8_t token_of[256] = {0};
  for (int64_t i = 0; i < bytes.count; i++) occurs[bytes.at[i]] = true;
  for (int byte = 0; byte < 256; byte++) {
    if (!occurs[byte]) continue;
    token_of[byte] = text->vocab;
    text->alphabet[text->vocab++] = byte;
  }
  for (int64_t i = 0; i < bytes.count; i++) bytes.at[i] = token_of[bytes.at[i]];
}

struct text read_text(tn_context *cx, const char *path) {
  struct text text = {0};
  struct bytes bytes = {0};
  FILE *file = fopen(path, "rb");
  int problem = file ? read_all(file, &bytes) : errno;
  if (problem) {
    set_error(cx, TN_ERROR_IO, "cannot read %s: %s", path,
              problem == EFBIG ? "it is over the limit of 1 GiB" : strerror(problem));
  } else {
    tokenize(bytes, &text);
    text.tokens = tn_from_data(cx, bytes.at, TN_UINT8, TN_INTS(bytes.count), NULL);
  }
  if (file) fclose(file);
  free(bytes.at);
  return text;
}
