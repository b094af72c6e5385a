#include "nn/layers/layer.h"

/* The lists are as they were given, which is how PyTorch prints them. */
struct pool {
  int64_t rank, divisor; /* a divisor of 0 is None */
  dim_array kernel_size, stride, padding, dilation, output_size;
  bool ceil_mode, count_include_pad, return_indices;
};

static tn_tensor *avg_pool1d(tn_context *cx, tn_tensor *input, const int64_t *kernel_size,
                             int64_t kernel_size_count, const int64_t *stride, int64_t stride_count,
                             const int64_t *padding, int64_t padding_count, bool ceil_mode,
                             bool count_include_pad, const int64_t *divisor_override) {
  (void)divisor_override;
  return tn_avg_pool1d(cx, input, kernel_size, kernel_size_count, stride, stride_count, padding,
                       padding_count, ceil_mode, count_include_pad);
}

/* The ops over one, two and three spatial dimensions. */
static const struct {
  __typeof__(&tn_max_pool2d) max;
  __typeof__(&tn_max_pool2d_with_indices) max_with_indices;
  __typeof__(&tn_avg_pool2d) average;
  __typeof__(&tn_adaptive_max_pool2d) adaptive_max;
  __typeof__(&tn_adaptive_max_pool2d_with_indices) adaptive_max_with_indices;
  __typeof__(&tn_adaptive_avg_pool2d) adaptive_average;
} ops[] = {
    [1] = {tn_max_pool1d, tn_max_pool1d_with_indices, avg_pool1d, tn_adaptive_max_pool1d,
           tn_adaptive_max_pool1d_with_indices, tn_adaptive_avg_pool1d},
    [2] = {tn_max_pool2d, tn_max_pool2d_with_indices, tn_avg_pool2d, tn_adaptive_max_pool2d,
           tn_adaptive_max_pool2d_with_indices, tn_adaptive_avg_pool2d},
    [3] = {tn_max_pool3d, tn_max_pool3d_with_indices, tn_avg_pool3d, tn_adaptive_max_pool3d,
           tn_adaptive_max_pool3d_with_indices, tn_adaptive_avg_pool3d},
};

#define WINDOWS(layer) ITEMS((layer)->kernel_size), ITEMS((layer)->stride), ITEMS((layer)->padding)

static tn_list *max_forward(tn_context *cx, tn_module *self, tensor_list inputs) {
  const struct pool *layer = settings_of(self);
  tn_tensor *input = only_input(cx, self, inputs), *outputs[2];
  if (layer->return_indices) {
    ops[layer->rank].max_with_indices(cx, input, WINDOWS(layer), ITEMS(layer->dilation),
                                      layer->ceil_mode, &outputs[0], &outputs[1]);
  } else {
    outputs[0] =
        ops[layer->rank].max(cx, input, WINDOWS(layer), ITEMS(layer->dilation), layer->ceil_mode);
  }
  return tn_list_of_tensors(cx, outputs, 1 + layer->return_indices);
}

static tn_tensor *average_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct pool *layer = settings_of(self);
  return ops[layer->rank].average(cx, input, WINDOWS(layer), layer->ceil_mode,
                                  layer->count_include_pad,
                                  layer->divisor ? &layer->divisor : NULL);
}

static tn_list *adaptive_max_forward(tn_context *cx, tn_module *self, tensor_list inputs) {
  const struct pool *layer = settings_of(self);
  tn_tensor *input = only_input(cx, self, inputs), *outputs[2];
  if (layer->return_indices) {
    ops[layer->rank].adaptive_max_with_indices(cx, input, ITEMS(layer->output_size), &outputs[0],
                                               &outputs[1]);
  } else {
    outputs[0] = ops[layer->rank].adaptive_max(cx, input, ITEMS(layer->output_size));
  }
  return tn_list_of_tensors(cx, outputs, 1 + layer->return_indices);
}

static tn_tensor *adaptive_average_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct pool *layer = settings_of(self);
  return ops[layer->rank].adaptive_average(cx, input, ITEMS(layer->output_size));
}

static void windows_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct pool *layer = settings_of(self);
  add_extents(cx, out, "kernel_size", &layer->kernel_size);
  add_extents(cx, out, ", stride", &layer->stride);
  add_extents(cx, out, ", padding", &layer->padding);
}

/* AvgPool1d alone turns its numbers into tuples. */
static void tuples_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct pool *layer = settings_of(self);
  text_add(cx, out, "kernel_size=%s, stride=%s, padding=%s", PYTHON_TUPLE(LIST(layer->kernel_size)),
           PYTHON_TUPLE(LIST(layer->stride)), PYTHON_TUPLE(LIST(layer->padding)));
}

static void max_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct pool *layer = settings_of(self);
  windows_repr(cx, self, out);
  add_extents(cx, out, ", dilation", &layer->dilation);
  text_add(cx, out, ", ceil_mode=%s", python_bool(layer->ceil_mode));
}

static void adaptive_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct pool *layer = settings_of(self);
  add_extents(cx, out, "output_size", &layer->output_size);
}

static const struct module_type max_types[] = {
    [1] = {"MaxPool1d", .forward = max_forward, .extra_repr = max_repr},
    [2] = {"MaxPool2d", .forward = max_forward, .extra_repr = max_repr},
    [3] = {"MaxPool3d", .forward = max_forward, .extra_repr = max_repr},
};

static const struct module_type average_types[] = {
    [1] = {"AvgPool1d", average_forward, .extra_repr = tuples_repr},
    [2] = {"AvgPool2d", average_forward, .extra_repr = windows_repr},
    [3] = {"AvgPool3d", average_forward, .extra_repr = windows_repr},
};

static const struct module_type adaptive_max_types[] = {
    [1] = {"AdaptiveMaxPool1d", .forward = adaptive_max_forward, .extra_repr = adaptive_repr},
    [2] = {"AdaptiveMaxPool2d", .forward = adaptive_max_forward, .extra_repr = adaptive_repr},
    [3] = {"AdaptiveMaxPool3d", .forward = adaptive_max_forward, .extra_repr = adaptive_repr},
};

static const struct module_type adaptive_average_types[] = {
    [1] = {"AdaptiveAvgPool1d", adaptive_average_forward, .extra_repr = adaptive_repr},
    [2] = {"AdaptiveAvgPool2d", adaptive_average_forward, .extra_repr = adaptive_repr},
    [3] = {"AdaptiveAvgPool3d", adaptive_average_forward, .extra_repr = adaptive_repr},
};

static struct pool read_windows(tn_context *cx, int64_t rank, int_list kernel_size, int_list stride,
                                int_list padding) {
  struct pool pool = {rank};
  pool.kernel_size = given_extents(cx, kernel_size, rank, 1, "kernel_size");
  pool.stride = given_extents(cx, stride, rank, 1, "stride");
  pool.padding = given_extents(cx, padding, rank, 0, "padding");
  for (int64_t d = 0; d < rank && !failed(cx); d++) {
    if (extent_along(&pool.padding, d) <= extent_along(&pool.kernel_size, d) / 2) continue;
    store_error(cx, TN_ERROR_ARGUMENT, "padding %s must be at most half of kernel_size %s",
                INTS_TEXT(padding), INTS_TEXT(kernel_size));
  }
  return pool;
}

OPTIONS_DEFAULTS(max_pool, .stride_count = 1, .padding_count = 1, .dilation_count = 1);

static tn_module *max_pool_new(tn_context *cx, const char *name, int64_t rank, int_list kernel_size,
                               const tn_nn_max_pool_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, name)) return NULL;
  tn_nn_max_pool_options chosen = max_pool_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct pool pool = read_windows(cx, rank, kernel_size, LIST_OPTION(chosen, stride, kernel_size),
                                  LIST_OPTION(chosen, padding, INTS(0)));
  pool.dilation = given_extents(cx, LIST_OPTION(chosen, dilation, INTS(1)), rank, 1, "dilation");
  pool.ceil_mode = chosen.ceil_mode;
  pool.return_indices = chosen.return_indices;
  return call_end(cx, &frame, module_new(cx, &max_types[rank], &pool, sizeof pool));
}

OPTIONS_DEFAULTS(avg_pool, .stride_count = 1, .padding_count = 1, .count_include_pad = true);

static tn_module *avg_pool_new(tn_context *cx, const char *name, int64_t rank, int_list kernel_size,
                               const tn_nn_avg_pool_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, name)) return NULL;
  tn_nn_avg_pool_options chosen = avg_pool_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct pool pool = read_windows(cx, rank, kernel_size, LIST_OPTION(chosen, stride, kernel_size),
                                  LIST_OPTION(chosen, padding, INTS(0)));
  pool.ceil_mode = chosen.ceil_mode;
  pool.count_include_pad = chosen.count_include_pad;
  if (chosen.divisor_override) {
    pool.divisor = *chosen.divisor_override;
    if (rank == 1) store_error(cx, TN_ERROR_ARGUMENT, "AvgPool1d takes no divisor_override");
    if (pool.divisor == 0) store_error(cx, TN_ERROR_ARGUMENT, "divisor_override cannot be 0");
  }
  return call_end(cx, &frame, module_new(cx, &average_types[rank], &pool, sizeof pool));
}

static tn_module *adaptive_pool_new(tn_context *cx, const char *name,
                                    const struct module_type *types, int64_t rank,
                                    int_list output_size, bool return_indices) {
  call_frame frame;
  if (!op_begin(cx, &frame, name)) return NULL;
  struct pool pool = {rank, .output_size = given_extents(cx, output_size, rank, -1, "output_size"),
                      .return_indices = return_indices};
  return call_end(cx, &frame, module_new(cx, &types[rank], &pool, sizeof pool));
}

#define CONSTRUCTORS(rank)                                                                       \
  tn_module *tn_nn_max_pool##rank##d(tn_context *cx, const int64_t *kernel_size,                 \
                                     int64_t kernel_size_count,                                  \
                                     const tn_nn_max_pool_options *options) {                    \
    int_list kernel = {kernel_size, kernel_size_count};                                          \
    return max_pool_new(cx, "nn_max_pool" #rank "d", rank, kernel, options);                     \
  }                                                                                              \
                                                                                                 \
  tn_module *tn_nn_avg_pool##rank##d(tn_context *cx, const int64_t *kernel_size,                 \
                                     int64_t kernel_size_count,                                  \
                                     const tn_nn_avg_pool_options *options) {                    \
    int_list kernel = {kernel_size, kernel_size_count};                                          \
    return avg_pool_new(cx, "nn_avg_pool" #rank "d", rank, kernel, options);                     \
  }                                                                                              \
                                                                                                 \
  tn_module *tn_nn_adaptive_max_pool##rank##d(tn_context *cx, const int64_t *output_size,        \
                                              int64_t output_size_count, bool return_indices) {  \
    return adaptive_pool_new(cx, "nn_adaptive_max_pool" #rank "d", adaptive_max_types, rank,     \
                             (int_list){output_size, output_size_count}, return_indices);        \
  }                                                                                              \
                                                                                                 \
  tn_module *tn_nn_adaptive_avg_pool##rank##d(tn_context *cx, const int64_t *output_size,        \
                                              int64_t output_size_count) {                       \
    return adaptive_pool_new(cx, "nn_adaptive_avg_pool" #rank "d", adaptive_average_types, rank, \
                             (int_list){output_size, output_size_count}, false);                 \
  }

CONSTRUCTORS(1)
CONSTRUCTORS(2)
CONSTRUCTORS(3)
