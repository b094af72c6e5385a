#include "program/command_line.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void point_to_help(void) {
  fprintf(stderr, "Try '%s --help'.\n", program_invocation_short_name);
  exit(2);
}

void usage_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vwarnx(format, arguments);
  va_end(arguments);
  point_to_help();
}

static void print_help(const struct command_line *command, int count) {
  printf("Usage: %s", program_invocation_short_name);
  for (const struct flag *flag = command->flags; flag < command->flags + count; flag++) {
    if (flag->required) printf(" --%s %s", flag->name, flag->value);
  }
  printf(" [FLAG...]");
  if (command->operands) printf(" %s", command->operands);
  printf("\n\n%s\n\n", command->summary);
  for (const struct flag *flag = command->flags; flag < command->flags + count; flag++) {
    int width = printf("  --%s %s", flag->name, flag->value ? flag->value : "");
    printf("%*s %s", 20 - width, "", flag->help);
    if (flag->text && *flag->text) printf(" (default: %s)", *flag->text);
    if (flag->number && *flag->number >= flag->least) {
      printf(" (default: %" PRId64 ")", *flag->number);
    }
    if (flag->positive && *flag->positive > 0) printf(" (default: %g)", *flag->positive);
    putchar('\n');
  }
}

static int64_t number_in(const char *text, const struct flag *flag) {
  char *end = NULL;
  errno = 0;
  int64_t number = strtoll(text, &end, 10);
  if (errno == ERANGE) usage_error("--%s %s is out of range", flag->name, text);
  if (end == text || *end || number < flag->least) {
    usage_error("--%s takes a whole number of at least %" PRId64 ", not '%s'", flag->name,
                flag->least, text);
  }
  return number;
}

static double positive_in(const char *text, const struct flag *flag) {
  char *end = NULL;
  double number = strtod(text, &end);
  if (*end || !isfinite(number) || number <= 0)
    usage_error("--%s takes a number above 0, not '%s'", flag->name, text);
  return number;
}

int parse_command_line(const struct command_line *command, int argc, char **argv) {
  enum { HELP = 'h', FIRST_FLAG = 256 };
  struct option options[MOST_FLAGS + 2] = {{"help", no_argument, NULL, HELP}};
  int count = 0;
  for (; count < MOST_FLAGS && command->flags[count].name; count++) {
    const struct flag *flag = &command->flags[count];
    int argument = flag->value ? required_argument : no_argument;
    options[count + 1] = (struct option){flag->name, argument, NULL, FIRST_FLAG + count};
  }

  const char *given[MOST_FLAGS] = {NULL};
  for (int found; (found = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
    if (found == HELP) {
      print_help(command, count);
      exit(EXIT_SUCCESS);
    }
    if (found < FIRST_FLAG) point_to_help(); /* getopt_long has said what is wrong */
    given[found - FIRST_FLAG] = optarg ? optarg : "";
  }
  if (optind < argc && !command->operands) usage_error("unexpected argument '%s'", argv[optind]);

  for (int i = 0; i < count; i++) {
    const struct flag *flag = &command->flags[i];
    if (!given[i] && flag->required) usage_error("--%s %s is required", flag->name, flag->value);
    if (given[i] && flag->text) *flag->text = given[i];
    if (given[i] && flag->number) *flag->number = number_in(given[i], flag);
    if (given[i] && flag->positive) *flag->positive = positive_in(given[i], flag);
    if (given[i] && flag->on) *flag->on = true;
  }
  return optind;
}
