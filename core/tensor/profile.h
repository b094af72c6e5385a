/* Showing a call on tensors in a profile. */
#ifndef TENON_TENSOR_PROFILE_H
#define TENON_TENSOR_PROFILE_H

#include "runtime/profiler.h"
#include "tensor/tensor.h"

/* profile_call, with the shapes of `tensors` and then of `more`. They have been checked, and each
 * is a tensor, a scalar or None. */
__attribute__((cold)) void profile_tensors(tn_context *cx, enum span_kind kind, const char *name,
                                           tensor_list tensors, tensor_list more);

#define NO_TENSORS ((tensor_list){NULL, 0})

#endif
