#include "plans.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PLANS = 8192, WORKSPACE_ALIGNMENT = 256 };

void *cuda_find_plan(const cuda_plans *plans, const void *problem) {
  void **found = tfind(problem, &plans->root, plans->compare);
  return found ? *found : NULL;
}

void *cuda_keep_plan(gpu_call *call, cuda_plans *plans, const void *plan) {
  /* A program whose shapes never repeat must not grow without end. */
  if (plans->count == MOST_PLANS) {
    tdestroy(plans->root, plans->destroy);
    plans->root = NULL;
    plans->count = 0;
  }
  void *copy = malloc(plans->plan_bytes);
  if (copy && tsearch(memcpy(copy, plan, plans->plan_bytes), &plans->root, plans->compare)) {
    plans->count++;
    return copy;
  }
  free(copy);
  call->status = gpu_fail(call->launch->message, TN_ERROR_MEMORY, "out of host memory");
  return NULL;
}

int64_t cuda_alignment(const void *memory, int64_t most) {
  return INT64_C(1) << __builtin_ctzll((uintptr_t)memory | most);
}

void *cuda_workspace(gpu_call *call, int64_t bytes) {
  char *memory = bytes ? gpu_scratch(call, bytes + WORKSPACE_ALIGNMENT) : NULL;
  return memory ? memory + -(uintptr_t)memory % WORKSPACE_ALIGNMENT : NULL;
}
