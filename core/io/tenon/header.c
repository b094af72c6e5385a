#include "io/tenon/header.h"

#include <xxhash.h>

/* As in PNG's, the first and last bytes do not survive a transfer as text. */
static const uint8_t magic[8] = {0x89, 'T', 'E', 'N', 'O', 'N', '\r', '\n'};

bool starts_like_tenon(const struct file_head *head, const struct source *source) {
  (void)source;
  if (head->count < (int64_t)sizeof magic) {
    return memcmp(head->bytes, magic, (size_t)head->count) == 0;
  }
  int wrong = 0;
  for (size_t i = 0; i < sizeof magic; i++) wrong += head->bytes[i] != magic[i];
  return wrong <= 1;
}

static uint64_t checksum_of(const struct tenon_header *header) {
  return XXH3_64bits(header, offsetof(struct tenon_header, checksum));
}

struct tenon_header header_for(const struct bytes *tree, int64_t file_bytes) {
  struct tenon_header header = {
      .version = FORMAT_VERSION,
      .tree_bytes = (uint64_t)tree->count,
      .file_bytes = (uint64_t)file_bytes,
      .tree_checksum = XXH3_64bits(tree->data, (size_t)tree->count),
  };
  memcpy(header.magic, magic, sizeof magic);
  header.checksum = checksum_of(&header);
  return header;
}

static bool require_length(tn_context *cx, const struct source *source, uint64_t stated) {
  uint64_t actual = (uint64_t)source->bytes;
  if (actual < stated) {
    return refuse(cx, TN_ERROR_IO, "%s is truncated: it ends at byte %" PRIu64 " of %" PRIu64,
                  source->name, actual, stated);
  }
  return actual == stated ||
         refuse_damaged(cx, source, "it should end at byte %" PRIu64 ", but goes on to %" PRIu64,
                        stated, actual);
}

bool read_header(tn_context *cx, const struct source *source, struct tenon_header *header) {
  if (!source_holds(cx, source, 0, sizeof *header, "the header") ||
      !source_read(cx, source, 0, header, sizeof *header)) {
    return false;
  }
  if (header->checksum != checksum_of(header) || memcmp(header->magic, magic, sizeof magic) != 0) {
    return refuse_damaged(cx, source, "the header at bytes 0 to 63 fails its checksum");
  }
  if (header->version > FORMAT_VERSION) {
    return refuse(cx, TN_ERROR_UNSUPPORTED,
                  "%s is in format %" PRIu64 ", and needs a newer Tenon; this one reads up to %d",
                  source->name, header->version, FORMAT_VERSION);
  }
  if (header->version == 0 || header->reserved[0] != 0 || header->reserved[1] != 0) {
    return refuse_damaged(cx, source, "the header has version 0, or reserved bytes that are set");
  }
  return require_length(cx, source, header->file_bytes);
}
