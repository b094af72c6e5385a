/* swapcontext makes a system call, so <ucontext.h> only gets onto each new stack. From then on the
 * compiler's own jumps switch, which save three words. */
#include "fiber.h"

#include <ucontext.h>

#include "device_memory.h"

enum { STACK_BYTES = 128 << 10, CACHE_LINE = 64, STAGGERS = 61 };

typedef void *place[5];

struct sim_fiber {
  place origin, paused;
};

static place scheduler;
static sim_fiber *running;
static void (*starting)(void);

/* The jump may not be in the function that saves the place. */
__attribute__((noinline)) static void jump(place to) {
  __builtin_longjmp(to, 1);
}

static void switch_places(place from, place to) {
  if (__builtin_setjmp(from) == 0) jump(to);
}

static void serve(void) {
  if (__builtin_setjmp(running->origin) != 0) starting();
  jump(scheduler);
}

static void enter_stack(const ucontext_t *context) {
  if (__builtin_setjmp(scheduler) == 0) setcontext(context);
}

sim_fiber *sim_fiber_new(void) {
  static unsigned count;
  ucontext_t context;
  getcontext(&context);
  char *stack = sim_map_guarded(STACK_BYTES);
  if (!stack) return NULL;
  /* Stacks that all ended at one offset in their pages would compete for a few cache lines. */
  size_t bytes = STACK_BYTES - (2 + count++ % STAGGERS) * (size_t)CACHE_LINE;
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
  context.uc_link = NULL;
  makecontext(&context, serve, 0);
  running = (sim_fiber *)(stack + bytes);
  enter_stack(&context);
  return running;
}

void sim_fiber_start(sim_fiber *fiber, void (*function)(void)) {
  running = fiber;
  starting = function;
  switch_places(scheduler, fiber->origin);
}

void sim_fiber_resume(sim_fiber *fiber) {
  running = fiber;
  switch_places(scheduler, fiber->paused);
}

void sim_fiber_pause(void) {
  switch_places(running->paused, scheduler);
}
