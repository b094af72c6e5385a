/* The device memory that one context takes while it is profiled. A device's own counters mix in
 * every other thread. A block keeps its meter, since any thread may free it at any later time. */
#ifndef TENON_RUNTIME_METER_H
#define TENON_RUNTIME_METER_H

#include "runtime/object.h"

struct meter {
  struct object object;
  _Atomic int64_t live; /* bytes */
  int64_t peak, allocated;
  int64_t tensor_peak; /* the peak, but for what kernels borrowed */
  bool lending;        /* whether the block that is being taken is a kernel's scratch */
};

/* Counts a new block, and returns the reference that the block keeps. */
static inline struct meter *meter_charge(struct meter *meter, int64_t bytes) {
  int64_t live = atomic_fetch_add(&meter->live, bytes) + bytes;
  if (live > meter->peak) meter->peak = live;
  if (live > meter->tensor_peak && !meter->lending) meter->tensor_peak = live;
  meter->allocated += bytes;
  return tn_retain(meter);
}

static inline void meter_refund(struct meter *meter, int64_t bytes) {
  atomic_fetch_sub(&meter->live, bytes);
  tn_release(meter);
}

#endif
