/* Matrix products. The right matrix is first widened into scratch memory, so the loop that does
 * the work sees neither dtypes nor strides. */
#include <stdio.h>

#include "families.h"
#include "walk.h"

/* Widens the walk's next `count` rows into a dense matrix, and moves past them. */
static void widen_rows(number *matrix, walk *rows, int64_t count) {
  const lane *row = &rows->lanes[0];
  for (int64_t i = 0; i < count; i++, walk_next(rows)) {
    for (int64_t j = 0; j < row->length; j++) *matrix++ = load(row, j);
  }
}

static void add_real_row(number *sums, double factor, const number *row, int64_t n) {
  for (int64_t j = 0; j < n; j++) sums[j].real += factor * row[j].real;
}

static void add_integer_row(number *sums, uint64_t factor, const number *row, int64_t n) {
  for (int64_t j = 0; j < n; j++) {
    sums[j].integer = (int64_t)((uint64_t)sums[j].integer + factor * (uint64_t)row[j].integer);
  }
}

/* output [n] = left [k] @ right [k, n], as a weighted sum of the right matrix's rows. */
static void multiply_row(const lane *output, const lane *left, const number *right, number *sums) {
  int64_t n = output->length;
  for (int64_t j = 0; j < n; j++) sums[j] = (number){0};
  for (int64_t i = 0; i < left->length; i++) {
    if (is_floating(left->dtype)) {
      add_real_row(sums, load(left, i).real, right + i * n, n);
    } else {
      add_integer_row(sums, (uint64_t)load(left, i).integer, right + i * n, n);
    }
  }
  for (int64_t j = 0; j < n; j++) store(output, j, sums[j]);
}

static tn_status run_matmul(const tn_launch *launch, const void *arguments) {
  const tn_matmul_args *args = arguments;
  int64_t batch = args->left->shape[0], m = args->left->shape[1];
  int64_t k = args->right->shape[1], n = args->right->shape[2];

  /* With zero strides, a matrix can have more elements than any memory has bytes. */
  if (k > INT64_MAX / (int64_t)sizeof(number) / n) {
    snprintf(launch->message, TN_MESSAGE_CAPACITY, "the right matrix is too large to widen");
    return TN_ERROR_MEMORY;
  }
  number *right = launch->scratch(launch, k * n * sizeof *right);
  number *sums = launch->scratch(launch, n * sizeof *sums);
  if (!right || !sums) return TN_ERROR_MEMORY;

  walk right_rows = WALK_ALONG(2, args->right);
  walk rows = WALK_ALONG(2, args->output, args->left);
  for (int64_t pair = 0; pair < batch; pair++) {
    widen_rows(right, &right_rows, k);
    for (int64_t i = 0; i < m; i++, walk_next(&rows)) {
      multiply_row(&rows.lanes[0], &rows.lanes[1], right, sums);
    }
  }
  return TN_OK;
}

const tn_kernel matmul_kernels[] = {
    {"matmul", run_matmul, NULL, 0},
    {0},
};
