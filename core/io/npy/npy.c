/* numpy's .npy: a magic, a version, the header's length, the header, and one dense array. The
 * header is a Python literal, such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/format.h"
#include "io/npy/array.h"

static const char magic[] = "\x93NUMPY";

enum { MAGIC_BYTES = 6, LENGTH_OFFSET = 8, NEWEST_VERSION = 3, ALIGNMENT = 64 };

struct header {
  bool has_type, has_order, has_shape;
  struct numpy_type type;
  bool is_fortran;
  dim_array shape; /* its count goes on past TN_MAX_DIMS */
};

/* Steps over spaces and then, if it comes next, over the token. */
static bool accept_token(const char **text, const char *token) {
  *text += strspn(*text, " \t\r\n");
  if (strncmp(*text, token, strlen(token)) != 0) return false;
  *text += strlen(token);
  return true;
}

static bool parse_string(const char **text, const char **start, size_t *length) {
  if (!accept_token(text, "'") && !accept_token(text, "\"")) return false;
  const char *end = strchr(*text, (*text)[-1]);
  if (!end) return false;
  *start = *text;
  *length = (size_t)(end - *text);
  *text = end + 1;
  return true;
}

static bool parse_shape(const char **text, dim_array *shape) {
  if (!accept_token(text, "(")) return false;
  while (!accept_token(text, ")")) {
    if (!isdigit((unsigned char)**text)) return false;
    char *end = NULL;
    int64_t extent = strtoll(*text, &end, 10);
    if (shape->count < TN_MAX_DIMS) shape->at[shape->count] = extent;
    shape->count++;
    *text = end + (*end == 'L'); /* as Python 2 wrote it */
    if (!accept_token(text, ",")) return accept_token(text, ")");
  }
  return true;
}

static bool is_word(const char *start, size_t length, const char *word) {
  return length == strlen(word) && memcmp(start, word, length) == 0;
}

static bool parse_entry(const char **text, struct header *header) {
  const char *word = NULL;
  size_t length = 0;
  if (!parse_string(text, &word, &length) || !accept_token(text, ":")) return false;
  if (is_word(word, length, "shape") && !header->has_shape) {
    header->has_shape = true;
    return parse_shape(text, &header->shape);
  }
  if (is_word(word, length, "fortran_order")) {
    header->has_order = true;
    header->is_fortran = accept_token(text, "True");
    return header->is_fortran || accept_token(text, "False");
  }
  if (!is_word(word, length, "descr")) return false;
  header->has_type = true;
  header->type.kind = 'V'; /* what stays if a list of fields stands for the code */
  if (!parse_string(text, &word, &length)) return false;
  header->type = numpy_type_of(word, (int64_t)length);
  return true;
}

static bool parse_header(const char **text, struct header *header) {
  if (!accept_token(text, "{")) return false;
  for (bool more = true; !accept_token(text, "}"); more = accept_token(text, ",")) {
    if (!more || !parse_entry(text, header)) return false;
  }
  return header->has_type && header->has_order && header->has_shape;
}

static bool recognises(const struct file_head *head, const struct source *source) {
  (void)source;
  return memcmp(head->bytes, magic, MAGIC_BYTES) == 0;
}

static tn_stored_tensor *read_array(tn_context *cx, struct source *source, int version) {
  uint32_t length = 0;
  int64_t start = LENGTH_OFFSET + (version == 1 ? 2 : 4);
  source_read(cx, source, LENGTH_OFFSET, &length, start - LENGTH_OFFSET);
  const char *text = source_read_header(cx, source, start, length, "its header");
  if (!text) return NULL;
  const char *position = text;
  struct header header = {0};
  if (!parse_header(&position, &header)) {
    if (header.type.kind == 'V') dtype_for_numpy(cx, source, header.type);
    return fail_damaged(cx, source, "its header makes no sense at byte %" PRId64,
                        start + (position - text));
  }
  return numpy_array(cx, source, start + length, header.type, LIST(header.shape),
                     header.is_fortran);
}

static struct file_contents read_npy(tn_context *cx, struct source *source) {
  uint8_t version[2] = {0};
  source_read(cx, source, MAGIC_BYTES, version, sizeof version);
  if (version[0] < 1 || version[0] > NEWEST_VERSION || version[1] != 0) {
    store_error(cx, TN_ERROR_UNSUPPORTED, "%s is .npy version %d.%d, and Tenon reads 1.0 to %d.0",
                source->name, version[0], version[1], NEWEST_VERSION);
  }
  return (struct file_contents){read_array(cx, source, version[0]), .version = version[0]};
}

/* Version 1 has room for any header of ours, and every reader knows it. */
static void write_array(tn_context *cx, struct sink *sink, tn_tensor *tensor) {
  struct numpy_type type = numpy_type_for(tensor->dtype);
  char header[512];
  int length = snprintf(header, sizeof header,
                        "{'descr': '%c%c%" PRId64 "', 'fortran_order': False, 'shape': (",
                        type.size == 1 ? '|' : '<', type.kind, type.size);
  for (int64_t d = 0; d < tensor->ndim; d++) {
    const char *separator = d < tensor->ndim - 1 ? ", " : d == 0 ? "," : "";
    length += sprintf(header + length, "%" PRId64 "%s", tensor->shape[d], separator);
  }
  length += sprintf(header + length, "), }");
  const int start = LENGTH_OFFSET + sizeof(uint16_t);
  while ((start + length + 1) % ALIGNMENT != 0) header[length++] = ' ';
  header[length++] = '\n';

  sink_begin(cx, sink, start + length + tensor->numel * type.size);
  sink_write(cx, sink, magic, MAGIC_BYTES);
  sink_write(cx, sink, (uint8_t[]){1, 0}, 2);
  sink_write(cx, sink, &(uint16_t){(uint16_t)length}, sizeof(uint16_t));
  sink_write(cx, sink, header, length);
  sink_write_tensor(cx, sink, tensor, NULL);
}

static void write_npy(tn_context *cx, struct sink *sink, void *tree,
                      const tn_save_options *options) {
  tn_tensor *tensor = tree;
  if (tn_kind_of(tree) != TN_KIND_TENSOR) {
    store_error(cx, TN_ERROR_ARGUMENT, "a .npy file holds one tensor, not %s",
                kind_phrase(tn_kind_of(tree)));
  } else if (options->metadata && options->metadata->entries.count > 0) {
    store_error(cx, TN_ERROR_ARGUMENT, "a .npy file has no room for metadata");
  } else if (numpy_type_for(tensor->dtype).size == 0) {
    store_error(cx, TN_ERROR_DTYPE, "numpy has no %s; convert the tensor to float32",
                DTYPE_TEXT(tensor));
  } else {
    write_array(cx, sink, tensor);
  }
}

const struct file_format npy_format = {
    .id = TN_FILE_NPY,
    .name = "npy",
    .ending = ".npy",
    .recognises = recognises,
    .read = read_npy,
    .write = write_npy,
};
