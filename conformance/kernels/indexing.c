#include "kernels/kinds.h"

/* The shape of the index, and the extent along `dim` of the operand that it points into. */
struct indexing {
  struct shape shape;
  int dim;
  int64_t extent;
};

static const struct indexing indexings[] = {
    {{1, {1}}, 0, 1},
    {{1, {67}}, 0, 13},
    {{2, {9, 33}}, 0, 5},
    {{2, {9, 17}}, 1, 40},
    {{3, {3, 7, 5}}, 1, 4},
    {{4, {2, 3, 4, 5}}, 3, 2},
    {{1, {LONG_LENGTH}}, 0, 1001},
    {{2, {257, 129}}, 0, 50},
    {{2, {129, 257}}, 1, 300},
};

/* Sums of these are exact, so the order in which they meet does not matter. */
static const struct values terms = {EIGHTHS, .low = -20, .high = 30};

typedef struct problem problem_maker(const struct examination *exam, struct indexing indexing,
                                     enum layout layout);

static struct shape indexed_shape(struct indexing indexing) {
  indexing.shape.extents[indexing.dim] = indexing.extent;
  return indexing.shape;
}

static void add_index(struct problem *problem, struct indexing indexing, enum layout layout) {
  add_input(problem, TN_INT64, indexing.shape, layout,
            (struct values){UNIFORM, .high = (double)indexing.extent});
}

static void pose_bad_indices(struct examination *exam, struct problem problem, int index_operand,
                             int64_t extent) {
  struct operand *index = &problem.operands[index_operand];
  const int64_t bad_indices[] = {extent, -1, INT64_C(1) << 32, INT64_MIN};
  for (size_t i = 0; i < COUNT_OF(bad_indices); i++) {
    index->values.outlier = from_integer(bad_indices[i]);
    problem.fault = (tn_fault){.code = TN_FAULT_INDEX, .value = bad_indices[i], .limit = extent};

    /* One bad index must be found. Whether the good ones are still followed is left open. */
    index->values.outlier_period = numel_of(index) / 2 + 1;
    problem.any_result = true;
    pose(exam, &problem);
    if (exam->large) break;

    /* If all are bad, a scatter changes nothing. */
    index->values.outlier_period = 1;
    problem.any_result = problem.operands[0].role == OUTPUT;
    pose(exam, &problem);
  }
}

static void pose_indexings(struct examination *exam, problem_maker *make, int index_operand) {
  for (size_t i = 0; i < COUNT_OF(indexings); i++) {
    struct indexing indexing = indexings[i];
    for (int layout = 0; layout < (exam->large ? 1 : LAYOUT_COUNT); layout++) {
      struct problem problem = make(exam, indexing, layout);
      pose(exam, &problem);
    }
    struct problem problem = make(exam, indexing, DENSE);
    pose_bad_indices(exam, problem, index_operand, indexing.extent);

    /* Whole slices at a time, as in an embedding. */
    broadcast(&problem.operands[index_operand], false);
    problem.operands[index_operand].strides[indexing.dim] = 1;
    pose(exam, &problem);
  }
}

static struct problem make_gather(const struct examination *exam, struct indexing indexing,
                                  enum layout layout) {
  struct problem problem = {0};
  add_operand(&problem, OUTPUT, exam->dtype, indexing.shape, layout);
  add_input(&problem, exam->dtype, indexed_shape(indexing), layout, terms);
  add_index(&problem, indexing, layout);
  add_attribute(&problem, indexing.dim);
  return problem;
}

void examine_gather(struct examination *exam) {
  pose_indexings(exam, make_gather, 2);
}

static struct problem make_scatter(const struct examination *exam, struct indexing indexing,
                                   enum layout layout) {
  /* Among repeated indices, plain `scatter` has one right answer only when it is deterministic. */
  bool deterministic = is_one_of(exam, "scatter") || layout == PADDED;
  struct problem problem = {.flags = deterministic ? TN_LAUNCH_DETERMINISTIC : 0};
  struct values values = terms;
  if (is_one_of(exam, "scatter_mul")) values = (struct values){FACTORS, .period = 3};
  add_operand(&problem, UPDATED, exam->dtype, indexed_shape(indexing), layout)->values = values;
  add_index(&problem, indexing, layout);
  add_input(&problem, exam->dtype, indexing.shape, layout, values);
  add_attribute(&problem, indexing.dim);
  return problem;
}

void examine_scatter(struct examination *exam) {
  pose_indexings(exam, make_scatter, 1);

  /* With no index repeated, any launch has one right answer, even for the dtype's edges. */
  struct problem problem = make_scatter(exam, (struct indexing){SHAPE(401), 0, 401}, DENSE);
  problem.flags = 0;
  problem.inexact = is_one_of(exam, "scatter_add scatter_mul");
  problem.operands[0].values = (struct values){SPECIALS, .period = SPECIAL_COUNT};
  problem.operands[1].values = (struct values){SEQUENCE, .step = 7, .period = 401};
  problem.operands[2].values = (struct values){SPECIALS, .period = 1};
  pose(exam, &problem);
}

static void pose_arange(struct examination *exam, int64_t length, int64_t start, int64_t step) {
  struct problem problem = {0};
  add_operand(&problem, OUTPUT, TN_INT64, SHAPE(length), DENSE);
  add_attribute(&problem, start);
  add_attribute(&problem, step);
  pose(exam, &problem);
}

void examine_arange(struct examination *exam) {
  for (const int64_t *length = lengths; *length; length++) pose_arange(exam, *length, -5, 3);
  pose_arange(exam, 33, INT64_MAX, -(INT64_C(1) << 53) - 1);
  pose_arange(exam, LONG_LENGTH, 7, -2);
}
