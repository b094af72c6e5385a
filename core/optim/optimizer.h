/* What an optimizer is. An algorithm gives its options, its state and its update; the groups, the
 * claims and the state's whereabouts are the same for all. */
#ifndef TENON_OPTIM_OPTIMIZER_H
#define TENON_OPTIM_OPTIMIZER_H

#include <tenon/optim.h>

#include "tensor/tensor.h"

enum { MOST_OPTIONS = 8, MOST_MOMENTS = 3 };

/* A parameter, and what is remembered of its gradients. The state is made when first needed. */
struct slot {
  tn_tensor *param;
  tn_tensor *moments[MOST_MOMENTS]; /* laid out as the parameter is */
  tn_tensor *step;                  /* float32, with no dimensions, on the parameter's device */
  bool has_history;                 /* whether an update has written the moments */
};

struct group {
  double options[MOST_OPTIONS];
  struct slot *slots;
  int64_t count;
};

/* A fused kernel's operands, for parameters that are alike in device, dtype and `has_history`. Each
 * list has `count` items, or is NULL if the algorithm does not use it. */
struct batch {
  int64_t count;
  const tn_operand **params, **grads, **moments[MOST_MOMENTS], **steps;
  bool has_history;
};

/* One of a batch's lists, as the two fields that a kernel's arguments have for it. */
#define OPERANDS(batch, list) (batch)->list, (batch)->list ? (batch)->count : 0

enum range { RANGE_ANY, RANGE_NOT_NEGATIVE, RANGE_BELOW_ONE, RANGE_FLAG };

struct algorithm {
  const char *name;
  struct {
    const char *name;
    enum range range;
  } options[MOST_OPTIONS];
  bool counts_steps;
  int (*moment_count)(const double *options);

  /* Launches `kernel`, and returns what `launch` does. */
  kernel_id kernel;
  bool (*fused)(tn_context *cx, const double *options, const struct batch *batch);

  /* The same update for one parameter, in ops. */
  void (*composed)(tn_context *cx, const double *options, const struct slot *slot, tn_tensor *grad);
};

struct tn_optimizer {
  struct object object;
  claim claim;
  const struct algorithm *algorithm;
  double defaults[MOST_OPTIONS];
  VECTOR(struct group) groups;
};

/* An optimizer with one group. It checks the parameters and the options. */
tn_optimizer *optimizer_new(tn_context *cx, const struct algorithm *algorithm, tensor_list params,
                            const double options[MOST_OPTIONS]);

/* Each checks the application's handle, and claims it. */
bool read_optimizer(tn_context *cx, tn_optimizer *optimizer);
bool write_optimizer(tn_context *cx, tn_optimizer *optimizer);

#endif
