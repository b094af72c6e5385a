#include "kernels/problem.h"

#include <string.h>
#include <tenon/tensor.h>

struct operand *add_operand(struct problem *problem, enum role role, tn_dtype dtype,
                            struct shape shape, enum layout layout) {
  struct operand *operand = &problem->operands[problem->operand_count++];
  *operand = (struct operand){.role = role, .dtype = dtype, .shape = shape};
  lay_out(operand, layout);
  return operand;
}

struct operand *add_input(struct problem *problem, tn_dtype dtype, struct shape shape,
                          enum layout layout, struct values values) {
  struct operand *operand = add_operand(problem, INPUT, dtype, shape, layout);
  operand->values = values;
  return operand;
}

void add_attribute(struct problem *problem, int64_t value) {
  problem->attributes[problem->attribute_count++] = value;
}

void lay_out(struct operand *operand, enum layout layout) {
  int64_t stride = layout == STEPPED ? 3 : 1;
  for (int i = 0; i < operand->shape.ndim; i++) {
    int dim = layout == REVERSED ? i : operand->shape.ndim - 1 - i;
    operand->strides[dim] = stride;
    stride = stride * operand->shape.extents[dim] + (layout == PADDED || layout == STEPPED);
  }
}

void broadcast(struct operand *operand, bool immediate) {
  memset(operand->strides, 0, sizeof operand->strides);
  operand->immediate = immediate;
}

int64_t numel_of(const struct operand *operand) {
  int64_t numel = 1;
  for (int dim = 0; dim < operand->shape.ndim; dim++) numel *= operand->shape.extents[dim];
  return numel;
}

int64_t position_in(const struct operand *operand, int64_t index) {
  return strided_position(index, operand->shape.extents, operand->strides, operand->shape.ndim);
}

/* Strides count elements. */
static void copy_row(char *target, int64_t target_stride, const char *source, int64_t source_stride,
                     int64_t length, int64_t size) {
  if (target_stride == 1 && source_stride == 1) {
    memcpy(target, source, length * size);
    return;
  }
  for (int64_t i = 0; i < length; i++) {
    memcpy(target + i * target_stride * size, source + i * source_stride * size, size);
  }
}

void scatter_elements(const struct operand *operand, void *strided, const void *elements) {
  int last = operand->shape.ndim - 1;
  int64_t size = tn_dtype_size(operand->dtype), length = operand->shape.extents[last];
  for (int64_t i = 0, numel = numel_of(operand); i < numel; i += length) {
    copy_row((char *)strided + position_in(operand, i) * size, operand->strides[last],
             (const char *)elements + i * size, 1, length, size);
  }
}

void gather_elements(const struct operand *operand, void *elements, const void *strided) {
  int last = operand->shape.ndim - 1;
  int64_t size = tn_dtype_size(operand->dtype), length = operand->shape.extents[last];
  for (int64_t i = 0, numel = numel_of(operand); i < numel; i += length) {
    copy_row((char *)elements + i * size, 1, (const char *)strided + position_in(operand, i) * size,
             operand->strides[last], length, size);
  }
}
