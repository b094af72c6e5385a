#include "runner/report.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 100, LONGEST_CASE_SHOWN = 1500 };

/* The ways in which an op's cases ran, as bits. */
enum route { NATIVE = 1, COMPOSED = 2 };

/* The length of the UTF-8 character that starts the text; 0 if none does. */
static size_t character_length(const char *text) {
  if ((unsigned char)*text < 0x80) return 1;
  for (size_t length = 2; length <= strnlen(text, 4); length++) {
    json_t *valid = json_stringn(text, length);
    if (!valid) continue;
    json_decref(valid);
    return length;
  }
  return 0;
}

char *valid_text(const char *text) {
  char *copy = format_text("%s", text);
  for (char *c = copy; *c; c += character_length(c)) {
    if (character_length(c) == 0) *c = '?';
  }
  return copy;
}

struct report report_begin(const struct target *target, size_t capacity) {
  printf("Testing %s (%s) from %s\n", target->device, target->description, target->plugin);
  return (struct report){.target = target, .results = allocate(capacity, sizeof(struct result))};
}

static void print_indented(const char *text) {
  while (*text) {
    int length = (int)strcspn(text, "\n");
    printf("  %.*s\n", length, text);
    text += length + (text[length] == '\n');
  }
}

static void print_case(const struct check *check) {
  int length = (int)strnlen(check->text, LONGEST_CASE_SHOWN);
  while (length > 0 && (check->text[length] & 0xC0) == 0x80) length--; /* cut between characters */
  printf("  case (%s:%" PRId64 "): %.*s%s\n", check->file, check->line, length, check->text,
         check->text[length] ? " ..." : "");
}

static void print_failure(const struct report *report, const struct result *result) {
  const struct check *check = result->check;
  printf("\nFAILED %s\n", check->id);
  print_indented(result->message);
  if (check->text) print_case(check);
  printf("  rerun: ");
  print_rerun_command(stdout, report->target->options, check->id, check->file);
  printf("\n");
}

void report_add(struct report *report, const struct check *check, const struct outcome *outcome,
                double seconds) {
  struct result *result = &report->results[report->count++];
  *result = (struct result){check, outcome->verdict, outcome->composed, seconds,
                            valid_text(outcome->message)};
  report->totals[result->verdict]++;
  if (result->verdict == FAILED) print_failure(report, result);
  if (result->verdict == SKIPPED) printf("SKIPPED %s: %s\n", check->id, result->message);
  fflush(stdout);
}

/* Maps each op with a case that passed to its routes. */
static json_t *routes_of_ops(const struct report *report) {
  json_t *routes = json_object();
  for (size_t i = 0; i < report->count; i++) {
    const struct result *result = &report->results[i];
    if (!result->check->op || result->verdict != PASSED) continue;
    json_int_t seen = json_integer_value(json_object_get(routes, result->check->op));
    json_object_set_new(routes, result->check->op,
                        json_integer(seen | (result->composed ? COMPOSED : NATIVE)));
  }
  return routes;
}

static void print_ops(json_t *routes, json_int_t wanted, const char *heading) {
  const char *op;
  json_t *route;
  size_t column = 0;
  json_object_foreach (routes, op, route) {
    if (json_integer_value(route) != wanted) continue;
    if (column == 0) printf("%s:", heading);
    if (column == 0 || column + 1 + strlen(op) > LINE_WIDTH) column = printf("\n ") - 1;
    column += printf(" %s", op);
  }
  if (column) printf("\n");
}

void report_summarize(const struct report *report) {
  json_t *routes = routes_of_ops(report);
  printf("\n");
  print_ops(routes, NATIVE, "Ops that ran native");
  print_ops(routes, NATIVE | COMPOSED, "Ops that ran native in some cases and composed in others");
  print_ops(routes, COMPOSED, "Ops that ran composed");
  json_decref(routes);
  if (report->count == 0) printf("Nothing was selected; --list prints the ids.\n");
  printf("%zu passed, %zu failed, %zu skipped\n", report->totals[PASSED], report->totals[FAILED],
         report->totals[SKIPPED]);
}

void report_free(struct report *report) {
  for (size_t i = 0; i < report->count; i++) free(report->results[i].message);
  free(report->results);
}
