/* The zip that torch.save writes, through libzip. Its records lie in one folder of any name. */
#ifndef TENON_IO_TORCH_ARCHIVE_H
#define TENON_IO_TORCH_ARCHIVE_H

#include "io/stored.h"
#include "runtime/bytes.h"

/* It is counted, and starts out owned by the current call. */
struct archive;

struct archive *archive_open(tn_context *cx, struct source *source);

/* Whether there is a record, such as "data.pkl". */
bool archive_has(struct archive *archive, const char *record);

/* Whether the zip's first file has this ending. */
bool archive_starts_with_a(struct archive *archive, const char *ending);

/* The whole of a record that does not hold elements. */
struct bytes *archive_read(tn_context *cx, struct archive *archive, const char *record);

/* A record, unread. If `swap_width` is over 1, it has big-endian elements of that size. */
struct stored_storage *archive_storage(tn_context *cx, struct archive *archive, const char *record,
                                       int64_t swap_width);

#endif
