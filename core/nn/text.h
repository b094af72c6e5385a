/* Text that is built piece by piece, and values written as Python writes them. */
#ifndef TENON_NN_TEXT_H
#define TENON_NN_TEXT_H

#include "tensor/shape.h"

struct text {
  struct object object;
  VECTOR(char) bytes; /* the count leaves out the terminator */
};

/* An empty text, owned by the current call; NULL on failure. */
struct text *text_new(tn_context *cx);

/* Appends as printf would. It does nothing after an error. Numbers with a point go in through
 * PYTHON_FLOAT or FIXED, since printf's follow the locale. */
__attribute__((format(printf, 3, 4))) void text_add(tn_context *cx, struct text *text,
                                                    const char *format, ...);

/* What has been written, until the next change; empty for NULL. */
static inline const char *text_of(const struct text *text) {
  return text && text->bytes.count > 0 ? text->bytes.at : "";
}

static inline const char *python_bool(bool value) {
  return value ? "True" : "False";
}

/* Each of these macros gives a string that lasts to the end of the statement. */
typedef struct {
  char text[40];
} number_text;

/* The shortest digits that read back as the same number: 0.1, 2.0, 1e-05. */
number_text format_python_float(double value);
#define PYTHON_FLOAT(value) (format_python_float(value).text)

/* A number from 0 to 1e15, with 1 to 3 digits after the point. */
number_text format_fixed(double value, int decimals);
#define FIXED(value, decimals) (format_fixed(value, decimals).text)

/* At most TN_MAX_DIMS integers: (), (3,), (3, 3). */
ints_text format_python_tuple(int_list list);
#define PYTHON_TUPLE(list) (format_python_tuple(list).text)

#endif
