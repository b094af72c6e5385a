/* Element-wise functions of one element. */
#define _DEFAULT_SOURCE 1 /* NOLINT(bugprone-reserved-identifier): the C library's lgamma_r */
#include <math.h>

#include "families.h"
#include "walk.h"

typedef struct function {
  double (*real)(double);
  int64_t (*integer)(int64_t); /* NULL if the kernel takes floating dtypes only */
} function;

static double negate_real(double x) {
  return -x;
}

/* Signed overflow is undefined in C, and unsigned arithmetic wraps as Tenon's integers do. */
static int64_t negate_integer(int64_t x) {
  return (int64_t)(0 - (uint64_t)x);
}

static int64_t abs_integer(int64_t x) {
  return x < 0 ? negate_integer(x) : x;
}

/* lgamma writes the sign to a global, and kernels run on several threads at once. */
static double log_gamma(double x) {
  int sign;
  return lgamma_r(x, &sign);
}

/* One function serves every name: the launch brings back the `data` that was registered. */
static tn_status run_unary(const tn_launch *launch, const void *arguments) {
  const tn_unary_args *args = arguments;
  const function *f = launch->data;
  bool floating = is_floating(args->output->dtype);
  walk rows = WALK_ALONG(last_dim(args->output), args->output, args->input);
  const lane *output = &rows.lanes[0], *input = &rows.lanes[1];
  do {
    for (int64_t i = 0; i < output->length; i++) {
      number x = load(input, i);
      if (floating) {
        store(output, i, (number){.real = f->real(x.real)});
      } else {
        store(output, i, (number){.integer = f->integer(x.integer)});
      }
    }
  } while (walk_next(&rows));
  return TN_OK;
}

const tn_kernel unary_kernels[] = {
    {"neg", run_unary, &(const function){negate_real, negate_integer}, 0},
    {"abs", run_unary, &(const function){fabs, abs_integer}, 0},
    {"exp", run_unary, &(const function){.real = exp}, 0},
    {"exp2", run_unary, &(const function){.real = exp2}, 0},
    {"expm1", run_unary, &(const function){.real = expm1}, 0},
    {"log", run_unary, &(const function){.real = log}, 0},
    {"log2", run_unary, &(const function){.real = log2}, 0},
    {"log10", run_unary, &(const function){.real = log10}, 0},
    {"log1p", run_unary, &(const function){.real = log1p}, 0},
    {"sqrt", run_unary, &(const function){.real = sqrt}, 0},
    {"sin", run_unary, &(const function){.real = sin}, 0},
    {"cos", run_unary, &(const function){.real = cos}, 0},
    {"tan", run_unary, &(const function){.real = tan}, 0},
    {"asin", run_unary, &(const function){.real = asin}, 0},
    {"acos", run_unary, &(const function){.real = acos}, 0},
    {"atan", run_unary, &(const function){.real = atan}, 0},
    {"sinh", run_unary, &(const function){.real = sinh}, 0},
    {"cosh", run_unary, &(const function){.real = cosh}, 0},
    {"tanh", run_unary, &(const function){.real = tanh}, 0},
    {"asinh", run_unary, &(const function){.real = asinh}, 0},
    {"acosh", run_unary, &(const function){.real = acosh}, 0},
    {"atanh", run_unary, &(const function){.real = atanh}, 0},
    {"erf", run_unary, &(const function){.real = erf}, 0},
    {"erfc", run_unary, &(const function){.real = erfc}, 0},
    {"lgamma", run_unary, &(const function){.real = log_gamma}, 0},
    {"floor", run_unary, &(const function){.real = floor}, 0},
    {"ceil", run_unary, &(const function){.real = ceil}, 0},
    {"trunc", run_unary, &(const function){.real = trunc}, 0},
    {"round", run_unary, &(const function){.real = nearbyint}, 0},
    {0},
};
