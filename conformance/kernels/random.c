#include "kernels/kinds.h"

/* Both halves of the seed and of the offset matter. */
static const struct values state = {SEQUENCE, .start = -0x123456789ABCDEF,
                                    .step = 0x333333333333333};

static void pose_draw(struct examination *exam, struct problem problem, int64_t length) {
  add_operand(&problem, OUTPUT, exam->dtype, SHAPE(length), DENSE);
  struct operand *control = add_input(&problem, TN_INT64, SHAPE(2), DENSE, state);
  pose(exam, &problem);
  control->immediate = true;
  pose(exam, &problem);
}

static void pose_draws(struct examination *exam, struct problem problem) {
  for (const int64_t *length = lengths; *length; length++) pose_draw(exam, problem, *length);
  pose_draw(exam, problem, LONG_LENGTH);
}

void examine_random(struct examination *exam) {
  pose_draws(exam, (struct problem){.inexact = is_one_of(exam, "normal")});
}

void examine_random_integer(struct examination *exam) {
  static const int64_t ranges[][2] = {
      {0, 1}, {-5, 12}, {3, INT64_C(1) << 40}, {INT64_MIN, INT64_MAX}};
  for (size_t i = 0; i < COUNT_OF(ranges); i++) {
    struct problem problem = {0};
    add_attribute(&problem, ranges[i][0]);
    add_attribute(&problem, ranges[i][1]);
    pose_draws(exam, problem);
  }
}
