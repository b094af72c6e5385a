/* A program's flags, declared once for both parsing and --help. */
#ifndef EXAMPLES_COMMAND_LINE_H
#define EXAMPLES_COMMAND_LINE_H

#include <stdbool.h>
#include <stdint.h>

/* `--name VALUE`, which sets `text`, `number` or `positive`, or with no `value` a bare `--name`,
 * which sets `on`. What is there beforehand is the default, unless the flag would refuse it. */
struct flag {
  const char *name, *value, *help;
  const char **text;
  int64_t *number;
  int64_t least;
  bool required; /* for text */
  double *positive;
  bool *on;
};

enum { MOST_FLAGS = 32 };

struct command_line {
  const char *summary;
  const char *operands; /* how the usage line shows them; NULL if there can be none */
  struct flag flags[MOST_FLAGS];
};

/* Sets the flags, and returns the position in `argv` of the first operand. It exits after --help,
 * and through usage_error after a mistake. */
int parse_command_line(const struct command_line *command, int argc, char **argv);

/* Says what is wrong with the command line, and exits with status 2. */
__attribute__((format(printf, 1, 2), noreturn)) void usage_error(const char *format, ...);

#endif
