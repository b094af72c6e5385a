/* Max pooling, for the ops that are built on it. */
#ifndef TENON_OPS_MAX_POOLING_H
#define TENON_OPS_MAX_POOLING_H

#include "ops/windows.h"

/* The largest of each window of images, or of one image. It is recorded. */
tn_tensor *max_pool(tn_context *cx, tn_tensor *input, const struct windows *windows);

#endif
