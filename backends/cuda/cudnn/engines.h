/* Chooses one of cuDNN's engines for each problem, and runs it. */
#ifndef TENON_CUDA_ENGINES_H
#define TENON_CUDA_ENGINES_H

#include "cudnn/graph.h"
#include "kernel.h"

/* Fills in the problem's device and flags, and declines if cuDNN has no engine that they allow. A
 * problem of many multiplications that keeps coming back waits for the stream once, while a few
 * engines are timed on it, unless it is deterministic. */
tn_status dnn_solve(gpu_call *call, dnn_problem *problem, void *const data[DNN_MOST_TENSORS]);

#endif
