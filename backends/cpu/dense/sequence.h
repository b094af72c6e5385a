/* Attention and LSTM in float32 or float64, for sequence.c to choose from. */
#ifndef TENON_CPU_DENSE_SEQUENCE_H
#define TENON_CPU_DENSE_SEQUENCE_H

#include "kernel.h"
#include "simd/variant.h"

/* For each step and example, lstm saves the four activated gates and then the cell state. */
enum { LSTM_GATES = 4, LSTM_SAVED = LSTM_GATES + 1 };

CPU_DECLARE_REAL(cpu_kernel, cpu_attention);
CPU_DECLARE_REAL(cpu_kernel, cpu_attention_backward);
CPU_DECLARE_REAL(cpu_kernel, cpu_lstm);
CPU_DECLARE_REAL(cpu_kernel, cpu_lstm_backward);

#endif
