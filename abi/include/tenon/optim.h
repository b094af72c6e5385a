/* Optimizers, with PyTorch's formulas and defaults.
 *
 * An optimizer starts with one group of parameters, number 0. Each group has its own copy of the
 * options, which may change between steps. A parameter is a leaf, and is given once.
 * A step is one fused kernel wherever the device has it, so PyTorch's `foreach`, `fused` and
 * `capturable` have no counterpart. */
#ifndef TENON_OPTIM_H
#define TENON_OPTIM_H

#include <tenon/containers.h>
#include <tenon/tensor.h>

/* Holds parameters, their options, and what it remembers of their gradients. */
typedef struct tn_optimizer tn_optimizer;

/* In place of the number of a group whose option is being set. */
enum {
  TN_ALL_GROUPS = -1,
};

/* The options of tn_optim_sgd. */
typedef struct tn_optim_sgd_options {
  uint64_t size;
  double lr;           /* 1e-3 */
  double momentum;     /* 0 */
  double dampening;    /* 0 */
  double weight_decay; /* 0 */
  tn_flag nesterov;    /* false; it needs momentum, and no dampening */
  tn_flag maximize;    /* false */
} tn_optim_sgd_options;

/* Fills in the defaults. */
TN_API void tn_optim_sgd_options_init(TN_OUT tn_optim_sgd_options *options, uint64_t size);

/* Stochastic gradient descent. */
TN_API tn_optimizer *tn_optim_sgd(tn_context *cx, tn_tensor *const *params, int64_t params_count,
                                  TN_NULLABLE const tn_optim_sgd_options *options);

/* The options of tn_optim_adam. */
typedef struct tn_optim_adam_options {
  uint64_t size;
  double lr;                      /* 1e-3 */
  double beta1;                   /* 0.9 */
  double beta2;                   /* 0.999 */
  double eps;                     /* 1e-8 */
  double weight_decay;            /* 0 */
  tn_flag amsgrad;                /* false */
  tn_flag maximize;               /* false */
  tn_flag decoupled_weight_decay; /* false; true makes it AdamW */
  int32_t unused;
} tn_optim_adam_options;

/* Fills in the defaults. */
TN_API void tn_optim_adam_options_init(TN_OUT tn_optim_adam_options *options, uint64_t size);

/* Adam, whose weight decay is part of the gradient. */
TN_API tn_optimizer *tn_optim_adam(tn_context *cx, tn_tensor *const *params, int64_t params_count,
                                   TN_NULLABLE const tn_optim_adam_options *options);

/* The options of tn_optim_adamw. */
typedef struct tn_optim_adamw_options {
  uint64_t size;
  double lr;           /* 1e-3 */
  double beta1;        /* 0.9 */
  double beta2;        /* 0.999 */
  double eps;          /* 1e-8 */
  double weight_decay; /* 1e-2 */
  tn_flag amsgrad;     /* false */
  tn_flag maximize;    /* false */
} tn_optim_adamw_options;

/* Fills in the defaults. */
TN_API void tn_optim_adamw_options_init(TN_OUT tn_optim_adamw_options *options, uint64_t size);

/* Adam with a weight decay that is apart from the gradient. */
TN_API tn_optimizer *tn_optim_adamw(tn_context *cx, tn_tensor *const *params, int64_t params_count,
                                    TN_NULLABLE const tn_optim_adamw_options *options);

/* Adds a group with the options that the optimizer was made with, and returns its number. */
TN_API int64_t tn_optimizer_add_param_group(tn_context *cx, tn_optimizer *optimizer,
                                            tn_tensor *const *params, int64_t params_count);

/* The number of groups. */
TN_API int64_t tn_optimizer_group_count(tn_context *cx, tn_optimizer *optimizer);

/* A group's parameters. */
TN_API tn_list *tn_optimizer_params(tn_context *cx, tn_optimizer *optimizer, int64_t group);

/* One of a group's options, by its name in the options struct. A flag is 0 or 1. */
TN_API double tn_optimizer_get_option(tn_context *cx, tn_optimizer *optimizer, int64_t group,
                                      const char *name);

/* Changes an option of one group, or of TN_ALL_GROUPS. */
TN_API void tn_optimizer_set_option(tn_context *cx, tn_optimizer *optimizer, int64_t group,
                                    const char *name, double value);

/* A group's learning rate. */
TN_API double tn_optimizer_get_lr(tn_context *cx, tn_optimizer *optimizer, int64_t group);

/* Changes the learning rate of one group, or of TN_ALL_GROUPS. */
TN_API void tn_optimizer_set_lr(tn_context *cx, tn_optimizer *optimizer, int64_t group, double lr);

/* Removes the gradient of every parameter or, without `set_to_none`, fills it with zeros. */
TN_API TN_BLOCKS void tn_optimizer_zero_grad(tn_context *cx, tn_optimizer *optimizer,
                                             bool set_to_none);

/* Updates every parameter that has a gradient. It claims them all, and makes room for their state,
 * before it writes any. */
TN_API TN_BLOCKS void tn_optimizer_step(tn_context *cx, tn_optimizer *optimizer);

#endif
