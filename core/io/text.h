/* Text that comes from a file, or goes into one. */
#ifndef TENON_IO_TEXT_H
#define TENON_IO_TEXT_H

#include "io/tree.h"

/* Whether the bytes are UTF-8 without a zero, as a string must be. */
bool is_text(const char *bytes, int64_t count);

/* For messages: any bytes in quotes, shortened, and with '?' for what a terminal cannot show. */
path_text quote_bytes(const char *bytes, int64_t count);
#define QUOTED(string) (quote_bytes(string, (int64_t)strlen(string)).text)

#endif
