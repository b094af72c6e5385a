/* Element-wise functions of two elements.
 *
 * Every integer dtype computes as int64, and `store` keeps the low bits. What might overflow is
 * done unsigned, where C defines wrapping. Bool needs no code of its own, since a sum or a product
 * that is not 0 is stored as true. */
#include "binary.h"

#include <math.h>

#include "families.h"
#include "fault.h"
#include "walk.h"

static double add_reals(double a, double b) {
  return a + b;
}

static double subtract_reals(double a, double b) {
  return a - b;
}

static double multiply_reals(double a, double b) {
  return a * b;
}

static double divide_reals(double a, double b) {
  return a / b;
}

/* C's fmax and fmin would drop a NaN. */
static double larger_real(double a, double b) {
  return isnan(b) || b > a ? b : a;
}

static double smaller_real(double a, double b) {
  return isnan(b) || b < a ? b : a;
}

static int64_t add_integers(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a + (uint64_t)b);
}

static int64_t subtract_integers(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a - (uint64_t)b);
}

static int64_t multiply_integers(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a * (uint64_t)b);
}

/* INT64_MIN / -1 traps on x86, and so does its remainder. */
static int64_t divide_integers(int64_t a, int64_t b) {
  return b == -1 ? subtract_integers(0, a) : a / b;
}

static int64_t integer_remainder(int64_t a, int64_t b) {
  return b == -1 ? 0 : a % b;
}

static int64_t integer_power(int64_t base, int64_t exponent) {
  if (base == -1) return exponent % 2 ? -1 : 1;
  if (exponent < 0) return base == 1;
  int64_t power = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2) power = multiply_integers(power, base);
    base = multiply_integers(base, base);
  }
  return power;
}

static int64_t larger_integer(int64_t a, int64_t b) {
  return b > a ? b : a;
}

static int64_t smaller_integer(int64_t a, int64_t b) {
  return b < a ? b : a;
}

static int64_t bitwise_and(int64_t a, int64_t b) {
  return a & b;
}

static int64_t bitwise_or(int64_t a, int64_t b) {
  return a | b;
}

static int64_t bitwise_xor(int64_t a, int64_t b) {
  return a ^ b;
}

/* Both shifts are right for the narrow dtypes too: shifting one by its width or more leaves only
 * zeros, or only copies of the sign, in the bits that are stored. */
static int64_t shift_left(int64_t a, int64_t b) {
  return b >= 0 && b < 64 ? (int64_t)((uint64_t)a << b) : 0;
}

static int64_t shift_right(int64_t a, int64_t b) {
  return a >> (b >= 0 && b < 64 ? b : 63);
}

const operation addition = {.real = add_reals, .integer = add_integers};
static const operation subtraction = {.real = subtract_reals, .integer = subtract_integers};
const operation multiplication = {.real = multiply_reals, .integer = multiply_integers};
const operation maximum = {.real = larger_real, .integer = larger_integer};
const operation minimum = {.real = smaller_real, .integer = smaller_integer};

static tn_status run_binary(const tn_launch *launch, const void *arguments) {
  const tn_binary_args *args = arguments;
  const operation *op = launch->data;
  bool needs_divisor = op->divides && !is_floating(args->output->dtype);
  walk rows = WALK_ALONG(last_dim(args->output), args->output, args->left, args->right);
  const lane *output = &rows.lanes[0], *left = &rows.lanes[1], *right = &rows.lanes[2];
  do {
    for (int64_t i = 0; i < output->length; i++) {
      number a = load(left, i), b = load(right, i);
      if (needs_divisor && b.integer == 0) {
        report_fault(launch, TN_FAULT_ZERO_DIVISION, 0, 0);
        store(output, i, (number){0});
      } else {
        store(output, i, combine(op, output->dtype, a, b));
      }
    }
  } while (walk_next(&rows));
  return TN_OK;
}

const tn_kernel binary_kernels[] = {
    {"add", run_binary, &addition, 0},
    {"sub", run_binary, &subtraction, 0},
    {"mul", run_binary, &multiplication, 0},
    {"div", run_binary, &(const operation){divide_reals, divide_integers, .divides = true}, 0},
    {"fmod", run_binary, &(const operation){fmod, integer_remainder, .divides = true}, 0},
    {"pow", run_binary, &(const operation){.real = pow, .integer = integer_power}, 0},
    {"maximum", run_binary, &maximum, 0},
    {"minimum", run_binary, &minimum, 0},
    {"atan2", run_binary, &(const operation){.real = atan2}, 0},
    {"hypot", run_binary, &(const operation){.real = hypot}, 0},
    {"copysign", run_binary, &(const operation){.real = copysign}, 0},
    {"bitwise_and", run_binary, &(const operation){.integer = bitwise_and}, 0},
    {"bitwise_or", run_binary, &(const operation){.integer = bitwise_or}, 0},
    {"bitwise_xor", run_binary, &(const operation){.integer = bitwise_xor}, 0},
    {"shift_left", run_binary, &(const operation){.integer = shift_left}, 0},
    {"shift_right", run_binary, &(const operation){.integer = shift_right}, 0},
    {0},
};
