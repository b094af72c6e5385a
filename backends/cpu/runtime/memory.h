/* Blocks of host memory. */
#ifndef TENON_CPU_RUNTIME_MEMORY_H
#define TENON_CPU_RUNTIME_MEMORY_H

#include <stdint.h>

/* Returns a block aligned to TN_MEMORY_ALIGNMENT, or NULL. Large ones ask for huge pages. */
void *cpu_allocate(uint64_t bytes);

/* `bytes` is what cpu_allocate was given. */
void cpu_free(void *memory, uint64_t bytes);

#endif
