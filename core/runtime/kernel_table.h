/* What the core knows of each kernel in abi/kernels. */
#ifndef TENON_RUNTIME_KERNEL_TABLE_H
#define TENON_RUNTIME_KERNEL_TABLE_H

#include <tenon/base.h>

#include "runtime/generated/kernel_ids.h"

/* Where an operand, or a list of them followed by its count, lies in a kernel's arguments. */
typedef struct {
  size_t offset;
  bool written;
  bool is_list;
} kernel_operand;

typedef struct {
  const char *name;
  bool required;
  uint32_t dtypes; /* bit `1 << dtype` */
  const kernel_operand *operands;
  int operand_count;
} kernel_spec;

extern const kernel_spec kernel_table[KERNEL_COUNT];

#endif
