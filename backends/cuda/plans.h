/* What cuBLASLt and cuDNN have in common: choosing how to solve a problem takes far longer than
 * enqueuing the solution, so plans are kept, and each plan wants a workspace. */
#ifndef TENON_CUDA_PLANS_H
#define TENON_CUDA_PLANS_H

#include "kernel.h"

/* A plan is a struct that starts with its problem, which has no padding. The user of a set locks
 * it. */
typedef struct cuda_plans {
  size_t plan_bytes;
  int (*compare)(const void *problem, const void *other);
  void (*destroy)(void *plan); /* frees it too */
  void *root;
  int count;
} cuda_plans;

/* NULL if the problem is new. */
void *cuda_find_plan(const cuda_plans *plans, const void *problem);

/* Keeps a copy of the plan, and may forget the others. NULL if memory runs out. */
void *cuda_keep_plan(gpu_call *call, cuda_plans *plans, const void *plan);

/* The largest power of two, up to `most`, that divides the address. */
int64_t cuda_alignment(const void *memory, int64_t most);

/* Scratch that is aligned as the libraries want it; NULL for 0 bytes, or on failure. */
void *cuda_workspace(gpu_call *call, int64_t bytes);

#endif
