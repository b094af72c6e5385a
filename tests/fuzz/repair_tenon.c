#include <xxhash.h>

#include "io/tenon/flatbuffer.h"
#include "io/tenon/header.h"
#include "targets.h"

static void repair_storage(const struct storage_row *row, const uint8_t *data, size_t data_size) {
  if (row->offset > data_size || row->bytes > data_size - row->offset) return;
  int64_t bytes = (int64_t)row->bytes;
  for (int64_t chunk = 0; chunk < chunks_in(bytes) && chunk < row->checksum_count; chunk++) {
    uint64_t checksum =
        XXH3_64bits(data + row->offset + chunk * CHUNK_BYTES, (size_t)chunk_size(bytes, chunk));
    memcpy((char *)row->checksums + chunk * (int64_t)sizeof checksum, &checksum, sizeof checksum);
  }
}

static void repair_tree(uint8_t *tree, size_t tree_size, size_t rest) {
  size_t data_start = tree_size + (size_t)padding_after((int64_t)tree_size);
  if (data_start > rest) return;
  /* In a damaged tree a checksum can lie on top of anything, so each write is followed by a check.
   */
  struct tree_summary summary;
  for (int64_t i = 0; verify_tree(tree, (int64_t)tree_size, &summary) && i < summary.storage_count;
       i++) {
    struct storage_row row;
    read_storage_row(tree, i, &row);
    repair_storage(&row, tree + data_start, rest - data_start);
  }
}

void repair_tenon(uint8_t *file, size_t size) {
  struct tenon_header *header = (struct tenon_header *)file;
  if (size < sizeof *header) return;
  header->file_bytes = size;
  if (header->tree_bytes <= size - sizeof *header) {
    repair_tree(file + sizeof *header, header->tree_bytes, size - sizeof *header);
    header->tree_checksum = XXH3_64bits(file + sizeof *header, header->tree_bytes);
  }
  header->checksum = XXH3_64bits(header, offsetof(struct tenon_header, checksum));
}
