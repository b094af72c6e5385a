#include "readers/idx.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "program/outcome.h"

enum { LARGEST_DATA = 1 << 30 };

struct idx_file {
  gzFile stream; /* zlib passes through a file that is not gzipped */
  char path[PATH_MAX];
};

static void reject(tn_context *cx, const struct idx_file *file, const char *reason) {
  set_error(cx, TN_ERROR_IO, "cannot read %s: %s", file->path, reason);
}

/* Says whether the file had that many more bytes. One that is damaged is an error. */
static bool try_read(tn_context *cx, struct idx_file *file, void *data, int64_t count) {
  if (tn_failed(cx)) return false;
  int64_t got = gzread(file->stream, data, count);
  int status = Z_OK;
  gzerror(file->stream, &status);
  if (status == Z_ERRNO) reject(cx, file, strerror(errno));
  if (status == Z_BUF_ERROR) reject(cx, file, "it is truncated");
  if (status != Z_OK) reject(cx, file, "its gzip data is damaged");
  return got == count;
}

static void read_exactly(tn_context *cx, struct idx_file *file, void *data, int64_t count) {
  if (!try_read(cx, file, data, count)) reject(cx, file, "it is truncated");
}

static tn_tensor *read_contents(tn_context *cx, struct idx_file *file, int dims) {
  uint8_t word[4] = {0};
  read_exactly(cx, file, word, 4);
  if (memcmp(word, (uint8_t[]){0, 0, 8}, 3) != 0)
    reject(cx, file, "it is not an IDX file of bytes");
  if (word[3] != dims) {
    set_error(cx, TN_ERROR_IO, "cannot read %s: it should have %d dimensions, but has %d",
              file->path, dims, word[3]);
  }
  int64_t shape[TN_MAX_DIMS], bytes = 1;
  for (int d = 0; d < dims && !tn_failed(cx); d++) {
    read_exactly(cx, file, word, 4);
    shape[d] = (int64_t)word[0] << 24 | word[1] << 16 | word[2] << 8 | word[3];
    bytes *= shape[d];
    if (bytes == 0) reject(cx, file, "it is empty");
    if (bytes > LARGEST_DATA) reject(cx, file, "its data is over the limit of 1 GiB");
  }
  tn_tensor *data = tn_empty(cx, shape, dims, TN_UINT8, "cpu", TN_CONTIGUOUS_FORMAT);
  read_exactly(cx, file, tn_host_data(cx, data), bytes);
  /* Reading past the end is also what makes zlib verify its checksum. */
  if (try_read(cx, file, word, 1)) reject(cx, file, "it is longer than its header says");
  return data;
}

tn_tensor *read_idx(tn_context *cx, const char *folder, const char *name, int dims) {
  struct idx_file file = {0};
  errno = ENOENT;
  for (int gzipped = 0; gzipped <= 1 && !file.stream && errno == ENOENT; gzipped++) {
    snprintf(file.path, sizeof file.path, "%s/%s%s", folder, name, gzipped ? ".gz" : "");
    file.stream = gzopen(file.path, "rb");
  }
  if (!file.stream) {
    set_error(cx, TN_ERROR_IO, "cannot open %s/%s or its .gz: %s", folder, name, strerror(errno));
    return NULL;
  }
  char device[64];
  tn_device_name(cx, NULL, device, sizeof device);
  tn_scope_open(cx);
  tn_tensor *data = read_contents(cx, &file, dims);
  gzclose(file.stream);
  data = tn_to(cx, data, device, TN_DTYPE_DEFAULT, false, false, TN_PRESERVE_FORMAT);
  return tn_scope_close_keep(cx, data);
}
