/* What the program needs of the system, and cannot go on without. */
#ifndef CONFORMANCE_PROGRAM_H
#define CONFORMANCE_PROGRAM_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define PRINTS(format_position) \
  __attribute__((format(printf, format_position, (format_position) + 1)))

/* The exit status of a run that could not start or could not write its report. */
enum { EXIT_TROUBLE = 2 };

/* Says why on stderr, and exits with EXIT_TROUBLE. In a worker, that fails the current check. */
__attribute__((noreturn)) PRINTS(1) void give_up(const char *format, ...);

/* As calloc, realloc and asprintf, but they give up when memory runs out. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *reallocate(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) PRINTS(1) char *format_text(const char *format, ...);

/* The path of something in the share/tenon of the program's own tree. The caller frees it. */
char *shared_path(const char *name);

/* A monotonic clock. */
double seconds_now(void);

#endif
