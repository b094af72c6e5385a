/* Where NVIDIA's libraries are, and which of their versions will do. */
#ifndef TENON_CUDA_TOOLKIT_H
#define TENON_CUDA_TOOLKIT_H

#include "libraries/loader.h"

enum { CUDA_OLDEST_MAJOR = 12 };

extern const gpu_toolkit cuda_toolkit;

/* Opens STEM.so.MAJOR, for a major version of CUDA up to this one, or says why it cannot. */
bool cuda_open_newest(const char *stem, int newest_major, const gpu_symbol *symbols, char *message);

#endif
