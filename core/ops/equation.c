#include "ops/equation.h"

#include <string.h>

/* The letters of an operand or of the result, and where among them the ellipsis is; -1 for none. */
struct subscripts {
  dim_array letters;
  int64_t ellipsis;
};

static bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

/* Reads up to a comma, an arrow or the end. */
static struct subscripts read_subscripts(tn_context *cx, const char *equation, const char **next) {
  struct subscripts read = {.ellipsis = -1};
  for (; **next && **next != ',' && !starts_with(*next, "->") && !failed(cx); ++*next) {
    if (is_letter(**next)) {
      append_dim(cx, &read.letters, **next);
    } else if (starts_with(*next, "...") && read.ellipsis < 0) {
      read.ellipsis = read.letters.count;
      *next += 2;
    } else if (**next != ' ') {
      store_error(cx, TN_ERROR_ARGUMENT,
                  "subscripts are letters and at most one \"...\", but byte %td of the equation is "
                  "something else",
                  *next - equation);
    }
  }
  return read;
}

static dim_array labels_of(tn_context *cx, struct subscripts read, int64_t ellipsis_dims) {
  for (int64_t label = 0; read.ellipsis >= 0 && label < ellipsis_dims; label++)
    insert_dim(cx, &read.letters, read.ellipsis, label);
  return read.letters;
}

/* With no arrow, the result has the ellipsis, and then in order the letters that appear once. */
static struct subscripts implied_result(tn_context *cx, const int64_t *uses) {
  struct subscripts result = {.ellipsis = 0};
  for (int64_t letter = 'A'; letter < LABEL_LIMIT; letter++) {
    if (uses[letter] == 1) append_dim(cx, &result.letters, letter);
  }
  return result;
}

static struct subscripts stated_result(tn_context *cx, const char *equation, const char *next,
                                       int64_t *uses) {
  struct subscripts result = read_subscripts(cx, equation, &next);
  if (*next) store_error(cx, TN_ERROR_ARGUMENT, "the equation has more than one result");
  for (int64_t i = 0; i < result.letters.count; i++) {
    int64_t letter = result.letters.at[i];
    if (uses[letter] == 0) {
      store_error(cx, TN_ERROR_ARGUMENT,
                  "the result's subscript %c is repeated, or belongs to no operand", (int)letter);
    }
    uses[letter] = 0;
  }
  return result;
}

dim_array read_equation(tn_context *cx, const char *equation, tensor_list operands,
                        struct term *terms) {
  const char *next = equation;
  int64_t uses[LABEL_LIMIT] = {0}, ellipsis_dims = 0;
  for (int64_t i = 0; i < operands.count && !failed(cx); i++) {
    struct subscripts read = read_subscripts(cx, equation, &next);
    if (failed(cx)) break;
    if ((*next == ',') != (i + 1 < operands.count)) {
      store_error(cx, TN_ERROR_ARGUMENT, "the equation is not one for %" PRId64 " operands",
                  operands.count);
    }
    next += *next == ',';
    int64_t spare = operands.at[i]->ndim - read.letters.count;
    if (spare < 0 || (spare > 0 && read.ellipsis < 0)) {
      store_error(cx, TN_ERROR_SHAPE,
                  "operand %" PRId64 " has the shape %s, but %" PRId64 " subscripts", i,
                  SHAPE_TEXT(operands.at[i]), read.letters.count);
    }
    if (spare > ellipsis_dims) ellipsis_dims = spare;
    for (int64_t d = 0; d < read.letters.count; d++) uses[read.letters.at[d]]++;
    terms[i] = (struct term){operands.at[i], labels_of(cx, read, spare)};
  }
  if (failed(cx)) return (dim_array){0};
  struct subscripts result =
      *next ? stated_result(cx, equation, next + strlen("->"), uses) : implied_result(cx, uses);
  return labels_of(cx, result, ellipsis_dims);
}
