/* What passes between the simulator and a compiled program. It is read as C and as device code. */
#ifndef GPUSIM_SIMULATOR_H
#define GPUSIM_SIMULATOR_H

#ifndef GPU_DEVICE_CODE
#include <stdint.h>
#endif

/* The thread that is running, and what it may ask for. */
typedef struct sim_machine {
  int thread, lane, block, block_y, block_z, blocks;
  void *dynamic_shared;
  void (*barrier)(const char *file, int line);
  uint32_t (*shuffle)(uint32_t word, int lane, const char *file, int line);
  float (*from_float16)(uint16_t bits);
  uint16_t (*to_float16)(float x);
} sim_machine;

/* The one symbol that a program exports. */
typedef struct sim_program {
  void (*run)(const void *params);
  const sim_machine **machine;
  char *shared_begin, *shared_end; /* its SHARED variables */
  int params_bytes, threads;
} sim_program;

#endif
