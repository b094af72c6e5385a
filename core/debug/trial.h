/* A trial: one forward and backward pass that is watched, and then undone. */
#ifndef TENON_DEBUG_TRIAL_H
#define TENON_DEBUG_TRIAL_H

#include "nn/call.h"
#include "runtime/profiler.h"

struct output_shape {
  bool is_tensor;
  dim_array shape;
};

/* One call of a module. */
struct layer_call {
  tn_module *module;
  char *path;
  int depth;
  struct output_shape *outputs;
  int64_t output_count;
};

struct trial {
  struct object object;
  struct module_watcher watcher;
  VECTOR(struct layer_call) calls; /* in the order in which they began */
  struct profiler *profile;        /* its meter saw all that the pass allocated, and no more */
};

/* The inputs have been accepted. The result belongs to the current call; NULL on failure. Whether
 * or not it fails, the module, the inputs and the generator are afterwards as they were. */
struct trial *run_trial(tn_context *cx, tn_module *module, tensor_list inputs);

#endif
