/* Functions that can pause, each on a stack of its own. One runs at a time in the whole process. */
#ifndef GPUSIM_FIBER_H
#define GPUSIM_FIBER_H

typedef struct sim_fiber sim_fiber;

/* It lasts for the process. NULL if memory runs out. */
sim_fiber *sim_fiber_new(void);

/* These return when the fiber pauses or its function ends. Starting abandons a paused function. */
void sim_fiber_start(sim_fiber *fiber, void (*function)(void));
void sim_fiber_resume(sim_fiber *fiber);

/* Called on a fiber. */
void sim_fiber_pause(void);

#endif
