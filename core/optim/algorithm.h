/* What tells one optimizer from another: its options, its state and its update. The groups, the
 * claims and the state's whereabouts are the same for all. */
#ifndef TENON_OPTIM_ALGORITHM_H
#define TENON_OPTIM_ALGORITHM_H

#include "tensor/tensor.h"

enum { MOST_MOMENTS = 3, MOST_FACTORS = 2 };

enum range {
  RANGE_ANY,
  RANGE_NOT_NEGATIVE,
  RANGE_BELOW_ONE,
  RANGE_WHOLE,
  RANGE_FLAG,
};

struct option {
  const char *name;
  enum range range;
  bool is_fixed; /* a loaded state leaves it alone */
};

/* A fused kernel's operands, for parameters that are alike in device, dtype and `has_history`. Each
 * list has `count` items, or is NULL if the algorithm does not use it. */
struct batch {
  int64_t count;
  const tn_operand **params, **grads, **moments[MOST_MOMENTS], **steps;
  const tn_operand *found_inf;
  bool has_history;
};

/* One of a batch's lists, as the two fields that a kernel's arguments have for it. */
#define OPERANDS(batch, list) (batch)->list, (batch)->list ? (batch)->count : 0

/* One parameter's composed update. Its tensors have one device and dtype, which is no half type. */
struct work {
  tn_tensor *param, *moments[MOST_MOMENTS];
  tn_tensor *grad;  /* a copy, which may be overwritten */
  tn_tensor *spare; /* of the same shape */
  tn_tensor *factors[MOST_FACTORS];
  bool has_history;
};

struct algorithm {
  const char *name;
  const struct option *options;
  int64_t option_count;
  bool lists_capturable, lists_fused; /* whether PyTorch's groups have these keys */

  bool counts_steps;
  const char *moments[MOST_MOMENTS];
  int required_moments; /* how many of the first are in every state */
  bool (*uses_moment)(const double *options, int moment);
  double (*first_moment)(const double *defaults); /* NULL for 0 */

  /* Launches `kernel`, and returns what `launch` does. NULL if there is no such kernel. */
  bool (*fused)(tn_context *cx, const double *options, const struct batch *batch);
  kernel_id kernel;

  /* The numbers that depend on the step's count `t`, as tensors with no dimensions. May be NULL. */
  void (*factors)(tn_context *cx, const double *options, tn_tensor *t,
                  tn_tensor *factors[MOST_FACTORS]);

  /* The update in element-wise kernels. It allocates nothing, so it cannot stop halfway. */
  void (*composed)(tn_context *cx, const double *options, const struct work *work);
};

/* An algorithm's `options` and `option_count`. */
#define OPTION_TABLE(table) .options = (table), .option_count = sizeof(table) / sizeof *(table)

/* The arithmetic of `composed`. */

#define NUMBER(value) (&(tn_tensor)CONSTANT_F64(value))

/* target = kernel(a, b), or for a NULL `b`, kernel(a). */
void compute_into(tn_context *cx, tn_tensor *target, kernel_id kernel, tn_tensor *a, tn_tensor *b);

/* target *= factor */
void multiply_by(tn_context *cx, tn_tensor *target, double factor);

/* target += a * b. It may overwrite the spare, which `a` may be. */
void add_times(tn_context *cx, const struct work *work, tn_tensor *target, tn_tensor *a,
               tn_tensor *b);

/* Negates the gradient to maximize, and adds the decay to it. */
void adjust_gradient(tn_context *cx, const struct work *work, bool maximize, double weight_decay);

/* Each moves a running average toward the gradient, or toward its square, keeping a share. */
void average_gradient(tn_context *cx, const struct work *work, tn_tensor *average, double kept);
void average_square(tn_context *cx, const struct work *work, tn_tensor *average, double kept);

#endif
