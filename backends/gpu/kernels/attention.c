/* Attention in float32 arithmetic, for heads of up to 256 features. The rest is composed. */
#include "device/attention.h"

#include <string.h>

#include "kernel.h"

enum { NARROWEST = 32, WIDEST = 256, MOST_ROWS_EACH = 4, LONGEST = 1 << 30 };

/* A program, and the tiles that it keeps in shared memory. */
struct pass {
  gpu_program program;
  int feature_tiles, score_tiles;
};

struct tiling {
  int width, rows_each, shared_bytes; /* rows_each is 0 if no tile fits */
};

/* The largest tiles that fit, unless there would be too few to fill the device. */
static struct tiling tiling_for(const gpu_call *call, const struct pass *pass,
                                const tn_operand *query, const tn_operand *value) {
  int64_t width = gpu_max(gpu_power_of_two(gpu_max(query->shape[3], value->shape[3])), NARROWEST);
  int64_t heads = query->shape[0] * query->shape[1];
  int64_t length = gpu_max(query->shape[2], value->shape[2]);
  if (query->dtype == TN_FLOAT64 || width > WIDEST || length > LONGEST) return (struct tiling){0};
  for (int rows_each = MOST_ROWS_EACH; rows_each > 0; rows_each /= 2) {
    int64_t rows = (int64_t)ATTENTION_SIDE * rows_each,
            blocks = heads * gpu_divide_up(length, rows);
    int64_t bytes = rows * (int64_t)sizeof(float) *
                    (pass->feature_tiles * (width + ATTENTION_PADDING) +
                     pass->score_tiles * (rows + ATTENTION_PADDING));
    bool too_few = rows_each == MOST_ROWS_EACH && blocks < call->device->multiprocessors / 2;
    if (!too_few && bytes <= call->device->shared_bytes && blocks <= GPU_MOST_BLOCKS) {
      return (struct tiling){(int)width, rows_each, (int)bytes};
    }
  }
  return (struct tiling){0};
}

static attention_operand heads_of(const tn_operand *operand) {
  const int64_t *strides = operand->strides;
  return (attention_operand){operand->data, strides[0],        strides[1],
                             strides[2],    operand->shape[2], operand->shape[3]};
}

/* Both kernels' arguments have these fields. */
#define PROBLEM(args)                                                                           \
  .query = heads_of((args)->query), .key = heads_of((args)->key),                               \
  .value = heads_of((args)->value), .output = heads_of((args)->output),                         \
  .logsumexp = (args)->logsumexp->data, .heads = gpu_divisor_of((args)->query->shape[1]),       \
  .state = gpu_control_of((args)->state), .scale = (float)(args)->scale,                        \
  .dropout_p = (float)(args)->dropout_p, .dropout_boost = (float)(1 / (1 - (args)->dropout_p)), \
  .causal = (int32_t)(args)->causal

static void set_mask(attention_params *params, const tn_operand *mask) {
  params->mask = gpu_data(mask);
  if (mask) memcpy(params->mask_strides, mask->strides, sizeof params->mask_strides);
}

/* Gives a block to each tile of `owned`: the query or the key. */
static tn_status launch(gpu_call *call, const struct pass *pass, struct tiling tiling,
                        const tn_operand *owned, bool owns_keys, attention_params *params) {
  int64_t tiles = gpu_divide_up(owned->shape[2], (int64_t)ATTENTION_SIDE * tiling.rows_each);
  params->tiles = gpu_divisor_of(tiles);
  gpu_grid grid = {.blocks = owned->shape[0] * owned->shape[1] * tiles,
                   .threads = ATTENTION_SIDE * ATTENTION_SIDE,
                   .shared_bytes = tiling.shared_bytes};
  bool drops = params->dropout_p > 0;
  return gpu_launch(call, &pass->program,
                    GPU_VARIANT(owned->dtype, tiling.width, tiling.rows_each, drops, owns_keys),
                    grid, params);
}

static tn_status forward(gpu_call *call, const void *arguments) {
  static const struct pass pass = {
      {"attention.cu", "attention_params", "attention<%t, %d, %d, %d>"}, 3, 1};
  const tn_attention_args *args = arguments;
  struct tiling tiling = tiling_for(call, &pass, args->query, args->value);
  if (!tiling.rows_each) return TN_DECLINED;
  attention_params params = {PROBLEM(args)};
  set_mask(&params, args->mask);
  return launch(call, &pass, tiling, args->query, false, &params);
}

static tn_status backward(gpu_call *call, const void *arguments) {
  static const struct pass pass = {
      {"attention.cu", "attention_params", "attention_backward<%t, %d, %d, %d, %d>"}, 4, 2};
  const tn_attention_backward_args *args = arguments;
  struct tiling tiling = tiling_for(call, &pass, args->query, args->value);
  if (!tiling.rows_each) return TN_DECLINED;
  attention_params params = {
      .grad_query = heads_of(args->grad_query),
      .grad_key = heads_of(args->grad_key),
      .grad_value = heads_of(args->grad_value),
      .grad_output = heads_of(args->grad_output),
      .overlap = gpu_scratch(call, gpu_numel(args->logsumexp) * (int64_t)sizeof(float)),
      PROBLEM(args),
  };
  set_mask(&params, args->mask);
  launch(call, &pass, tiling, args->query, false, &params);
  return launch(call, &pass, tiling, args->key, true, &params);
}

const gpu_kernel gpu_attention_kernels[] = {
    {"attention", forward, NULL},
    {"attention_backward", backward, NULL},
    {0},
};
