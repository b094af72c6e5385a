/* Compiled kernels, kept between runs in a folder that only the user can write. Nothing here
 * fails: an entry that is missing or damaged is compiled again. */
#ifndef TENON_GPU_DISK_CACHE_H
#define TENON_GPU_DISK_CACHE_H

#include "vendor.h"

/* What was written under this very key; its data is NULL if there is nothing. */
gpu_image gpu_cache_read(const char *key);

void gpu_cache_write(const char *key, const gpu_image *image);

#endif
