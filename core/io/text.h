/* Text that comes from a file, or goes into one. */
#ifndef TENON_IO_TEXT_H
#define TENON_IO_TEXT_H

#include "io/tree.h"
#include "runtime/utf8.h"

/* For messages: any bytes in quotes, shortened, and with '?' for what a terminal cannot show. */
path_text quote_bytes(const char *bytes, int64_t count);
#define QUOTED(string) (quote_bytes(string, (int64_t)strlen(string)).text)

#endif
