#include <math.h>

#include "kernels/kinds.h"

struct product {
  int64_t batch, m, k, n;
};

static const struct product small_products[] = {
    {1, 1, 1, 1},  {1, 1, 33, 1},   {1, 5, 1, 7},    {1, 1, 19, 35},  {1, 35, 19, 1}, {3, 4, 4, 4},
    {2, 7, 9, 15}, {1, 16, 16, 16}, {2, 17, 31, 33}, {1, 65, 33, 63}, {1, 3, 1025, 5}};
static const struct product large_products[] = {{1, 129, 130, 67}, {40, 17, 16, 18}};

/* Products and sums of these values are exact in float32, so results must match to the bit. */
static struct problem problem_of(const struct examination *exam, struct product product,
                                 enum layout left, enum layout right) {
  struct values values = {EIGHTHS, .low = -3, .high = 4};
  struct problem problem = {0};
  add_operand(&problem, OUTPUT, exam->dtype, SHAPE(product.batch, product.m, product.n), DENSE);
  add_input(&problem, exam->dtype, SHAPE(product.batch, product.m, product.k), left, values);
  add_input(&problem, exam->dtype, SHAPE(product.batch, product.k, product.n), right, values);
  return problem;
}

static void transpose(struct operand *matrices) {
  matrices->strides[1] = 1;
  matrices->strides[2] = matrices->shape.extents[1];
}

static void pose_transposes(struct examination *exam, struct product product) {
  for (int transposed = 0; transposed < 4; transposed++) {
    struct problem problem = problem_of(exam, product, DENSE, DENSE);
    if (transposed & 1) transpose(&problem.operands[1]);
    if (transposed & 2) transpose(&problem.operands[2]);
    pose(exam, &problem);
  }
}

static void pose_strides(struct examination *exam, struct product product) {
  for (int layout = STEPPED; layout < LAYOUT_COUNT; layout++) {
    struct problem problem = problem_of(exam, product, layout, layout);
    pose(exam, &problem);
  }
  for (int i = 0; i < 6; i++) {
    struct problem problem = problem_of(exam, product, DENSE, DENSE);
    problem.operands[1 + i / 3].strides[i % 3] = 0;
    pose(exam, &problem);
  }
}

/* Values that use every bit, which TF32 would round, and a NaN, which must not spread. */
static void pose_full_precision(struct examination *exam, struct product product) {
  struct problem problem = problem_of(exam, product, DENSE, DENSE);
  problem.inexact = true;
  problem.operands[1].values = problem.operands[2].values =
      (struct values){UNIFORM, .low = -1, .high = 1};
  problem.operands[1].values.outlier_period = numel_of(&problem.operands[1]) / 2 + 1;
  problem.operands[1].values.outlier = from_real(NAN);
  pose(exam, &problem);
}

void examine_matmul(struct examination *exam) {
  for (size_t i = 0; i < COUNT_OF(small_products); i++) {
    pose_transposes(exam, small_products[i]);
    pose_strides(exam, small_products[i]);
  }
  for (size_t i = 0; i < COUNT_OF(large_products); i++) pose_transposes(exam, large_products[i]);
  if (is_floating(exam->dtype)) pose_full_precision(exam, (struct product){2, 33, 48, 35});
}
