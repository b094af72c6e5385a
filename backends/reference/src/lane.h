/* Reading and writing elements of any dtype.
 *
 * Kernels here compute in two types only. `load` widens an element to double or int64 without
 * loss, and `store` narrows it again: floats round and integers wrap. */
#ifndef REFERENCE_LANE_H
#define REFERENCE_LANE_H

#include <tenon/plugin.h>

#include "half.h"

typedef union number {
  double real;     /* for a floating dtype */
  int64_t integer; /* for the others, bool included */
} number;

/* A line of an operand's elements, along one dimension. */
typedef struct lane {
  char *data;
  int64_t length;
  int64_t step; /* in bytes */
  tn_dtype dtype;
} lane;

static inline bool is_floating(tn_dtype dtype) {
  return dtype == TN_FLOAT32 || dtype == TN_FLOAT64 || dtype == TN_FLOAT16 || dtype == TN_BFLOAT16;
}

static inline int64_t element_size(tn_dtype dtype) {
  switch (dtype) {
    case TN_FLOAT64:
    case TN_INT64: return 8;
    case TN_FLOAT32:
    case TN_INT32: return 4;
    case TN_FLOAT16:
    case TN_BFLOAT16:
    case TN_INT16: return 2;
    default: return 1;
  }
}

/* The bytes from one element to the next along `dim`. At extent 1 the stride may be anything, even
 * a value that would overflow here. */
static inline int64_t step_along(const tn_operand *operand, int dim) {
  return operand->shape[dim] == 1 ? 0 : operand->strides[dim] * element_size(operand->dtype);
}

/* The lane along `dim` that starts at the operand's first element. */
static inline lane first_lane(const tn_operand *operand, int dim) {
  return (lane){operand->data, operand->shape[dim], step_along(operand, dim), operand->dtype};
}

static inline void *address(const lane *line, int64_t i) {
  return line->data + i * line->step;
}

static inline number load(const lane *source, int64_t i) {
  const void *element = address(source, i);
  switch (source->dtype) {
    case TN_FLOAT64: return (number){.real = *(const double *)element};
    case TN_FLOAT32: return (number){.real = *(const float *)element};
    case TN_FLOAT16: return (number){.real = float16_to_float(*(const uint16_t *)element)};
    case TN_BFLOAT16: return (number){.real = bfloat16_to_float(*(const uint16_t *)element)};
    case TN_INT64: return (number){.integer = *(const int64_t *)element};
    case TN_INT32: return (number){.integer = *(const int32_t *)element};
    case TN_INT16: return (number){.integer = *(const int16_t *)element};
    case TN_INT8: return (number){.integer = *(const int8_t *)element};
    default: return (number){.integer = *(const uint8_t *)element}; /* uint8 and bool */
  }
}

/* Narrow integers are written as unsigned, for which C defines wrapping. The half types are
 * reached through float, as in PyTorch. */
static inline void store(const lane *target, int64_t i, number value) {
  void *element = address(target, i);
  switch (target->dtype) {
    case TN_FLOAT64: *(double *)element = value.real; break;
    case TN_FLOAT32: *(float *)element = (float)value.real; break;
    case TN_FLOAT16: *(uint16_t *)element = float16_from_float((float)value.real); break;
    case TN_BFLOAT16: *(uint16_t *)element = bfloat16_from_float((float)value.real); break;
    case TN_INT64: *(int64_t *)element = value.integer; break;
    case TN_INT32: *(uint32_t *)element = (uint32_t)value.integer; break;
    case TN_INT16: *(uint16_t *)element = (uint16_t)value.integer; break;
    case TN_BOOL: *(uint8_t *)element = value.integer != 0; break;
    default: *(uint8_t *)element = (uint8_t)value.integer; break; /* int8 and uint8 */
  }
}

#endif
