/* The random kernels. Threads share whole tiles, each of which depends on its position alone. */
#include "random/distributions.h"
#include "random/philox.h"
#include "runtime/pool.h"

/* Makes `count` elements from `first` on, in the output's compute dtype. */
typedef void tile_maker(const void *arguments, void *values, int64_t first, int64_t count);

typedef struct {
  tile_maker *make;
  const void *arguments;
  const tn_operand *output;
} draw_job;

static void draw_tiles(void *context, int64_t begin, int64_t end) {
  const draw_job *job = context;
  tn_dtype dtype = job->output->dtype;
  cpu_tile tile;
  for (int64_t first = begin * CPU_TILE; first < end * CPU_TILE; first += CPU_TILE) {
    int64_t count = cpu_min(CPU_TILE, job->output->shape[0] - first);
    void *target = cpu_at(job->output, first);
    job->make(job->arguments, cpu_is_half(dtype) ? &tile : target, first, count);
    if (cpu_is_half(dtype)) cpu_convert(dtype, target, 1, TN_FLOAT32, &tile, 1, count);
  }
}

static tn_status draw(tile_maker *make, const void *arguments, const tn_operand *output) {
  cpu_parallel_for(cpu_divide_up(output->shape[0], CPU_TILE), cpu_grain(INT64_C(4) * CPU_TILE),
                   draw_tiles, &(draw_job){make, arguments, output});
  return TN_OK;
}

static void make_uniform(const void *arguments, void *values, int64_t first, int64_t count) {
  static const int precisions[] = {
      [TN_FLOAT32] = 24, [TN_FLOAT64] = 53, [TN_FLOAT16] = 11, [TN_BFLOAT16] = 8};
  const tn_random_args *args = arguments;
  tn_dtype dtype = args->output->dtype;
  const cpu_distribution_table *table = CPU_CHOOSE_REAL(cpu_distributions, dtype);
  table->uniform(values, args->state->data, first, count, precisions[dtype]);
}

static void make_normal(const void *arguments, void *values, int64_t first, int64_t count) {
  const tn_random_args *args = arguments;
  const cpu_distribution_table *table = CPU_CHOOSE_REAL(cpu_distributions, args->output->dtype);
  table->normal(values, args->state->data, first, count);
}

static void make_integers(const void *arguments, void *values, int64_t first, int64_t count) {
  const tn_random_integer_args *args = arguments;
  uint32_t words[2 * CPU_TILE];
  CPU_CHOOSE(cpu_philox_words)(words, args->state->data, 2 * first, 2 * count);
  uint64_t low = args->low, range = args->high - low;
  for (int64_t i = 0; i < count; i++) {
    __uint128_t bits = words[2 * i] | (uint64_t)words[2 * i + 1] << 32;
    ((uint64_t *)values)[i] = low + (uint64_t)(bits * range >> 64);
  }
}

static void make_dropped(const void *arguments, void *values, int64_t first, int64_t count) {
  const tn_dropout_args *args = arguments;
  tn_dtype dtype = cpu_compute_dtype(args->input->dtype);
  const void *input = cpu_read_row(args->input, first, 1, count, dtype, values);
  const cpu_distribution_table *table = CPU_CHOOSE_REAL(cpu_distributions, dtype);
  table->dropout(values, cpu_at(args->mask, first), input, args->state->data, first, count,
                 args->p);
}

static tn_status uniform(const tn_launch *launch, const void *arguments) {
  (void)launch;
  return draw(make_uniform, arguments, ((const tn_random_args *)arguments)->output);
}

static tn_status normal(const tn_launch *launch, const void *arguments) {
  (void)launch;
  return draw(make_normal, arguments, ((const tn_random_args *)arguments)->output);
}

static tn_status random_integer(const tn_launch *launch, const void *arguments) {
  (void)launch;
  return draw(make_integers, arguments, ((const tn_random_integer_args *)arguments)->output);
}

static tn_status dropout(const tn_launch *launch, const void *arguments) {
  (void)launch;
  return draw(make_dropped, arguments, ((const tn_dropout_args *)arguments)->output);
}

const tn_kernel cpu_random_kernels[] = {
    CPU_KERNEL("uniform", uniform, NULL),
    CPU_KERNEL("normal", normal, NULL),
    CPU_KERNEL("random_integer", random_integer, NULL),
    CPU_KERNEL("dropout", dropout, NULL),
    {0},
};
