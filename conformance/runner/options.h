/* The command line. */
#ifndef CONFORMANCE_OPTIONS_H
#define CONFORMANCE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The values of a flag that may repeat. */
struct words {
  const char **at;
  int count;
};

struct options {
  const char *program;
  const char *device, *json, *junit; /* NULL if not given */
  struct words plugins, cases, filters;
  bool list;
  int64_t timeout; /* seconds for each check */
  int64_t max_elements;
};

/* Exits if the command line is wrong or asks for help. */
struct options options_parse(int count, char **arguments);

void options_free(struct options *options);

/* Whether the filters let this id through. */
bool options_select(const struct options *options, const char *id);

/* Prints a shell command that runs one check as this run did. `file` may be NULL. */
void print_rerun_command(FILE *out, const struct options *options, const char *id,
                         const char *file);

#endif
