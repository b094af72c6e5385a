/* Copies between operands of one shape. */
#ifndef TENON_CPU_STRIDED_COPY_H
#define TENON_CPU_STRIDED_COPY_H

#include "kernel.h"

/* Converts every element as the `copy` kernel does, in parallel. */
void cpu_copy(const tn_operand *target, const tn_operand *source);

/* A stand-in for an operand, in scratch memory and in its compute dtype. */
typedef struct {
  tn_operand operand;
  int64_t strides[TN_MAX_DIMS];
} cpu_widened;

/* Gives `operand` itself if it is NULL or has its compute dtype. Otherwise it sets up `wide`, dense
 * and with the dimensions in the same order, and gives that, with the values if `read` is set.
 * False if memory ran out. */
bool cpu_widen(const tn_launch *launch, const tn_operand **operand, bool read, cpu_widened *wide);

#endif
