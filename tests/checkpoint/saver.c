/* Saves to one path over and over until it is killed, and prints each finished save's number and
 * how long it took.
 *
 *     checkpoint-saver PATH FIRST_NUMBER */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "program/outcome.h"

enum { ELEMENTS = 100000 };

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  if (argc != 3) return EXIT_FAILURE;
  static int64_t elements[ELEMENTS];
  tn_context *cx = tn_context_new();
  for (long number = strtol(argv[2], NULL, 10); !tn_failed(cx); number++) {
    tn_scope_open(cx);
    tn_dict *tree = tn_dict_new(cx);
    tn_dict_set(cx, tree, "number", tn_scalar_i64(cx, number));
    for (int part = 0; part < 3; part++) {
      elements[number % ELEMENTS] = part + 1; /* so that no two files' parts fit together */
      tn_dict_set_int(cx, tree, part,
                      tn_from_data(cx, elements, TN_INT64, TN_INTS(ELEMENTS), NULL));
    }
    double start = seconds_now();
    tn_save(cx, tree, argv[1], NULL);
    if (!tn_failed(cx)) printf("%ld %f\n", number, seconds_now() - start);
    fflush(stdout);
    tn_scope_close(cx);
  }
  return finish(cx);
}
