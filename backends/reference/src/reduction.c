/* Reductions, and scans, which keep every partial result. */
#include <math.h>

#include "binary.h"
#include "families.h"
#include "walk.h"

enum { SHORT_RUN = 64 }; /* the most elements that are combined one after another */

/* An operation, and the value that it starts from. */
typedef struct reduction {
  const operation *op;
  double real_identity;
  int64_t integer_identity;
} reduction;

static number identity(const reduction *how, tn_dtype dtype) {
  if (is_floating(dtype)) return (number){.real = how->real_identity};
  return (number){.integer = how->integer_identity};
}

/* Both folds work by halves, so a sum's error grows only with the logarithm of its length. */
static number fold_elements(const reduction *how, const lane *input, int64_t start, int64_t end) {
  if (end - start > SHORT_RUN) {
    int64_t middle = start + (end - start) / 2;
    number first = fold_elements(how, input, start, middle);
    return combine(how->op, input->dtype, first, fold_elements(how, input, middle, end));
  }
  number result = identity(how, input->dtype);
  for (int64_t i = start; i < end; i++) {
    result = combine(how->op, input->dtype, result, load(input, i));
  }
  return result;
}

/* Folds the walk's next `count` lanes, and moves past them. */
static number fold_lanes(const reduction *how, walk *lines, int64_t count) {
  const lane *input = &lines->lanes[0];
  if (count > 1) {
    number first = fold_lanes(how, lines, count / 2);
    return combine(how->op, input->dtype, first, fold_lanes(how, lines, count - count / 2));
  }
  number result = fold_elements(how, input, 0, input->length);
  walk_next(lines);
  return result;
}

static tn_status run_reduce(const tn_launch *launch, const void *arguments) {
  const tn_reduce_args *args = arguments;

  /* The block of the input that makes one output element, seen as lanes along its longest side. */
  int64_t block_shape[TN_MAX_DIMS] = {0}, block_size = 1;
  int longest = 0;
  for (int dim = 0; dim < args->input->ndim; dim++) {
    block_shape[dim] = args->output->shape[dim] == 1 ? args->input->shape[dim] : 1;
    block_size *= block_shape[dim];
    if (block_shape[dim] > block_shape[longest]) longest = dim;
  }
  tn_operand block = *args->input;
  block.shape = block_shape;
  walk block_lines = WALK_ALONG(longest, &block);
  int64_t line_count = block_size / block_shape[longest];

  walk rows = WALK_ALONG(last_dim(args->output), args->output, args->input);
  const lane *output = &rows.lanes[0], *input = &rows.lanes[1];
  do {
    for (int64_t i = 0; i < output->length; i++) {
      block_lines.lanes[0].data = address(input, i); /* each fold leaves the walk at its start */
      store(output, i, fold_lanes(launch->data, &block_lines, line_count));
    }
  } while (walk_next(&rows));
  return TN_OK;
}

static tn_status run_scan(const tn_launch *launch, const void *arguments) {
  const tn_scan_args *args = arguments;
  const reduction *how = launch->data;
  walk lines = WALK_ALONG(1, args->output, args->input);
  const lane *output = &lines.lanes[0], *input = &lines.lanes[1];
  do {
    number running = identity(how, input->dtype);
    for (int64_t i = 0; i < input->length; i++) {
      running = combine(how->op, input->dtype, running, load(input, i));
      store(output, i, running);
    }
  } while (walk_next(&lines));
  return TN_OK;
}

static const reduction sum = {&addition, 0, 0};
static const reduction product = {&multiplication, 1, 1};
static const reduction largest = {&maximum, -INFINITY, INT64_MIN};
static const reduction smallest = {&minimum, INFINITY, INT64_MAX};

const tn_kernel reduction_kernels[] = {
    {"sum", run_reduce, &sum, 0},
    {"prod", run_reduce, &product, 0},
    {"amax", run_reduce, &largest, 0},
    {"amin", run_reduce, &smallest, 0},
    {"cumsum", run_scan, &sum, 0},
    {"cumprod", run_scan, &product, 0},
    {0},
};
