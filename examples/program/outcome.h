/* How a program fails and how it ends. Its own errors go in the context too, so that everything
 * after the first one does nothing, and one check at the end reports it. */
#ifndef EXAMPLES_OUTCOME_H
#define EXAMPLES_OUTCOME_H

#include <tenon/tenon.h>

/* tn_error_set with a formatted message. */
__attribute__((format(printf, 3, 4))) void set_error(tn_context *cx, tn_status code,
                                                     const char *format, ...);

/* Prints the error, if there is one, frees the context, and returns the exit status. */
int finish(tn_context *cx);

#endif
