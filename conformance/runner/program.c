#include "runner/program.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void give_up(const char *format, ...) {
  fflush(stdout);
  va_list arguments;
  va_start(arguments, format);
  fputs("tenon-conformance: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(EXIT_TROUBLE);
}

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) give_up("no memory for %zu items of %zu bytes", count, size);
  return memory;
}

void *reallocate(void *memory, size_t count, size_t size) {
  void *moved = reallocarray(memory, count, size);
  if (!moved) give_up("no memory for %zu items of %zu bytes", count, size);
  return moved;
}

char *format_text(const char *format, ...) {
  char *text;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) give_up("out of memory");
  return text;
}

char *shared_path(const char *name) {
  char program[PATH_MAX];
  if (!realpath("/proc/self/exe", program)) give_up("cannot find itself: %s", strerror(errno));
  return format_text("%s/share/tenon/%s", dirname(dirname(program)), name);
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
