/* Element-wise kernels that make or use bools: comparisons, `where` and `check`. */
#include "copy.h"
#include "families.h"
#include "fault.h"
#include "walk.h"

/* How two numbers stand to each other. A comparison is the set of these for which it is true. */
typedef unsigned relation;
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static relation relate(tn_dtype dtype, number a, number b) {
  if (is_floating(dtype)) {
    if (a.real < b.real) return LESS;
    if (a.real > b.real) return GREATER;
    return a.real == b.real ? EQUAL : UNORDERED;
  }
  if (a.integer < b.integer) return LESS;
  return a.integer > b.integer ? GREATER : EQUAL;
}

static tn_status run_compare(const tn_launch *launch, const void *arguments) {
  const tn_compare_args *args = arguments;
  const relation *accepted = launch->data;
  walk rows = WALK_ALONG(last_dim(args->output), args->output, args->left, args->right);
  const lane *output = &rows.lanes[0], *left = &rows.lanes[1], *right = &rows.lanes[2];
  do {
    for (int64_t i = 0; i < output->length; i++) {
      relation found = relate(left->dtype, load(left, i), load(right, i));
      store(output, i, (number){.integer = (found & *accepted) != 0});
    }
  } while (walk_next(&rows));
  return TN_OK;
}

static tn_status run_where(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_ternary_args *args = arguments;
  walk rows =
      WALK_ALONG(last_dim(args->output), args->output, args->first, args->second, args->third);
  const lane *output = &rows.lanes[0], *condition = &rows.lanes[1];
  const lane *if_true = &rows.lanes[2], *if_false = &rows.lanes[3];
  do {
    for (int64_t i = 0; i < output->length; i++) {
      copy_element(output, i, load(condition, i).integer ? if_true : if_false, i);
    }
  } while (walk_next(&rows));
  return TN_OK;
}

static tn_status run_check(const tn_launch *launch, const void *arguments) {
  const tn_check_args *args = arguments;
  walk rows = WALK_ALONG(last_dim(args->condition), args->condition);
  const lane *condition = &rows.lanes[0];
  do {
    for (int64_t i = 0; i < condition->length; i++) {
      if (!load(condition, i).integer) report_fault(launch, TN_FAULT_CHECK, args->reason, 0);
    }
  } while (walk_next(&rows));
  return TN_OK;
}

const tn_kernel condition_kernels[] = {
    {"eq", run_compare, &(const relation){EQUAL}, 0},
    {"ne", run_compare, &(const relation){LESS | GREATER | UNORDERED}, 0},
    {"lt", run_compare, &(const relation){LESS}, 0},
    {"le", run_compare, &(const relation){LESS | EQUAL}, 0},
    {"where", run_where, NULL, 0},
    {"check", run_check, NULL, 0},
    {0},
};
