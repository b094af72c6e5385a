/* Text in aligned columns, and quantities as people read them. */
#ifndef TENON_DEBUG_TABLE_H
#define TENON_DEBUG_TABLE_H

#include "nn/text.h"

struct table {
  const char *alignment; /* 'l' or 'r' for each column */
  struct text *cells;    /* each ends with a newline */
};

/* An empty table, which lasts for the current call. */
struct table table_new(tn_context *cx, const char *alignment);

/* Appends a row with a cell for each column. A control character is shown as a space. */
void table_add(tn_context *cx, const struct table *table, const char *const *cells);
#define TABLE_ROW(cx, table, ...) table_add(cx, table, (const char *const[]){__VA_ARGS__})

void table_write(tn_context *cx, const struct table *table, struct text *out);

/* Each lasts to the end of the statement: 1,234,567; 3.2 MiB; 41.07 ms. */
number_text format_count(int64_t count);
number_text format_bytes(int64_t bytes);
number_text format_duration(int64_t nanoseconds);
#define COUNT_TEXT(count) (format_count(count).text)
#define BYTES_TEXT(bytes) (format_bytes(bytes).text)
#define DURATION_TEXT(nanoseconds) (format_duration(nanoseconds).text)

#endif
