#include "runner/cases/case_files.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runner/cases/case.h"
#include "runner/manifest.h"
#include "runner/report.h"

static const char byte_order_mark[] = "\xEF\xBB\xBF";

struct reader {
  struct suite *suite;
  json_t *places; /* of each id so far */
  const char *file;
  int64_t line;
};

static char *place_of(const struct reader *reader) {
  char *raw = format_text("%s:%" PRId64, reader->file, reader->line), *place = valid_text(raw);
  free(raw);
  return place;
}

static void run_malformed(const struct check *check, const struct target *target,
                          struct outcome *outcome) {
  (void)target;
  fail(outcome, "%s: %s", check->id, check->complaint);
}

static const struct check_kind malformed_kind = {.name = "case", .run = run_malformed};

static void add_malformed(struct reader *reader, char *complaint) {
  suite_add(reader->suite, (struct check){.kind = &malformed_kind,
                                          .id = place_of(reader),
                                          .file = format_text("%s", reader->file),
                                          .complaint = complaint});
}

static void add_case(struct reader *reader, json_t *record, const char *text, enum case_form form) {
  bool in_place = form == IN_PLACE_FORM;
  char *id = format_text("%s%s", text_of(record, "id"), in_place ? "/in-place" : "");
  if (json_object_get(reader->places, id)) {
    add_malformed(
        reader, format_text("the id '%s' is already that of %s", id, text_of(reader->places, id)));
  } else {
    char *place = place_of(reader);
    json_object_set_new(reader->places, id, json_string(place));
    free(place);
    if (suite_wants(reader->suite, id)) {
      suite_add(reader->suite, (struct check){.kind = &case_kind,
                                              .id = format_text("%s", id),
                                              .variant = form,
                                              .op = format_text("%s%s", text_of(record, "op"),
                                                                in_place ? "_" : ""),
                                              .text = format_text("%s", text),
                                              .file = format_text("%s", reader->file),
                                              .line = reader->line});
    }
  }
  free(id);
}

static void read_line(struct reader *reader, char *text, size_t length) {
  if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0) {
    text += strlen(byte_order_mark);
    length -= strlen(byte_order_mark);
  }
  while (length > 0 && text[length - 1] && strchr(" \t\r\n", text[length - 1])) length--;
  if (length == 0) return;
  text[length] = '\0';

  json_error_t error;
  json_t *record = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
  if (!record) {
    add_malformed(reader, format_text("not JSON at column %d: %s", error.column, error.text));
  } else if (!*text_of(record, "id") || !*text_of(record, "op")) {
    add_malformed(reader, format_text("a case needs the strings \"id\" and \"op\""));
  } else {
    add_case(reader, record, text, PLAIN_FORM);
    if (flag_of(record, "in_place")) add_case(reader, record, text, IN_PLACE_FORM);
  }
  json_decref(record);
}

static void read_file(struct reader *reader, const char *path) {
  FILE *in = fopen(path, "r");
  if (!in) give_up("cannot read %s: %s", path, strerror(errno));
  reader->file = path;
  reader->line = 0;
  char *text = NULL;
  size_t capacity = 0;
  for (ssize_t length; (length = getline(&text, &capacity, in)) >= 0;) {
    reader->line++;
    read_line(reader, text, (size_t)length);
  }
  if (!feof(in)) give_up("cannot read %s: %s", path, strerror(errno));
  free(text);
  fclose(in);
}

static int is_case_file(const struct dirent *entry) {
  return fnmatch("*.jsonl", entry->d_name, FNM_PERIOD) == 0;
}

static void read_installed_files(struct reader *reader) {
  char *folder = shared_path("cases");
  struct dirent **entries;
  int count = scandir(folder, &entries, is_case_file, alphasort);
  if (count <= 0) give_up("there are no cases in %s", folder);
  for (int i = 0; i < count; i++) {
    char *path = format_text("%s/%s", folder, entries[i]->d_name);
    read_file(reader, path);
    free(path);
    free(entries[i]);
  }
  free(entries);
  free(folder);
}

void add_cases(struct suite *suite) {
  const struct words *files = &suite->options->cases;
  struct reader reader = {.suite = suite, .places = json_object()};
  for (int i = 0; i < files->count; i++) read_file(&reader, files->at[i]);
  if (files->count == 0) read_installed_files(&reader);
  json_decref(reader.places);
  manifest_section("ops"); /* read once here, and not by each worker */
}
