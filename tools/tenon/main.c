/* The `tenon` command: finds the subcommand, runs it and reports its error. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"

enum { JSON = 1, VERIFY, ENTRY, STRIP_PREFIXES, MAX_SHARD_BYTES };

static const struct option no_flags[] = {{0}};

static const struct option inspect_flags[] = {
    {"json", no_argument, NULL, JSON},
    {"verify", no_argument, NULL, VERIFY},
    {0},
};

static const struct option convert_flags[] = {
    {"entry", required_argument, NULL, ENTRY},
    {"strip-prefixes", no_argument, NULL, STRIP_PREFIXES},
    {"max-shard-bytes", required_argument, NULL, MAX_SHARD_BYTES},
    {0},
};

static const struct command {
  const char *name;
  int operand_count;
  const struct option *flags;
  void (*run)(tn_context *cx, const struct request *request);
} commands[] = {
    {"info", 0, no_flags, command_info},
    {"inspect", 1, inspect_flags, command_inspect},
    {"convert", 2, convert_flags, command_convert},
};

static const char usage[] =
    "Usage: tenon COMMAND\n"
    "\n"
    "  info                   show the version, the devices, and each plugin that was tried\n"
    "\n"
    "  inspect FILE           show a checkpoint's tree, with shapes, dtypes and sizes\n"
    "    --json               as JSON\n"
    "    --verify             read every tensor, and fail if one is damaged\n"
    "\n"
    "  convert IN OUT         rewrite a checkpoint in the format that OUT ends in:\n"
    "                         .tenon, .safetensors, .safetensors.index.json or .npy\n"
    "    --entry KEY          only this entry of its top dict\n"
    "    --strip-prefixes     without `module.` and `_orig_mod.` before the keys\n"
    "    --max-shard-bytes N  the elements in each file beside an index; 5000000000\n";

static const struct command *find_command(const char *name) {
  for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
    if (strcmp(commands[i].name, name) == 0) return &commands[i];
  }
  errx(EXIT_USAGE, "there is no command '%s'; try 'tenon --help'", name);
}

static int64_t shard_bytes(const char *text) {
  char *end = NULL;
  errno = 0;
  long long number = strtoll(text, &end, 10);
  if (errno == 0 && !*end && number > 0) return number;
  errx(EXIT_USAGE, "--max-shard-bytes takes a positive whole number, not '%s'", text);
}

/* `argv` starts at the command's name. */
static struct request parse_request(const struct command *command, int argc, char **argv) {
  struct request request = {0};
  for (int flag; (flag = getopt_long(argc, argv, "", command->flags, NULL)) != -1;) {
    switch (flag) {
      case JSON: request.json = true; break;
      case VERIFY: request.verify = true; break;
      case ENTRY: request.entry = optarg; break;
      case STRIP_PREFIXES: request.strip_prefixes = true; break;
      case MAX_SHARD_BYTES: request.max_shard_bytes = shard_bytes(optarg); break;
      default: errx(EXIT_USAGE, "try 'tenon --help'");
    }
  }
  if (argc - optind != command->operand_count) {
    errx(EXIT_USAGE, "%s takes %d arguments, but was given %d; try 'tenon --help'", command->name,
         command->operand_count, argc - optind);
  }
  request.operands = argv + optind;
  return request;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    fputs(usage, stderr);
    return EXIT_USAGE;
  }
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "--help") != 0 && strcmp(argv[i], "-h") != 0) continue;
    fputs(usage, stdout);
    return EXIT_SUCCESS;
  }
  const struct command *command = find_command(argv[1]);
  struct request request = parse_request(command, argc - 1, argv + 1);

  tn_context *cx = tn_context_new();
  tn_scope_open(cx);
  command->run(cx, &request);
  tn_scope_close(cx);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    tn_error_set(cx, TN_ERROR_IO, "cannot write the output", NULL, NULL);
  }
  int status = tn_failed(cx) ? EXIT_FAILURE : EXIT_SUCCESS;
  if (tn_failed(cx)) warnx("%s", tn_error_message(cx));
  tn_context_free(cx);
  return status;
}
