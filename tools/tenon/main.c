/* The `tenon` command: finds the subcommand, runs it and reports its error. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"

enum { EXIT_USAGE = 2 };

static const struct command {
  const char *name, *summary;
  int operand_count;
  void (*run)(tn_context *cx, char *const *operands);
} commands[] = {
    {"info", "show the version, the devices, and each plugin that was tried", 0, command_info},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_usage(FILE *stream) {
  fprintf(stream, "Usage: tenon COMMAND\n\n");
  for (int i = 0; i < COMMAND_COUNT; i++) {
    fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
  }
}

static const struct command *find_command(const char *name) {
  for (int i = 0; i < COMMAND_COUNT; i++) {
    if (strcmp(commands[i].name, name) == 0) return &commands[i];
  }
  errx(EXIT_USAGE, "there is no command '%s'; try 'tenon --help'", name);
}

int main(int argc, char **argv) {
  if (argc < 2) {
    print_usage(stderr);
    return EXIT_USAGE;
  }
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "--help") != 0 && strcmp(argv[i], "-h") != 0) continue;
    print_usage(stdout);
    return EXIT_SUCCESS;
  }
  const struct command *command = find_command(argv[1]);
  if (argc - 2 != command->operand_count) {
    errx(EXIT_USAGE, "%s takes %d arguments, but was given %d; try 'tenon --help'", command->name,
         command->operand_count, argc - 2);
  }

  tn_context *cx = tn_context_new();
  command->run(cx, argv + 2);
  if (fflush(stdout) != 0) tn_error_set(cx, TN_ERROR_IO, "cannot write the output", NULL, NULL);
  int status = tn_failed(cx) ? EXIT_FAILURE : EXIT_SUCCESS;
  if (tn_failed(cx)) warnx("%s", tn_error_message(cx));
  tn_context_free(cx);
  return status;
}
