#include "runner/options.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runner/program.h"

enum { DEFAULT_TIMEOUT = 300, LONGEST_TIMEOUT = 1000000 };

static const char usage[] =
    "Usage: tenon-conformance [OPTION...]\n"
    "Checks that a backend computes what PyTorch computes.\n"
    "\n"
    "  --device D        the device to test (default: that of the first --plugin, or else auto)\n"
    "  --plugin FILE     load this plugin ahead of the installed ones; may repeat\n"
    "  --cases FILE      run only the cases in this file; may repeat\n"
    "  --filter GLOB     run only the ids that match; may repeat\n"
    "  --list            print the ids, and run nothing\n"
    "  --json FILE       write each outcome as JSON\n"
    "  --junit FILE      write each outcome as JUnit XML\n"
    "  --timeout S       call a check hung after this many seconds (default: 300)\n"
    "  --max-elements N  skip the cases and kernel checks that need a larger tensor\n"
    "  --help            print this\n"
    "\n"
    "The exit status is 0 if something passed and nothing failed, 2 if the run could not start,\n"
    "and otherwise 1.\n";

static const struct option flags[] = {
    {"device", required_argument, NULL, 'd'},
    {"plugin", required_argument, NULL, 'p'},
    {"cases", required_argument, NULL, 'c'},
    {"filter", required_argument, NULL, 'f'},
    {"list", no_argument, NULL, 'l'},
    {"json", required_argument, NULL, 'j'},
    {"junit", required_argument, NULL, 'u'},
    {"timeout", required_argument, NULL, 't'},
    {"max-elements", required_argument, NULL, 'm'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void append(struct words *words, const char *word) {
  words->at = reallocate(words->at, words->count + 1, sizeof *words->at);
  words->at[words->count++] = word;
}

static int64_t parse_count(const char *flag, const char *text, int64_t most) {
  char *end;
  errno = 0;
  int64_t count = strtoll(text, &end, 10);
  if (errno || *end || count < 1 || count > most) {
    give_up("%s takes a whole number from 1 to %" PRId64 ", not '%s'", flag, most, text);
  }
  return count;
}

struct options options_parse(int count, char **arguments) {
  struct options options = {
      .program = arguments[0], .timeout = DEFAULT_TIMEOUT, .max_elements = INT64_MAX};
  for (int flag; (flag = getopt_long(count, arguments, "", flags, NULL)) != -1;) {
    switch (flag) {
      case 'd': options.device = optarg; break;
      case 'p': append(&options.plugins, optarg); break;
      case 'c': append(&options.cases, optarg); break;
      case 'f': append(&options.filters, optarg); break;
      case 'l': options.list = true; break;
      case 'j': options.json = optarg; break;
      case 'u': options.junit = optarg; break;
      case 't': options.timeout = parse_count("--timeout", optarg, LONGEST_TIMEOUT); break;
      case 'm': options.max_elements = parse_count("--max-elements", optarg, INT64_MAX); break;
      case 'h':
        fputs(usage, stdout);
        options_free(&options);
        exit(EXIT_SUCCESS);
      default: give_up("--help lists the options");
    }
  }
  if (optind < count) give_up("unexpected '%s'; --help lists the options", arguments[optind]);
  return options;
}

void options_free(struct options *options) {
  free(options->plugins.at);
  free(options->cases.at);
  free(options->filters.at);
}

bool options_select(const struct options *options, const char *id) {
  for (int i = 0; i < options->filters.count; i++) {
    const char *filter = options->filters.at[i];
    if (strcmp(filter, id) == 0 || fnmatch(filter, id, 0) == 0) return true;
  }
  return options->filters.count == 0;
}

static void print_shell_word(FILE *out, const char *word) {
  bool plain = *word != '\0';
  for (const char *c = word; *c; c++) plain &= isalnum((unsigned char)*c) || strchr("_-./:+,", *c);
  if (!plain) fputc('\'', out);
  for (const char *c = word; *c; c++) {
    if (*c == '\'') fputs("'\\'", out);
    fputc(*c, out);
  }
  if (!plain) fputc('\'', out);
}

static void print_flag(FILE *out, const char *flag, const char *value) {
  if (!value) return;
  fprintf(out, " %s ", flag);
  print_shell_word(out, value);
}

/* The glob that matches this id and no other. */
static char *literal_glob(const char *id) {
  char *glob = allocate(2 * strlen(id) + 1, 1), *end = glob;
  for (; *id; id++) {
    if (strchr("*?[\\", *id)) *end++ = '\\';
    *end++ = *id;
  }
  return glob;
}

void print_rerun_command(FILE *out, const struct options *options, const char *id,
                         const char *file) {
  for (char **variable = environ; *variable; variable++) {
    const char *equals = strchr(*variable, '=');
    if (!equals || strncmp(*variable, "TENON_", strlen("TENON_")) != 0) continue;
    fprintf(out, "%.*s=", (int)(equals - *variable), *variable);
    print_shell_word(out, equals + 1);
    fputc(' ', out);
  }
  print_shell_word(out, options->program);
  for (int i = 0; i < options->plugins.count; i++) {
    print_flag(out, "--plugin", options->plugins.at[i]);
  }
  print_flag(out, "--device", options->device);
  if (options->cases.count) print_flag(out, "--cases", file);
  if (options->timeout != DEFAULT_TIMEOUT) fprintf(out, " --timeout %" PRId64, options->timeout);
  char *glob = literal_glob(id);
  print_flag(out, "--filter", glob);
  free(glob);
}
