/* Chooses one of cuDNN's engines for each convolution, and runs it. */
#ifndef TENON_CUDA_ENGINES_H
#define TENON_CUDA_ENGINES_H

#include "convolution/graph.h"
#include "kernel.h"

/* Declines if cuDNN has no engine that the problem's flags allow. A large problem that keeps coming
 * back waits for the stream once, while a few engines are timed on it, unless it is deterministic.
 */
tn_status cuda_convolve(gpu_call *call, const cuda_convolution *problem,
                        void *const data[CUDA_TENSORS]);

#endif
