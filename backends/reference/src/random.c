/* Random numbers, as abi/random.md specifies them. */
#include <math.h>

#include "families.h"
#include "lane.h"

typedef struct block {
  uint32_t words[4];
} block;

/* Philox4x32-10, for the counter (index, offset) and the key `seed`. */
static block philox(uint64_t seed, uint64_t offset, uint64_t index) {
  block x = {{(uint32_t)index, index >> 32, (uint32_t)offset, offset >> 32}};
  uint32_t key[2] = {(uint32_t)seed, seed >> 32};
  for (int pass = 0; pass < 10; pass++) {
    uint64_t first = UINT64_C(0xD2511F53) * x.words[0];
    uint64_t second = UINT64_C(0xCD9E8D57) * x.words[2];
    x = (block){{second >> 32 ^ x.words[1] ^ key[0], (uint32_t)second,
                 first >> 32 ^ x.words[3] ^ key[1], (uint32_t)first}};
    key[0] += 0x9E3779B9;
    key[1] += 0xBB67AE85;
  }
  return x;
}

/* The words of one draw, read in order. A parallel device would compute each from its index. */
typedef struct draw {
  uint64_t seed;
  uint64_t offset;
  uint64_t words_read;
  block current;
} draw;

static draw start_draw(const tn_operand *state) {
  const int64_t *seed_and_offset = state->data;
  return (draw){.seed = seed_and_offset[0], .offset = seed_and_offset[1]};
}

static uint32_t next_word(draw *source) {
  uint64_t i = source->words_read++;
  if (i % 4 == 0) source->current = philox(source->seed, source->offset, i / 4);
  return source->current.words[i % 4];
}

static uint64_t next_double_word(draw *source) {
  uint64_t low = next_word(source);
  return low | (uint64_t)next_word(source) << 32;
}

/* It takes as many bits as the dtype holds, so that storing it cannot round up to 1. */
static double next_uniform(draw *source, tn_dtype dtype) {
  switch (dtype) {
    case TN_FLOAT64: return (next_double_word(source) >> 11) * 0x1p-53;
    case TN_FLOAT16: return (next_word(source) >> 21) * 0x1p-11;
    case TN_BFLOAT16: return (next_word(source) >> 24) * 0x1p-8;
    default: return (next_word(source) >> 8) * 0x1p-24;
  }
}

static tn_status run_uniform(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_random_args *args = arguments;
  draw source = start_draw(args->state);
  lane output = first_lane(args->output, 0);
  for (int64_t i = 0; i < output.length; i++) {
    store(&output, i, (number){.real = next_uniform(&source, output.dtype)});
  }
  return TN_OK;
}

/* The Box-Muller transform: two uniforms make two normals. */
static tn_status run_normal(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const double two_pi = 6.283185307179586;
  const tn_random_args *args = arguments;
  draw source = start_draw(args->state);
  lane output = first_lane(args->output, 0);
  tn_dtype wide = output.dtype == TN_FLOAT64 ? TN_FLOAT64 : TN_FLOAT32;
  for (int64_t i = 0; i < output.length; i += 2) {
    double radius = sqrt(-2 * log(1 - next_uniform(&source, wide)));
    double angle = two_pi * next_uniform(&source, wide);
    store(&output, i, (number){.real = radius * cos(angle)});
    if (i + 1 < output.length) store(&output, i + 1, (number){.real = radius * sin(angle)});
  }
  return TN_OK;
}

/* floor(a * b / 2^64), by long multiplication with 32-bit digits. */
static uint64_t multiply_high(uint64_t a, uint64_t b) {
  uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
  uint64_t first = a_high * b_low + (a_low * b_low >> 32);
  uint64_t second = a_low * b_high + (uint32_t)first;
  return a_high * b_high + (first >> 32) + (second >> 32);
}

static tn_status run_random_integer(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_random_integer_args *args = arguments;
  draw source = start_draw(args->state);
  uint64_t low = args->low, range = (uint64_t)args->high - low; /* may be beyond int64 */
  int64_t *output = args->output->data;
  for (int64_t i = 0; i < args->output->shape[0]; i++) {
    output[i] = (int64_t)(low + multiply_high(next_double_word(&source), range));
  }
  return TN_OK;
}

const tn_kernel random_kernels[] = {
    {"uniform", run_uniform, NULL, 0},
    {"normal", run_normal, NULL, 0},
    {"random_integer", run_random_integer, NULL, 0},
    {0},
};
