#include "runner/report_files.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const char *const verdict_names[] = {"passed", "failed", "skipped"};

static FILE *open_report(const char *path) {
  FILE *out = fopen(path, "w");
  if (!out) give_up("cannot write %s: %s", path, strerror(errno));
  return out;
}

static void close_report(FILE *out, const char *path) {
  bool failed = ferror(out);
  if (fclose(out) != 0 || failed) give_up("cannot write %s: %s", path, strerror(errno));
}

/* It also empties an earlier run's report, which could be taken for this one's. */
void require_writable(const char *path) {
  if (path) close_report(open_report(path), path);
}

static json_t *result_record(const struct result *result) {
  const struct check *check = result->check;
  json_t *record = json_pack("{s:s, s:s, s:s, s:s, s:f}", "id", check->id, "kind",
                             check->kind->name, "outcome", verdict_names[result->verdict],
                             "message", result->message, "seconds", result->seconds);
  if (check->op) {
    json_object_set_new(record, "op", json_string(check->op));
    json_object_set_new(record, "composed", json_boolean(result->composed));
  }
  return record;
}

void write_json_report(const struct report *report, const char *path) {
  if (!path) return;
  json_t *document = json_pack("{s:s}", "device", report->target->device), *results = json_array();
  for (int verdict = 0; verdict < VERDICT_COUNT; verdict++) {
    json_object_set_new(document, verdict_names[verdict],
                        json_integer((json_int_t)report->totals[verdict]));
  }
  for (size_t i = 0; i < report->count; i++) {
    json_array_append_new(results, result_record(&report->results[i]));
  }
  json_object_set_new(document, "results", results);
  FILE *out = open_report(path);
  json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(4));
  fputc('\n', out);
  close_report(out, path);
  json_decref(document);
}

/* XML has no way to write U+FFFE, U+FFFF or most control characters. */
static void write_attribute(FILE *out, const char *name, const char *text) {
  fprintf(out, " %s=\"", name);
  for (const char *c = text; *c; c++) {
    if (strchr("&<>\"\t\n\r", *c)) {
      fprintf(out, "&#%d;", *c);
    } else if (strncmp(c, "\xEF\xBF\xBE", 3) == 0 || strncmp(c, "\xEF\xBF\xBF", 3) == 0) {
      fputc('?', out);
      c += 2;
    } else {
      fputc((unsigned char)*c < ' ' ? '?' : *c, out);
    }
  }
  fputc('"', out);
}

static void write_test_case(FILE *out, const struct result *result) {
  fputs("  <testcase", out);
  write_attribute(out, "classname", result->check->kind->name);
  write_attribute(out, "name", result->check->id);
  fprintf(out, " time=\"%.4f\">", result->seconds);
  if (result->verdict != PASSED) {
    fputs(result->verdict == FAILED ? "<failure" : "<skipped", out);
    write_attribute(out, "message", result->message);
    fputs("/>", out);
  }
  fputs("</testcase>\n", out);
}

void write_junit_report(const struct report *report, const char *path) {
  if (!path) return;
  FILE *out = open_report(path);
  fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite", out);
  write_attribute(out, "name", report->target->device);
  fprintf(out, " tests=\"%zu\" failures=\"%zu\" skipped=\"%zu\">\n", report->count,
          report->totals[FAILED], report->totals[SKIPPED]);
  for (size_t i = 0; i < report->count; i++) write_test_case(out, &report->results[i]);
  fputs("</testsuite>\n</testsuites>\n", out);
  close_report(out, path);
}
