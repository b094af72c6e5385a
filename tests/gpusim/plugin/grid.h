/* Runs a launch's blocks, one after another, with a fiber for each thread. */
#ifndef GPUSIM_GRID_H
#define GPUSIM_GRID_H

#include "module.h"

/* Fails if a real card of either vendor would refuse the launch. */
tn_status sim_check_grid(const sim_function *function, const gpu_grid *grid, char *message);

/* Only one may run at a time. It stops at a barrier or shuffle that some threads miss. */
tn_status sim_run_grid(const sim_function *function, const gpu_grid *grid, const void *params,
                       char *message);

#endif
