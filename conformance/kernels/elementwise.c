#include "kernels/kinds.h"

/* An element-wise kernel's operands, before they have a shape. */
struct signature {
  tn_dtype output;
  int input_count;
  tn_dtype inputs[3];
  struct values values[3];
  bool inexact, signed_zeros;
  bool finite_only;
};

static const struct values any = {ANY, .low = -4, .high = 4};

static struct problem problem_of(const struct signature *signature, struct shape shape,
                                 enum layout output_layout, enum layout input_layout) {
  struct problem problem = {.inexact = signature->inexact, .signed_zeros = signature->signed_zeros};
  add_operand(&problem, OUTPUT, signature->output, shape, output_layout);
  for (int i = 0; i < signature->input_count; i++) {
    add_input(&problem, signature->inputs[i], shape, input_layout, signature->values[i]);
  }
  return problem;
}

static void pose_layout(struct examination *exam, const struct signature *signature,
                        struct shape shape, enum layout output_layout, enum layout input_layout) {
  struct problem problem = problem_of(signature, shape, output_layout, input_layout);
  pose(exam, &problem);
}

static void make_immediate(struct operand *input) {
  broadcast(input, true);
  if (is_half(input->dtype)) input->dtype = TN_FLOAT32;
}

/* Singles out one input: as a row, a column, one element, an immediate, and the output itself. */
static void pose_input(struct examination *exam, const struct signature *signature, int index) {
  for (int dim = 0; dim < 2; dim++) {
    struct problem problem = problem_of(signature, SHAPE(5, 37), DENSE, DENSE);
    problem.operands[index].strides[dim] = 0;
    problem.operands[index].strides[1 - dim] = 1;
    pose(exam, &problem);
  }
  struct problem vector = problem_of(signature, SHAPE(71), DENSE, DENSE), problem = vector;
  broadcast(&problem.operands[index], false);
  pose(exam, &problem);
  make_immediate(&problem.operands[index]);
  pose(exam, &problem);

  if (signature->output != signature->inputs[index - 1]) return;
  vector.in_place = index;
  pose(exam, &vector);
  problem = problem_of(signature, SHAPE(3, 21), STEPPED, STEPPED);
  problem.in_place = index;
  pose(exam, &problem);
}

/* Every pair of the dtype's edges. */
static void pose_specials(struct examination *exam, const struct signature *signature) {
  struct problem problem =
      problem_of(signature, SHAPE((int64_t)SPECIAL_COUNT * SPECIAL_COUNT), DENSE, DENSE);
  for (int i = 1; i < problem.operand_count; i++) {
    problem.operands[i].values.distribution = SPECIALS;
    problem.operands[i].values.period = i == 2 ? SPECIAL_COUNT : 1;
  }
  pose(exam, &problem);
}

static void pose_all(struct examination *exam, const struct signature *signature) {
  for (const int64_t *length = lengths; *length; length++) {
    pose_layout(exam, signature, SHAPE(*length), DENSE, DENSE);
  }
  pose_layout(exam, signature, SHAPE(37), DENSE, STEPPED);
  pose_layout(exam, signature, SHAPE(37), STEPPED, DENSE);
  pose_layout(exam, signature, SHAPE(5, 19), PADDED, PADDED);
  pose_layout(exam, signature, SHAPE(33, 35), DENSE, REVERSED);
  pose_layout(exam, signature, SHAPE(2, 3, 2, 2, 2, 2, 2, 3), PADDED, REVERSED);
  pose_layout(exam, signature, SHAPE(LONG_LENGTH), DENSE, DENSE);
  pose_layout(exam, signature, SHAPE(129, 257), PADDED, REVERSED);

  struct problem immediates = problem_of(signature, SHAPE(19), STEPPED, DENSE);
  for (int i = 1; i <= signature->input_count; i++) {
    pose_input(exam, signature, i);
    make_immediate(&immediates.operands[i]);
  }
  pose(exam, &immediates);
  if (!signature->finite_only) pose_specials(exam, signature);
}

void examine_copy(struct examination *exam) {
  for (tn_dtype output = TN_FLOAT32; output <= TN_BOOL; output++) {
    if (!has_dtype(exam->backend, output)) continue;
    /* The conversions are many, and split between threads as these two do. */
    if (exam->large && output != exam->dtype && output != TN_FLOAT32) continue;
    struct signature signature = {
        .output = output,
        .input_count = 1,
        .inputs = {exam->dtype},
        .values = {{ANY, .low = -300, .high = 300}},
        .signed_zeros = true,
        .finite_only = is_floating(exam->dtype) && !is_floating(output) && output != TN_BOOL};
    pose_all(exam, &signature);
  }
}

void examine_unary(struct examination *exam) {
  bool exact = is_one_of(exam, "neg abs floor ceil trunc round");
  struct signature signature = {.output = exam->dtype,
                                .input_count = 1,
                                .inputs = {exam->dtype},
                                .values = {any},
                                .inexact = !exact,
                                .signed_zeros = exact};
  /* Most values fall within the function's domain, and a few outside. */
  struct values *values = &signature.values[0];
  if (is_one_of(exam, "log log2 log10 log1p sqrt acosh")) values->low = -1.25, values->high = 20;
  if (is_one_of(exam, "asin acos atanh")) values->low = -1.125, values->high = 1.125;
  pose_all(exam, &signature);
}

static void pose_division_by_zero(struct examination *exam, const struct signature *signature) {
  struct problem problem = problem_of(signature, SHAPE(67), DENSE, DENSE);
  problem.operands[2].values.outlier_period = 40;
  problem.fault.code = TN_FAULT_ZERO_DIVISION;
  problem.any_result = true;
  pose(exam, &problem);
  problem.operands[2].values.outlier_period = 1;
  make_immediate(&problem.operands[2]);
  pose(exam, &problem);
}

void examine_binary(struct examination *exam) {
  bool floating = is_floating(exam->dtype), divides = !floating && is_one_of(exam, "div fmod");
  struct signature signature = {.output = exam->dtype,
                                .input_count = 2,
                                .inputs = {exam->dtype, exam->dtype},
                                .values = {any, any},
                                .inexact = !is_one_of(exam, "maximum minimum copysign"),
                                .signed_zeros = is_one_of(exam, "copysign")};
  if (!floating && is_one_of(exam, "div fmod pow shift_left shift_right")) {
    signature.values[1] = (struct values){UNIFORM, .low = -9, .high = 20, .nonzero = divides};
  }
  if (is_one_of(exam, "pow")) signature.values[0].low = -0.5;
  pose_all(exam, &signature);
  if (divides) pose_division_by_zero(exam, &signature);
}

void examine_compare(struct examination *exam) {
  struct values often_equal = {is_floating(exam->dtype) ? EIGHTHS : UNIFORM, .low = -1, .high = 2};
  pose_all(exam, &(struct signature){.output = TN_BOOL,
                                     .input_count = 2,
                                     .inputs = {exam->dtype, exam->dtype},
                                     .values = {often_equal, often_equal}});
}

void examine_ternary(struct examination *exam) {
  pose_all(exam, &(struct signature){.output = exam->dtype,
                                     .input_count = 3,
                                     .inputs = {TN_BOOL, exam->dtype, exam->dtype},
                                     .values = {any, any, any},
                                     .signed_zeros = true});
}

static void pose_check(struct examination *exam, struct shape shape, enum layout layout) {
  struct problem problem = {0};
  struct operand *condition =
      add_input(&problem, TN_BOOL, shape, layout, (struct values){SEQUENCE, .start = 1});
  add_attribute(&problem, 42);
  pose(exam, &problem);
  condition->values.outlier_period = numel_of(condition);
  problem.fault = (tn_fault){.code = TN_FAULT_CHECK, .value = 42};
  pose(exam, &problem);
  broadcast(condition, true);
  pose(exam, &problem);
}

void examine_check(struct examination *exam) {
  for (const int64_t *length = lengths; *length; length++) pose_check(exam, SHAPE(*length), DENSE);
  pose_check(exam, SHAPE(5, 19), STEPPED);
  pose_check(exam, SHAPE(LONG_LENGTH), DENSE);
}
