/* Max and average pooling. Vectors run along the channels; an image of one channel goes element
 * by element. */
#include "nn/nn.h"
#include "nn/windows.h"
#include "runtime/pool.h"
#include "simd/vec.h"

typedef struct {
  pool_geometry geometry;
  real *large, *small; /* the input and the output, or their gradients */
  int32_t *winners;    /* NULL for the average */
  bool count_include_pad;
  int64_t divisor;
} pool_job;

typedef int32_t winner_lanes __attribute__((vector_size(VEC_LANES * sizeof(int32_t))));

VEC_INLINE void store_winners(int32_t *target, ivec winners, int64_t lanes) {
  winner_lanes narrow = __builtin_convertvector(winners, winner_lanes);
  memcpy(target, &narrow, lanes * sizeof *target);
}

VEC_INLINE ivec load_winners(const int32_t *source, int64_t lanes) {
  winner_lanes narrow = {0};
  memcpy(&narrow, source, lanes * sizeof *source);
  return __builtin_convertvector(narrow, ivec);
}

VEC_INLINE real *image_at(const pool_job *job, int64_t image) {
  return job->large + image * job->geometry.input_pixels * job->geometry.channels;
}

/* The winner if nothing is above -inf. */
VEC_INLINE int32_t first_pixel(const pool_geometry *geometry, const pool_cursor *cursor) {
  return pool_window_size(cursor) ? (int32_t)pool_pixel(geometry, cursor, 0, 0, 0) : 0;
}

static void max_of_planes(void *context, int64_t begin, int64_t end) {
  const pool_job job = *(const pool_job *)context;
  pool_cursor cursor = pool_start(&job.geometry, begin);
  for (int64_t out = begin; out < end; out++, pool_advance(&job.geometry, &cursor)) {
    const real *image = image_at(&job, cursor.image);
    real largest = -INFINITY;
    int64_t winner = first_pixel(&job.geometry, &cursor), last_nan = -1;
    POOL_FOR_WINDOW(pixel, &job.geometry, &cursor) {
      real x = image[pixel];
      winner ^= (winner ^ pixel) & -(int64_t)(x > largest); /* a branch would be unpredictable */
      largest = x > largest ? x : largest;
      if (isnan(x)) last_nan = pixel;
    }
    job.small[out] = last_nan < 0 ? largest : NAN;
    job.winners[out] = (int32_t)(last_nan < 0 ? winner : last_nan);
  }
}

static void max_of_pixels(void *context, int64_t begin, int64_t end) {
  const pool_job job = *(const pool_job *)context;
  const int64_t channels = job.geometry.channels;
  pool_cursor cursor = pool_start(&job.geometry, begin);
  for (int64_t out = begin; out < end; out++, pool_advance(&job.geometry, &cursor)) {
    const real *image = image_at(&job, cursor.image);
    ivec first = (ivec){0} + first_pixel(&job.geometry, &cursor);
    VEC_FOR(c, lanes, channels, {
      vec largest = vec_splat(-INFINITY);
      ivec winners = first;
      POOL_FOR_WINDOW(pixel, &job.geometry, &cursor) {
        vec x = vec_stream(image + pixel * channels + c, lanes);
        ivec wins = (x > largest) | vec_is_nan(x);
        largest = vec_select(wins, x, largest);
        winners = (wins & (real_bits)pixel) | (~wins & winners);
      }
      vec_store_part(job.small + out * channels + c, largest, lanes);
      store_winners(job.winners + out * channels + c, winners, lanes);
    });
  }
}

VEC_INLINE real divisor_at(const pool_job *job, const pool_cursor *cursor) {
  if (job->divisor) return (real)job->divisor;
  const pool_span *spans = cursor->spans;
  int64_t padded = spans[0].padded_count * spans[1].padded_count * spans[2].padded_count;
  return (real)cpu_max(1, job->count_include_pad ? padded : pool_window_size(cursor));
}

static void average_of_planes(void *context, int64_t begin, int64_t end) {
  const pool_job job = *(const pool_job *)context;
  pool_cursor cursor = pool_start(&job.geometry, begin);
  for (int64_t out = begin; out < end; out++, pool_advance(&job.geometry, &cursor)) {
    const real *image = image_at(&job, cursor.image);
    double sum = 0;
    POOL_FOR_WINDOW(pixel, &job.geometry, &cursor) sum += image[pixel];
    job.small[out] = (real)sum / divisor_at(&job, &cursor);
  }
}

static void average_of_pixels(void *context, int64_t begin, int64_t end) {
  const pool_job job = *(const pool_job *)context;
  const int64_t channels = job.geometry.channels;
  pool_cursor cursor = pool_start(&job.geometry, begin);
  for (int64_t out = begin; out < end; out++, pool_advance(&job.geometry, &cursor)) {
    const real *image = image_at(&job, cursor.image);
    real divisor = divisor_at(&job, &cursor);
    VEC_FOR(c, lanes, channels, {
      vec sum = {0};
      POOL_FOR_WINDOW(pixel, &job.geometry, &cursor) {
        sum += vec_load_part(image + pixel * channels + c, lanes);
      }
      vec_store_part(job.small + out * channels + c, sum / divisor, lanes);
    });
  }
}

static void spread_over_plane(const pool_job *job, int64_t image) {
  const pool_geometry geometry = job->geometry;
  real *grad = memset(image_at(job, image), 0, geometry.input_pixels * sizeof(real));
  int64_t begin = image * geometry.output_pixels, end = begin + geometry.output_pixels;
  if (job->winners) {
    for (int64_t out = begin; out < end; out++) grad[job->winners[out]] += job->small[out];
    return;
  }
  pool_cursor cursor = pool_start(&geometry, begin);
  for (int64_t out = begin; out < end; out++, pool_advance(&geometry, &cursor)) {
    real share = job->small[out] / divisor_at(job, &cursor);
    POOL_FOR_WINDOW(pixel, &geometry, &cursor) grad[pixel] += share;
  }
}

static void spread_over_pixels(const pool_job *shared, int64_t image) {
  const pool_job job = *shared;
  const int64_t channels = job.geometry.channels;
  real *grad = image_at(&job, image);
  /* Windows that tile the image write each element once, which saves a pass. */
  bool adds = !pool_windows_tile(&job.geometry);
  if (adds) memset(grad, 0, job.geometry.input_pixels * channels * sizeof(real));
  int64_t begin = image * job.geometry.output_pixels, end = begin + job.geometry.output_pixels;
  pool_cursor cursor = pool_start(&job.geometry, begin);
  for (int64_t out = begin; out < end; out++, pool_advance(&job.geometry, &cursor)) {
    VEC_FOR(c, lanes, channels, {
      vec share = vec_load_part(job.small + out * channels + c, lanes);
      ivec winners = {0};
      if (job.winners) {
        winners = load_winners(job.winners + out * channels + c, lanes);
      } else {
        share /= divisor_at(&job, &cursor);
      }
      POOL_FOR_WINDOW(pixel, &job.geometry, &cursor) {
        real *target = grad + pixel * channels + c;
        vec part =
            job.winners ? vec_select(winners == (real_bits)pixel, share, vec_splat(0)) : share;
        vec_prefetch(target);
        vec_store_part(target, adds ? vec_load_part(target, lanes) + part : part, lanes);
      }
    });
  }
}

static void spread_over_images(void *context, int64_t begin, int64_t end) {
  const pool_job *job = context;
  for (int64_t image = begin; image < end; image++) {
    (job->geometry.channels == 1 ? spread_over_plane : spread_over_pixels)(job, image);
  }
}

/* One channel costs about what a whole vector does. */
static int64_t window_cost(const pool_geometry *geometry) {
  return geometry->window_pixels * cpu_round_up(geometry->channels, 8);
}

static tn_status pool(pool_job job, cpu_range_task *of_planes, cpu_range_task *of_pixels) {
  cpu_parallel_for(job.geometry.images * job.geometry.output_pixels,
                   cpu_grain(window_cost(&job.geometry)),
                   job.geometry.channels == 1 ? of_planes : of_pixels, &job);
  return TN_OK;
}

/* Windows may overlap, so threads share whole images. */
static tn_status spread(pool_job job) {
  cpu_parallel_for(job.geometry.images,
                   cpu_grain(job.geometry.output_pixels * window_cost(&job.geometry)),
                   spread_over_images, &job);
  return TN_OK;
}

#define MAX_JOB(args, input, output)                                                  \
  ((pool_job){.geometry = pool_measure(input, output, (args)->window, (args)->stride, \
                                       (args)->padding, (args)->dilation),            \
              .large = (input)->data,                                                 \
              .small = (output)->data,                                                \
              .winners = (args)->indices->data})

#define AVERAGE_JOB(args, input, output)                                              \
  ((pool_job){.geometry = pool_measure(input, output, (args)->window, (args)->stride, \
                                       (args)->padding, NULL),                        \
              .large = (input)->data,                                                 \
              .small = (output)->data,                                                \
              .count_include_pad = (args)->count_include_pad,                         \
              .divisor = (args)->divisor})

tn_status CPU_VARIANT(cpu_max_pool)(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_max_pool_args *args = arguments;
  return pool(MAX_JOB(args, args->input, args->output), max_of_planes, max_of_pixels);
}

tn_status CPU_VARIANT(cpu_max_pool_backward)(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_max_pool_backward_args *args = arguments;
  return spread(MAX_JOB(args, args->grad_input, args->grad_output));
}

tn_status CPU_VARIANT(cpu_avg_pool)(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_avg_pool_args *args = arguments;
  return pool(AVERAGE_JOB(args, args->input, args->output), average_of_planes, average_of_pixels);
}

tn_status CPU_VARIANT(cpu_avg_pool_backward)(const tn_launch *launch, const void *arguments) {
  (void)launch;
  const tn_avg_pool_backward_args *args = arguments;
  return spread(AVERAGE_JOB(args, args->grad_input, args->grad_output));
}
