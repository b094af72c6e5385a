/* What the operating system says about this machine. */
#ifndef TENON_CPU_RUNTIME_MACHINE_H
#define TENON_CPU_RUNTIME_MACHINE_H

#include <stddef.h>
#include <stdint.h>

/* The cores in the process's affinity mask, or fewer if its control group has a CPU quota. */
int64_t cpu_usable_cores(void);

uint64_t cpu_memory_bytes(void);

void cpu_model_name(char *name, size_t capacity);

#endif
