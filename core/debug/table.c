#include "debug/table.h"

#include <stdio.h>

#include "runtime/call.h"

struct table table_new(tn_context *cx, const char *alignment) {
  return (struct table){alignment, text_new(cx)};
}

void table_add(tn_context *cx, const struct table *table, const char *const *cells) {
  for (size_t column = 0; table->alignment[column] && !failed(cx); column++) {
    int64_t start = table->cells->bytes.count;
    text_add(cx, table->cells, "%s\n", cells[column]);
    for (int64_t i = start; i < table->cells->bytes.count - 1; i++) {
      char *byte = &table->cells->bytes.at[i];
      if ((unsigned char)*byte < ' ') *byte = ' ';
    }
  }
}

/* In characters, not bytes. */
static int width_of(const char *cell) {
  int width = 0;
  for (; *cell != '\n'; cell++) width += (*cell & 0xC0) != 0x80;
  return width;
}

void table_write(tn_context *cx, const struct table *table, struct text *out) {
  size_t columns = strlen(table->alignment), column = 0;
  int *widths = call_allocate(cx, (int64_t)columns, sizeof *widths);
  if (!widths) return;
  for (const char *cell = text_of(table->cells); *cell; cell = strchr(cell, '\n') + 1) {
    if (width_of(cell) > widths[column]) widths[column] = width_of(cell);
    column = (column + 1) % columns;
  }
  int owed = 0; /* spaces are written only once something follows them on the line */
  for (const char *cell = text_of(table->cells); *cell; cell = strchr(cell, '\n') + 1) {
    int length = (int)strcspn(cell, "\n"), padding = widths[column] - width_of(cell);
    bool to_right = table->alignment[column] == 'r';
    if (to_right) owed += padding;
    if (length > 0) text_add(cx, out, "%*s%.*s", owed, "", length, cell);
    owed = (length > 0 ? 0 : owed) + (to_right ? 0 : padding) + 2;
    column = (column + 1) % columns;
    if (column > 0) continue;
    text_add(cx, out, "\n");
    owed = 0;
  }
}

number_text format_count(int64_t count) {
  char digits[24];
  int length = snprintf(digits, sizeof digits, "%" PRId64, count);
  number_text number = {""};
  char *end = number.text;
  for (int i = 0; i < length; i++) {
    if (i > 0 && (length - i) % 3 == 0) *end++ = ',';
    *end++ = digits[i];
  }
  return number;
}

static number_text with_unit(number_text number, const char *unit) {
  size_t length = strlen(number.text);
  snprintf(number.text + length, sizeof number.text - length, " %s", unit);
  return number;
}

number_text format_bytes(int64_t bytes) {
  static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) return with_unit(format_count(bytes), "B");
  double amount = (double)bytes / 1024;
  int unit = 0;
  for (; amount >= 1024; unit++) amount /= 1024;
  return with_unit(format_fixed(amount, 1), units[unit]);
}

number_text format_duration(int64_t nanoseconds) {
  double time = (double)nanoseconds;
  return time < 1e6   ? with_unit(format_fixed(time / 1e3, 2), "us")
         : time < 1e9 ? with_unit(format_fixed(time / 1e6, 2), "ms")
                      : with_unit(format_fixed(time / 1e9, 2), "s");
}
