/* Kernels that put elements in order: argmax, argmin and sort. */
#include <math.h>
#include <stdlib.h>

#include "copy.h"
#include "families.h"
#include "walk.h"

/* An integer that compares as the element does, with `nan_rank` for every NaN. A double's bits,
 * less the sign, rise with its magnitude; no double ranks as INT64_MIN or INT64_MAX. */
static int64_t rank(const lane *input, int64_t i, int64_t nan_rank) {
  number value = load(input, i);
  if (!is_floating(input->dtype)) return value.integer;
  if (isnan(value.real)) return nan_rank;
  int64_t magnitude = value.integer & INT64_MAX;
  return value.real < 0 ? -magnitude : magnitude;
}

static tn_status run_arg_reduce(const tn_launch *launch, const void *arguments) {
  const tn_arg_reduce_args *args = arguments;
  bool wants_largest = *(const bool *)launch->data;
  int64_t nan_rank = wants_largest ? INT64_MAX : INT64_MIN;
  walk lines = WALK_ALONG(1, args->indices, args->input);
  const lane *indices = &lines.lanes[0], *input = &lines.lanes[1];
  do {
    int64_t winner = 0, best = rank(input, 0, nan_rank);
    for (int64_t i = 1; i < input->length; i++) {
      int64_t candidate = rank(input, i, nan_rank);
      if (wants_largest ? candidate > best : candidate < best) {
        winner = i;
        best = candidate;
      }
    }
    store(indices, 0, (number){.integer = winner});
  } while (walk_next(&lines));
  return TN_OK;
}

typedef struct entry {
  int64_t rank;
  int64_t position;
} entry;

/* Positions break ties, which makes qsort stable. */
static int compare_entries(const void *first, const void *second) {
  const entry *a = first, *b = second;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

static tn_status run_sort(const tn_launch *launch, const void *arguments) {
  const tn_sort_args *args = arguments;
  int64_t length = args->input->shape[1];
  entry *entries = launch->scratch(launch, length * sizeof *entries); /* the core takes it back */
  if (!entries) return TN_ERROR_MEMORY;

  walk lines = WALK_ALONG(1, args->values, args->indices, args->input);
  const lane *values = &lines.lanes[0], *indices = &lines.lanes[1], *input = &lines.lanes[2];
  do {
    for (int64_t i = 0; i < length; i++) {
      int64_t ascending = rank(input, i, INT64_MAX);
      /* The complement reverses the order and, unlike negation, cannot overflow. */
      entries[i] = (entry){.rank = args->descending ? ~ascending : ascending, .position = i};
    }
    qsort(entries, length, sizeof *entries, compare_entries);
    for (int64_t i = 0; i < length; i++) {
      copy_element(values, i, input, entries[i].position);
      store(indices, i, (number){.integer = entries[i].position});
    }
  } while (walk_next(&lines));
  return TN_OK;
}

const tn_kernel order_kernels[] = {
    {"argmax", run_arg_reduce, &(const bool){true}, 0},
    {"argmin", run_arg_reduce, &(const bool){false}, 0},
    {"sort", run_sort, NULL, 0},
    {0},
};
