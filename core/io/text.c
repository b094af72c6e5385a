#include "io/text.h"

path_text quote_bytes(const char *bytes, int64_t count) {
  char clean[sizeof(path_text) + 1] = "";
  if (count > (int64_t)sizeof(path_text)) count = sizeof(path_text);
  memcpy(clean, bytes, (size_t)count);
  mend_text(clean, count);
  return format_path(&(struct tree_path){.key = clean});
}
