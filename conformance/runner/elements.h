/* Elements of any dtype in host memory, and how close two must be. The suite converts them itself,
 * so that a backend's conversions are never used to judge that backend. */
#ifndef CONFORMANCE_ELEMENTS_H
#define CONFORMANCE_ELEMENTS_H

#include <tenon/base.h>

/* An element's value. `real` is always set, and `integer` is exact for integers and bool. */
struct number {
  double real;
  int64_t integer;
};

struct tolerance {
  double relative, absolute;
};

/* Text that lasts for the expression that made it. */
struct phrase {
  char text[400];
};

bool is_floating(tn_dtype dtype);

struct number from_integer(int64_t value);

/* Its integer is the floor of the value, or 0 if that is beyond int64. */
struct number from_real(double value);

struct number load_element(tn_dtype dtype, const void *data, int64_t index);

/* Floats round to float32 and then to the dtype, unless that is float64. Integers wrap. */
void store_element(tn_dtype dtype, void *data, int64_t index, struct number value);

/* The value that storing this one would leave. */
struct number rounded_to(tn_dtype dtype, struct number value);

/* Output `index` of SplitMix64 from this seed, and the same as a number in [0, 1). */
uint64_t seeded_bits(uint64_t seed, int64_t index);
double seeded_uniform(uint64_t seed, int64_t index);

struct tolerance default_tolerance(tn_dtype dtype);

/* How far a float may be from this one. */
double allowance(struct tolerance tolerance, double expected);

/* The error as a multiple of what is allowed, so that above 1 is wrong. NaN equals NaN. */
double real_excess(double actual, double expected, double allowed);

/* Finds the worst among the elements that it is shown. Integers must be equal. */
struct comparison {
  tn_dtype dtype;
  struct tolerance tolerance;
  bool signed_zeros; /* whether 0 and -0 differ */
  int64_t count, wrong;
  double worst_excess;
  int64_t worst_index;
  struct number worst_actual, worst_expected;
};

void compare_element(struct comparison *comparison, int64_t index, struct number actual,
                     struct number expected);

/* Says how many were wrong, and the worst one, whose index is row-major in this shape. */
struct phrase describe_worst(const struct comparison *comparison, const int64_t *shape,
                             int64_t ndim);

/* Such as "[2, 3]". */
struct phrase describe_list(const int64_t *items, int64_t count);

/* Where the element with this row-major index lies, counted from the first. */
int64_t strided_position(int64_t index, const int64_t *shape, const int64_t *strides, int64_t ndim);

#endif
