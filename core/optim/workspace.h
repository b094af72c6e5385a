/* Scratch memory for working on many tensors, one at a time. All of it is taken before the work
 * starts, so running out of memory cannot leave the work half done, and yet there is only as much
 * as the largest tensor needs. It lasts until the current call ends. */
#ifndef TENON_OPTIM_WORKSPACE_H
#define TENON_OPTIM_WORKSPACE_H

#include "tensor/tensor.h"

enum { MOST_SCRATCHES = 6 };

/* Zeros are an empty one. */
struct workspace {
  struct bench *first;
};

/* Announces a tensor. Every one is announced before any gets its scratch. */
void expect_work_on(tn_context *cx, struct workspace *workspace, const tn_tensor *tensor);

/* A tensor with the shape, order and device of `like`, and its dtype, or float32 for a half type.
 * Those with the same `index` share memory. */
tn_tensor *scratch_like(tn_context *cx, const struct workspace *workspace, const tn_tensor *like,
                        int index);

#endif
