#include <math.h>

#include "kernels/kinds.h"

/* Floats whose sums and products are exact in float32, in any order, and in no narrower type. So
 * results must match to the bit, and a half-precision accumulator cannot hide in a tolerance. */
static struct values values_for(const struct examination *exam, int64_t length) {
  if (is_one_of(exam, "prod cumprod")) return (struct values){FACTORS, .period = length / 6 + 1};
  if (is_one_of(exam, "sum cumsum")) return (struct values){EIGHTHS, .low = -15, .high = 17};
  /* Some of these tie, yet the winner is seldom among the first few. */
  return (struct values){EIGHTHS, .low = -(double)length / 32 - 1, .high = (double)length / 32 + 1};
}

/* Poses the problem, and then again with NaNs, and infinities or extreme integers, among it. */
static void pose_with_outliers(struct examination *exam, struct problem problem) {
  pose(exam, &problem);
  if (exam->large) return;
  struct values *values = &problem.operands[problem.operand_count - 1].values;
  bool floating = is_floating(exam->dtype);
  values->outlier_period = 23;
  values->outlier = floating ? from_real(NAN) : from_integer(largest_integer(exam->dtype));
  pose(exam, &problem);
  values->outlier_period = is_one_of(exam, "amax argmax") ? 1 : 29;
  values->outlier = floating ? from_real(-INFINITY) : from_integer(~largest_integer(exam->dtype));
  pose(exam, &problem);
}

/* Bit `dim` of `reduced` says whether that dimension is. */
static struct problem reduction(const struct examination *exam, struct shape shape,
                                unsigned reduced, enum layout layout) {
  struct shape kept = shape;
  int64_t length = 1;
  for (int dim = 0; dim < shape.ndim; dim++) {
    if (!(reduced >> dim & 1)) continue;
    length *= shape.extents[dim];
    kept.extents[dim] = 1;
  }
  bool widens = !is_floating(exam->dtype) && is_one_of(exam, "sum prod");
  struct problem problem = {0};
  add_operand(&problem, OUTPUT, widens ? TN_INT64 : exam->dtype, kept, layout);
  add_input(&problem, exam->dtype, shape, layout, values_for(exam, length));
  return problem;
}

/* Adding these in order in float32 would be off by far more than the tolerance. */
static void pose_long_sum(struct examination *exam, struct shape shape, unsigned reduced) {
  struct problem problem = reduction(exam, shape, reduced, DENSE);
  problem.operands[1].values = (struct values){UNIFORM, .low = 0.1, .high = 0.1};
  problem.inexact = true;
  pose(exam, &problem);
}

void examine_reduce(struct examination *exam) {
  for (const int64_t *length = lengths; *length; length++) {
    pose_with_outliers(exam, reduction(exam, SHAPE(*length), 1, DENSE));
    if (*length == 1) continue; /* the core would have merged it away */
    pose_with_outliers(exam, reduction(exam, SHAPE(3, *length), 2, DENSE));
    pose_with_outliers(exam, reduction(exam, SHAPE(*length, 3), 1, DENSE));
    pose_with_outliers(exam, reduction(exam, SHAPE(5, *length), 1, DENSE));
  }
  for (unsigned reduced = 0; reduced < 16; reduced++) {
    pose_with_outliers(exam, reduction(exam, SHAPE(3, 4, 5, 9), reduced, PADDED));
    pose_with_outliers(exam, reduction(exam, SHAPE(2, 3, 2, 17), reduced, STEPPED));
  }
  for (unsigned reduced = 1; reduced <= 3; reduced++) {
    struct problem repeated = reduction(exam, SHAPE(6, 7), reduced, DENSE);
    repeated.operands[1].strides[0] = 1;
    repeated.operands[1].strides[1] = 0;
    pose(exam, &repeated);
    struct problem problem = reduction(exam, SHAPE(35, 131), reduced, PADDED);
    if (is_half(exam->dtype) && is_one_of(exam, "sum")) problem.operands[0].dtype = TN_FLOAT32;
    pose(exam, &problem);
  }
  pose_with_outliers(exam, reduction(exam, SHAPE(LONG_LENGTH), 1, DENSE));
  pose_with_outliers(exam, reduction(exam, SHAPE(LONG_LENGTH / 2, 3), 1, DENSE));
  pose_with_outliers(exam, reduction(exam, SHAPE(129, 257), 1, DENSE));
  pose_with_outliers(exam, reduction(exam, SHAPE(129, 257), 2, DENSE));
  pose_with_outliers(exam, reduction(exam, SHAPE(33, 5, 257), 5, DENSE));
  if (exam->dtype == TN_FLOAT32 && is_one_of(exam, "sum")) {
    pose_long_sum(exam, SHAPE(1 << 19), 1);
    pose_long_sum(exam, SHAPE(1 << 18, 2), 1);
  }
}

/* Adds the outputs and attributes of a kernel whose input is [outer, length, inner]. */
typedef void output_maker(const struct examination *exam, struct problem *problem,
                          struct shape shape);

static void pose_lanes(struct examination *exam, output_maker *add_outputs, struct shape shape,
                       enum layout layout) {
  struct problem problem = {0};
  add_outputs(exam, &problem, shape);
  add_input(&problem, exam->dtype, shape, layout, values_for(exam, shape.extents[1]));
  pose_with_outliers(exam, problem);
}

static void pose_all_lanes(struct examination *exam, output_maker *add_outputs) {
  for (const int64_t *length = lengths; *length; length++) {
    pose_lanes(exam, add_outputs, SHAPE(2, *length, 1), DENSE);
    pose_lanes(exam, add_outputs, SHAPE(1, 3, *length), DENSE);
  }
  for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
    pose_lanes(exam, add_outputs, SHAPE(3, 37, 5), layout);
  }
  pose_lanes(exam, add_outputs, SHAPE(1, LONG_LENGTH, 1), DENSE);
  pose_lanes(exam, add_outputs, SHAPE(129, 257, 1), DENSE);
  pose_lanes(exam, add_outputs, SHAPE(2, 129, 131), DENSE);
}

static void add_positions(const struct examination *exam, struct problem *problem,
                          struct shape shape) {
  (void)exam;
  shape.extents[1] = 1;
  add_operand(problem, OUTPUT, TN_INT64, shape, DENSE);
}

void examine_arg_reduce(struct examination *exam) {
  pose_all_lanes(exam, add_positions);
}

static void add_values(const struct examination *exam, struct problem *problem,
                       struct shape shape) {
  add_operand(problem, OUTPUT, exam->dtype, shape, DENSE);
}

void examine_scan(struct examination *exam) {
  pose_all_lanes(exam, add_values);
}

static void add_ascending(const struct examination *exam, struct problem *problem,
                          struct shape shape) {
  add_values(exam, problem, shape);
  add_operand(problem, OUTPUT, TN_INT64, shape, DENSE);
  add_attribute(problem, false);
}

static void add_descending(const struct examination *exam, struct problem *problem,
                           struct shape shape) {
  add_ascending(exam, problem, shape);
  problem->attributes[0] = true;
}

void examine_sort(struct examination *exam) {
  pose_all_lanes(exam, add_ascending);
  pose_all_lanes(exam, add_descending);
}
