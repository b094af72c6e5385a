/* The lanes of an [outer, length, inner] operand: the lines that run along its length. */
#ifndef TENON_CPU_REDUCTION_LANES_H
#define TENON_CPU_REDUCTION_LANES_H

#include "kernel.h"

static inline int64_t cpu_lane_count(const tn_operand *operand) {
  return operand->shape[0] * operand->shape[2];
}

/* The offset of a lane's first element. Lanes are numbered in row-major order. */
static inline int64_t cpu_lane_offset(const tn_operand *operand, int64_t lane) {
  int64_t inner = operand->shape[2];
  if (inner == 1) return lane * operand->strides[0];
  return lane / inner * operand->strides[0] + lane % inner * operand->strides[2];
}

/* Whether neighbouring lanes are best worked on side by side, rather than one after another. */
static inline bool cpu_lanes_interleave(const tn_operand *operand) {
  return operand->shape[2] >= 8 && operand->strides[2] <= operand->strides[1];
}

/* How many lanes from `lane` on share its outer index, up to `end` and at most `limit`. */
static inline int64_t cpu_lanes_beside(const tn_operand *operand, int64_t lane, int64_t end,
                                       int64_t limit) {
  return cpu_min(cpu_min(end - lane, limit), operand->shape[2] - lane % operand->shape[2]);
}

#endif
