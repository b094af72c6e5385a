/* The programs that a run on the simulator left in a folder. */
#ifndef TENON_TESTS_PROGRAMS_H
#define TENON_TESTS_PROGRAMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct program {
  const char *path;
  char *function; /* the name of its entry */
  char *source;
  /* One of Tenon's own ends with GPU_ENTRY(function, instance...). Programs that are the same up to
   * there can be compiled together. For a user's, `instance` is NULL. */
  size_t shared_length;
  const char *instance;
};

/* Those for cards of this many lanes, with the ones that can be compiled together side by side.
 * They last for the process. */
struct program *read_programs(const char *folder, int lanes, size_t *count);

bool have_same_start(const struct program *program, const struct program *other);

/* Which of the embedded .cu files the program is from; for a user's, the number of them. */
int file_number(const struct program *program);

/* Prints each of the embedded files' kernels that none of the programs is a variant of, and gives
 * their number. */
int report_missing_kernels(const struct program *programs, size_t count);

/* A checksum of the embedded files that the source includes, directly or not. */
uint64_t checksum_of_includes(const char *source);

#endif
