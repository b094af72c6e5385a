/* `tenon inspect`: a checkpoint's description, as JSON or as an outline. */
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "description.h"

enum { MOST_ITEMS_IN_A_LINE = 8 };

static json_int_t number_at(const json_t *node, const char *field) {
  return json_integer_value(json_object_get(node, field));
}

static const char *text_at(const json_t *node, const char *field) {
  return json_string_value(json_object_get(node, field));
}

static bool has_type(const json_t *node, const char *type) {
  return strcmp(text_at(node, "type"), type) == 0;
}

/* JSON's escapes keep a file's text from acting on the terminal. UTF-8 starts the C1 controls with
 * the first of these bytes, and the marks that turn text around with the other two. */
static void print_literal(const json_t *value) {
  const char *text = json_string_value(value);
  bool may_control =
      text && (strchr(text, '\xc2') || strstr(text, "\xe2\x80") || strstr(text, "\xe2\x81"));
  json_dumpf(value, stdout, JSON_ENCODE_ANY | (may_control ? JSON_ENSURE_ASCII : 0));
}

/* A string needs no quotes if it is a plain name, which could not be taken for an integer key. */
static void print_key(const json_t *key) {
  static const char plain[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_./-";
  const char *text = json_string_value(key);
  if (text && !text[strspn(text, plain)] && text[strspn(text, "-0123456789")]) {
    fputs(text, stdout);
  } else {
    print_literal(key);
  }
}

static void print_size(json_int_t bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double size = (double)bytes;
  int unit = 0;
  for (; size >= 1024; unit++) size /= 1024;
  printf("%.*f %s", unit > 0, size, units[unit]);
}

static bool is_plain(const json_t *node) {
  return json_object_get(node, "value") || has_type(node, "none");
}

static void print_plain(const json_t *node) {
  if (has_type(node, "none")) {
    fputs("None", stdout);
  } else if (has_type(node, "float") && text_at(node, "value")) {
    fputs(text_at(node, "value"), stdout);
  } else {
    print_literal(json_object_get(node, "value"));
  }
}

struct outline {
  int indent;
  json_int_t storages_seen;
};

static void print_tensor(struct outline *outline, const json_t *node) {
  printf("%s ", text_at(node, "dtype"));
  print_literal(json_object_get(node, "shape"));
  fputs(", ", stdout);
  print_size(number_at(node, "bytes"));
  if (json_is_true(json_object_get(node, "requires_grad"))) fputs(", requires_grad", stdout);
  if (number_at(node, "storage") < outline->storages_seen) {
    fputs(", shares an earlier tensor's storage", stdout);
  } else {
    outline->storages_seen++;
  }
}

static void print_node(struct outline *outline, const json_t *node);

static void print_child(struct outline *outline, const json_t *key, size_t index,
                        const json_t *node) {
  outline->indent += 2;
  printf("\n%*s", outline->indent, "");
  if (key) {
    print_key(key);
  } else {
    printf("[%zu]", index);
  }
  fputs(": ", stdout);
  print_node(outline, node);
  outline->indent -= 2;
}

static void print_list(struct outline *outline, const json_t *items) {
  size_t count = json_array_size(items), plain = 0;
  while (plain < count && is_plain(json_array_get(items, plain))) plain++;
  if (plain < count) {
    printf("list of %zu", count);
    for (size_t i = 0; i < count; i++) print_child(outline, NULL, i, json_array_get(items, i));
    return;
  }
  putchar('[');
  for (size_t i = 0; i < count && i < MOST_ITEMS_IN_A_LINE; i++) {
    if (i > 0) fputs(", ", stdout);
    print_plain(json_array_get(items, i));
  }
  if (count > MOST_ITEMS_IN_A_LINE) printf(" and %zu more", count - MOST_ITEMS_IN_A_LINE);
  putchar(']');
}

static void print_dict(struct outline *outline, const json_t *entries) {
  printf("dict of %zu", json_array_size(entries));
  for (size_t i = 0; i < json_array_size(entries); i++) {
    const json_t *entry = json_array_get(entries, i);
    print_child(outline, json_object_get(entry, "key"), i, json_object_get(entry, "value"));
  }
}

static void print_node(struct outline *outline, const json_t *node) {
  if (has_type(node, "dict")) {
    print_dict(outline, json_object_get(node, "entries"));
  } else if (has_type(node, "list")) {
    print_list(outline, json_object_get(node, "items"));
  } else if (has_type(node, "tensor")) {
    print_tensor(outline, node);
  } else if (has_type(node, "bytes")) {
    fputs("bytes, ", stdout);
    print_size(number_at(node, "bytes"));
  } else {
    print_plain(node);
  }
}

static void print_outline(const json_t *description) {
  printf("%s", text_at(description, "format"));
  json_int_t version = number_at(description, "version");
  if (version > 0) printf(" format %" JSON_INTEGER_FORMAT, version);
  json_int_t tensors = number_at(description, "tensors");
  printf(", %" JSON_INTEGER_FORMAT " tensor%s in ", tensors, tensors == 1 ? "" : "s");
  print_size(number_at(description, "bytes"));
  const json_t *metadata = json_object_get(description, "metadata");
  if (json_object_size(metadata) > 0) {
    fputs("\nmetadata: ", stdout);
    json_dumpf(metadata, stdout, JSON_ENSURE_ASCII);
  }
  putchar('\n');
  print_node(&(struct outline){0, 0}, json_object_get(description, "tree"));
}

void command_inspect(tn_context *cx, const struct request *request) {
  tn_file *file = tn_file_open(cx, request->operands[0]);
  if (request->verify) tn_verify_stored(cx, tn_file_tree(cx, file));
  json_t *description = describe_file(cx, file);
  if (tn_failed(cx)) {
    json_decref(description);
    return;
  }
  tn_file_format format = tn_file_format_of(cx, file);
  bool has_checksums = format == TN_FILE_TENON || format == TN_FILE_TORCH;
  if (request->json) {
    json_object_set_new(description, "verified", json_boolean(request->verify && has_checksums));
    json_dumpf(description, stdout, JSON_ENSURE_ASCII);
  } else {
    print_outline(description);
    if (request->verify) {
      fputs(has_checksums ? "\nVerified: every checksum that the file has is right."
                          : "\nEvery tensor could be read, but this format has no checksums.",
            stdout);
    }
  }
  putchar('\n');
  json_decref(description);
}
