/* The schedule is as uneven as a GPU's may be: a thread runs until it must wait for others, and a
 * warp until it reaches a barrier. Neighbouring blocks take their threads in opposite orders, and
 * the card of 64 lanes reverses every order, so a missing barrier shows whichever way it is needed.
 */
#include "grid.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "card.h"
#include "device_memory.h"
#include "fiber.h"
#include "float16.h"

enum {
  MOST_BLOCKS_ACROSS = 65535,
  MOST_FIXED_SHARED = 48 << 10,
  MOST_DYNAMIC_SHARED = 256 << 10,
  MOST_PARAMS_BYTES = 4096,
  SHARED_ALIGNMENT = 16,
};

enum state { UNSTARTED, AT_SHUFFLE, AT_BARRIER, RETURNED };

struct thread {
  enum state state;
  int line;
  const char *file;
  sim_fiber *fiber;
};

static struct {
  const sim_function *function;
  const void *params;
  char *message;
  bool backwards;
  int fibers_in_use;
  struct thread threads[SIM_MOST_THREADS];

  /* Only one warp is ever in the middle of a shuffle. */
  uint32_t offered[SIM_MOST_LANES], exchanged[SIM_MOST_LANES];
  int wanted_lanes[SIM_MOST_LANES];
} block;

static sim_machine machine;
static sim_fiber *fibers[SIM_MOST_THREADS];

static void wait_at(enum state state, const char *file, int line) {
  struct thread *thread = &block.threads[machine.thread];
  *thread = (struct thread){state, line, file, thread->fiber};
  sim_fiber_pause();
}

static void barrier(const char *file, int line) {
  wait_at(AT_BARRIER, file, line);
}

static uint32_t shuffle(uint32_t word, int lane, const char *file, int line) {
  block.offered[machine.lane] = word;
  block.wanted_lanes[machine.lane] = lane;
  wait_at(AT_SHUFFLE, file, line);
  return block.exchanged[lane];
}

static void run_program(void) {
  block.function->program->run(block.params);
  block.threads[machine.thread] = (struct thread){.state = RETURNED};
}

/* A thread that returns without ever waiting hands its fiber to the next. */
static void advance(int index) {
  struct thread *thread = &block.threads[index];
  machine.thread = index;
  machine.lane = index & (sim_card.lanes - 1);
  if (thread->state != UNSTARTED) {
    sim_fiber_resume(thread->fiber);
    return;
  }
  thread->fiber = fibers[block.fibers_in_use];
  sim_fiber_start(thread->fiber, run_program);
  block.fibers_in_use += thread->state != RETURNED;
}

static const char *describe(char *text, size_t capacity, const struct thread *thread) {
  if (thread->state == RETURNED) return "has returned";
  snprintf(text, capacity, "waits at the %s in %s:%d",
           thread->state == AT_BARRIER ? "barrier" : "shuffle", thread->file, thread->line);
  return text;
}

static bool are_together(int first, int second) {
  const struct thread *a = &block.threads[first], *b = &block.threads[second];
  if (a->state == b->state && a->line == b->line &&
      (a->file == b->file || strcmp(a->file, b->file) == 0)) {
    return true;
  }
  char of_a[128], of_b[128];
  gpu_fail(block.message, TN_ERROR_BACKEND,
           "the threads of %s diverged: in block %d, thread %d %s, but thread %d %s",
           block.function->name, machine.block, first, describe(of_a, sizeof of_a, a), second,
           describe(of_b, sizeof of_b, b));
  return false;
}

static bool exchange(int first) {
  for (int lane = 0; lane < sim_card.lanes; lane++) {
    int wanted = block.wanted_lanes[lane];
    if (wanted >= 0 && wanted < sim_card.lanes) continue;
    gpu_fail(block.message, TN_ERROR_BACKEND,
             "thread %d of %s shuffled from lane %d in %s:%d, but there are %d lanes", first + lane,
             block.function->name, wanted, block.threads[first].file, block.threads[first].line,
             sim_card.lanes);
    return false;
  }
  memcpy(block.exchanged, block.offered, sizeof block.exchanged);
  return true;
}

static int64_t in_order(int64_t step, int64_t count, bool backwards) {
  return backwards ? count - 1 - step : step;
}

/* Takes the warp that starts at thread `first` to its next barrier, or to its end. */
static bool run_warp(int first) {
  const int lanes = sim_card.lanes;
  do {
    for (int step = 0; step < lanes; step++)
      advance(first + in_order(step, lanes, block.backwards));
    for (int lane = 1; lane < lanes; lane++) {
      if (!are_together(first, first + lane)) return false;
    }
    if (block.threads[first].state != AT_SHUFFLE) return true;
  } while (exchange(first));
  return false;
}

static bool run_block(const gpu_grid *grid) {
  const sim_program *program = block.function->program;
  const int lanes = sim_card.lanes, warps = grid->threads / lanes;
  memset(program->shared_begin, SIM_POISON, program->shared_end - program->shared_begin);
  memset(machine.dynamic_shared, SIM_POISON, grid->shared_bytes);
  memset(block.threads, 0, grid->threads * sizeof *block.threads);
  block.fibers_in_use = 0;
  do {
    for (int step = 0; step < warps; step++) {
      if (!run_warp(in_order(step, warps, block.backwards) * lanes)) return false;
    }
    for (int warp = 1; warp < warps; warp++) {
      if (!are_together(0, warp * lanes)) return false;
    }
  } while (block.threads[0].state == AT_BARRIER);
  return true;
}

/* Dynamic shared memory ends at a guard page, so that using more than was asked for faults. */
static bool prepare_machine(const gpu_grid *grid) {
  static char *shared;
  if (!shared) shared = sim_map_guarded(MOST_DYNAMIC_SHARED);
  if (!shared) return false;
  for (int i = 0; i < grid->threads; i++) {
    if (!fibers[i]) fibers[i] = sim_fiber_new();
    if (!fibers[i]) return false;
  }
  machine = (sim_machine){
      .blocks = (int)grid->blocks,
      .dynamic_shared = shared + ((MOST_DYNAMIC_SHARED - grid->shared_bytes) & -SHARED_ALIGNMENT),
      .barrier = barrier,
      .shuffle = shuffle,
      .from_float16 = sim_from_float16,
      .to_float16 = sim_to_float16};
  return true;
}

tn_status sim_run_grid(const sim_function *function, const gpu_grid *grid, const void *params,
                       char *message) {
  if (!prepare_machine(grid)) return gpu_fail(message, TN_ERROR_MEMORY, "out of host memory");
  *function->program->machine = &machine;
  block.function = function;
  block.params = params;
  block.message = message;
  const bool reversed = sim_card.lanes == SIM_MOST_LANES;
  const int64_t count = grid->blocks * grid->blocks_y * grid->blocks_z;
  for (int64_t step = 0; step < count; step++) {
    int64_t number = in_order(step, count, reversed);
    machine.block = number % grid->blocks;
    machine.block_y = number / grid->blocks % grid->blocks_y;
    machine.block_z = number / grid->blocks / grid->blocks_y;
    block.backwards = reversed != number % 2;
    if (!run_block(grid)) return TN_ERROR_BACKEND;
  }
  return TN_OK;
}

tn_status sim_check_grid(const sim_function *function, const gpu_grid *grid, char *message) {
  const sim_program *program = function->program;
  int64_t fixed = program->shared_end - program->shared_begin;
  const struct {
    const char *what;
    int64_t value, least, most;
  } limits[] = {
      {"threads in a block", grid->threads, SIM_MOST_LANES, SIM_MOST_THREADS},
      {"threads in a block, as compiled", grid->threads, program->threads, program->threads},
      {"threads past a multiple of 64", grid->threads % SIM_MOST_LANES, 0, 0},
      {"blocks", grid->blocks, 1, UINT32_MAX / program->threads},
      {"blocks along y", grid->blocks_y, 1, MOST_BLOCKS_ACROSS},
      {"blocks along z", grid->blocks_z, 1, MOST_BLOCKS_ACROSS},
      {"bytes of SHARED variables", fixed, 0, MOST_FIXED_SHARED},
      {"bytes of dynamic shared memory", grid->shared_bytes, 0, sim_card.shared_bytes - fixed},
      {"bytes of parameters", program->params_bytes, 0, MOST_PARAMS_BYTES},
  };
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
    if (limits[i].value >= limits[i].least && limits[i].value <= limits[i].most) continue;
    return gpu_fail(
        message, TN_ERROR_BACKEND,
        "%s cannot be launched with %" PRId64 " %s: the range is %" PRId64 " to %" PRId64,
        function->name, limits[i].value, limits[i].what, limits[i].least, limits[i].most);
  }
  return TN_OK;
}
