#ifndef TENON_GPU_ATTENTION_H
#define TENON_GPU_ATTENTION_H

#include "params.h"

enum {
  ATTENTION_SIDE = 16,   /* a block is a square of threads */
  ATTENTION_PADDING = 4, /* floats after each row in shared memory, to spread rows over its banks */
};

/* [batch, heads, length, width], with a last stride of 1. */
typedef struct attention_operand {
  void *data;
  int64_t batch_stride, head_stride, row_stride, length, width;
} attention_operand;

typedef struct attention_params {
  attention_operand query, key, value, output, grad_query, grad_key, grad_value, grad_output;
  float *logsumexp;
  float *overlap; /* each query's sum of output * grad_output */
  const void *mask;
  int64_t mask_strides[4];
  gpu_divisor heads, tiles; /* a block has one tile of one head */
  gpu_control state;
  float scale, dropout_p, dropout_boost;
  int32_t causal;
} attention_params;

#endif
