#ifndef TENON_GPU_ROWS_H
#define TENON_GPU_ROWS_H

#include "params.h"

/* Rows that are each shared by a team of neighbouring threads. */
typedef struct gpu_rows {
  int64_t count, length;
  int32_t team; /* a power of two, up to the block's size */
  int32_t rows_in_block;
} gpu_rows;

#endif
