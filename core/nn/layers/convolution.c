#include "nn/layers/inputs.h"

struct convolution {
  int64_t in_channels, out_channels, groups;
  dim_array kernel_size, stride, padding, dilation, output_padding; /* each for every dimension */
  tn_padding_rule padding_rule;
  tn_padding_mode padding_mode;
};

static const struct {
  const char *word;
  tn_pad_mode mode;
} padding_modes[] = {
    [TN_PADDING_MODE_ZEROS] = {"zeros", TN_PAD_MODE_CONSTANT},
    [TN_PADDING_MODE_REFLECT] = {"reflect", TN_PAD_MODE_REFLECT},
    [TN_PADDING_MODE_REPLICATE] = {"replicate", TN_PAD_MODE_REPLICATE},
    [TN_PADDING_MODE_CIRCULAR] = {"circular", TN_PAD_MODE_CIRCULAR},
};

/* The ops over one, two and three spatial dimensions. */
static const struct {
  __typeof__(&tn_conv1d) plain;
  __typeof__(&tn_conv1d_padding) by_rule;
  __typeof__(&tn_conv_transpose1d) transposed;
} ops[] = {
    [1] = {tn_conv1d, tn_conv1d_padding, tn_conv_transpose1d},
    [2] = {tn_conv2d, tn_conv2d_padding, tn_conv_transpose2d},
    [3] = {tn_conv3d, tn_conv3d_padding, tn_conv_transpose3d},
};

/* How far a window reaches beyond its first element. */
static int64_t reach_along(const struct convolution *layer, int64_t d) {
  return layer->dilation.at[d] * (layer->kernel_size.at[d] - 1);
}

static tn_tensor *pad_by_mode(tn_context *cx, const struct convolution *layer, tn_tensor *input) {
  dim_array pad = {0};
  for (int64_t d = layer->padding.count - 1; d >= 0; d--) {
    bool same = layer->padding_rule == TN_PADDING_RULE_SAME;
    int64_t total = same ? reach_along(layer, d) : 2 * layer->padding.at[d];
    append_dim(cx, &pad, total / 2);
    append_dim(cx, &pad, total - total / 2);
  }
  return tn_pad(cx, input, ITEMS(pad), padding_modes[layer->padding_mode].mode, NULL);
}

static tn_tensor *conv_forward(tn_context *cx, tn_module *self, tn_tensor *input) {
  const struct convolution *layer = settings_of(self);
  int64_t rank = layer->kernel_size.count;
  if (!require_input_ndim(cx, self, input, rank + 1, rank + 2)) return NULL;
  tn_tensor *weight = member(self, "weight"), *bias = member(self, "bias");
  if (layer->padding_mode != TN_PADDING_MODE_ZEROS) {
    return ops[rank].plain(cx, pad_by_mode(cx, layer, input), weight, bias, ITEMS(layer->stride),
                           TN_INTS(0), ITEMS(layer->dilation), layer->groups);
  }
  if (layer->padding_rule == TN_PADDING_RULE_SAME) {
    return ops[rank].by_rule(cx, input, weight, bias, ITEMS(layer->stride), TN_CONV_PADDING_SAME,
                             ITEMS(layer->dilation), layer->groups);
  }
  return ops[rank].plain(cx, input, weight, bias, ITEMS(layer->stride), ITEMS(layer->padding),
                         ITEMS(layer->dilation), layer->groups);
}

/* A stride sends several sizes to one, and the output padding chooses among them on the way back.
 */
static dim_array padding_for_size(tn_context *cx, const struct convolution *layer,
                                  const tn_tensor *input, tensor_list size) {
  int64_t rank = layer->kernel_size.count;
  dim_array padding = {rank};
  if (size.count != rank && size.count != input->ndim) {
    store_error(cx, TN_ERROR_ARGUMENT,
                "output_size must have %" PRId64 " or %" PRId64 " items, but has %" PRId64, rank,
                input->ndim, size.count);
  }
  for (int64_t d = 0; d < rank && !failed(cx); d++) {
    const tn_tensor *item = size.at[size.count - rank + d];
    int64_t extent = input->shape[input->ndim - rank + d], stride = layer->stride.at[d];
    if (!require_handle(cx, item, TN_KIND_SCALAR, "each item of output_size") ||
        !require_dtype(cx, item, "each item of output_size", TN_INT64) ||
        !require_between(cx, (double)extent, 1, INT32_MAX, "each spatial extent of input")) {
      break;
    }
    int64_t least = (extent - 1) * stride - 2 * layer->padding.at[d] + reach_along(layer, d) + 1;
    int64_t wanted = scalar_i64(item);
    if (wanted >= least && wanted < least + stride) {
      padding.at[d] = wanted - least;
    } else {
      store_error(cx, TN_ERROR_SHAPE,
                  "for an input of shape %s, output_size along spatial dimension %" PRId64
                  " must be from %" PRId64 " to %" PRId64 ", but is %" PRId64,
                  SHAPE_TEXT(input), d, least, least + stride - 1, wanted);
    }
  }
  return padding;
}

static tn_list *transposed_forward(tn_context *cx, tn_module *self, tensor_list inputs) {
  const struct convolution *layer = settings_of(self);
  int64_t rank = layer->kernel_size.count;
  tn_tensor *input = inputs.count > 0 ? inputs.at[0] : NULL;
  if (!require_handle(cx, input, TN_KIND_TENSOR, "input") ||
      !require_input_ndim(cx, self, input, rank + 1, rank + 2)) {
    return NULL;
  }
  tensor_list size = {inputs.at + 1, inputs.count - 1};
  bool is_sized = size.count > 1 || (size.count == 1 && size.at[0]);
  dim_array extra = is_sized ? padding_for_size(cx, layer, input, size) : layer->output_padding;
  tn_tensor *output = ops[rank].transposed(cx, input, member(self, "weight"), member(self, "bias"),
                                           ITEMS(layer->stride), ITEMS(layer->padding),
                                           ITEMS(extra), layer->groups, ITEMS(layer->dilation));
  return tn_list_of_tensors(cx, &output, 1);
}

tn_tensor *tn_nn_conv_transpose_forward(tn_context *cx, tn_module *module, tn_tensor *input,
                                        const int64_t *output_size, int64_t output_size_count) {
  call_frame frame;
  if (!call_begin(cx, &frame, "nn_conv_transpose_forward")) return NULL;
  dim_array size = {0};
  if (output_size_count != -1 && require_list(cx, output_size, output_size_count, "output_size")) {
    size = copy_dims(cx, (int_list){output_size, output_size_count});
  }
  tn_tensor *inputs[1 + TN_MAX_DIMS] = {input};
  for (int64_t i = 0; i < size.count; i++) inputs[1 + i] = whole(cx, size.at[i]);
  return call_end(cx, &frame, call_for_one(cx, module, (tensor_list){inputs, 1 + size.count}));
}

static bool all_are(const dim_array *extents, int64_t value) {
  for (int64_t d = 0; d < extents->count; d++) {
    if (extents->at[d] != value) return false;
  }
  return true;
}

static void add_unless_all(tn_context *cx, struct text *out, const char *label,
                           const dim_array *extents, int64_t usual) {
  if (!all_are(extents, usual)) text_add(cx, out, ", %s=%s", label, PYTHON_TUPLE(LIST(*extents)));
}

static void conv_repr(tn_context *cx, const tn_module *self, struct text *out) {
  const struct convolution *layer = settings_of(self);
  text_add(cx, out, "%" PRId64 ", %" PRId64 ", kernel_size=%s, stride=%s", layer->in_channels,
           layer->out_channels, PYTHON_TUPLE(LIST(layer->kernel_size)),
           PYTHON_TUPLE(LIST(layer->stride)));
  if (layer->padding_rule == TN_PADDING_RULE_VALID) text_add(cx, out, ", padding=valid");
  if (layer->padding_rule == TN_PADDING_RULE_SAME) text_add(cx, out, ", padding=same");
  add_unless_all(cx, out, "padding", &layer->padding, 0);
  add_unless_all(cx, out, "dilation", &layer->dilation, 1);
  add_unless_all(cx, out, "output_padding", &layer->output_padding, 0);
  if (layer->groups != 1) text_add(cx, out, ", groups=%" PRId64, layer->groups);
  if (!member(self, "bias")) text_add(cx, out, ", bias=False");
  if (layer->padding_mode != TN_PADDING_MODE_ZEROS) {
    text_add(cx, out, ", padding_mode=%s", padding_modes[layer->padding_mode].word);
  }
}

static const struct module_type conv_types[] = {
    [1] = {"Conv1d", conv_forward, .extra_repr = conv_repr},
    [2] = {"Conv2d", conv_forward, .extra_repr = conv_repr},
    [3] = {"Conv3d", conv_forward, .extra_repr = conv_repr},
};

static const struct module_type transposed_types[] = {
    [1] = {"ConvTranspose1d", .forward = transposed_forward, .extra_repr = conv_repr},
    [2] = {"ConvTranspose2d", .forward = transposed_forward, .extra_repr = conv_repr},
    [3] = {"ConvTranspose3d", .forward = transposed_forward, .extra_repr = conv_repr},
};

OPTIONS_DEFAULTS(conv, .stride_count = 1, .padding_count = 1, .dilation_count = 1, .groups = 1,
                 .bias = true);
OPTIONS_DEFAULTS(conv_transpose, .stride_count = 1, .padding_count = 1, .output_padding_count = 1,
                 .dilation_count = 1, .groups = 1, .bias = true);

/* The settings that both kinds of options give. */
#define SHARED_SETTINGS(chosen)                                                              \
  .in_channels = in_channels, .out_channels = out_channels, .groups = (chosen).groups,       \
  .kernel_size = spatial_extents(cx, kernel_size, rank, 1, "kernel_size"),                   \
  .stride = spatial_extents(cx, LIST_OPTION(chosen, stride, INTS(1)), rank, 1, "stride"),    \
  .padding = spatial_extents(cx, LIST_OPTION(chosen, padding, INTS(0)), rank, 0, "padding"), \
  .dilation = spatial_extents(cx, LIST_OPTION(chosen, dilation, INTS(1)), rank, 1, "dilation")

static tn_module *convolution_new(tn_context *cx, const struct convolution *settings,
                                  bool transposed, bool has_bias, struct placement placement) {
  int64_t in = settings->in_channels, out = settings->out_channels, groups = settings->groups;
  if (!require_divisible(cx, in, "in_channels", groups, "groups") ||
      !require_divisible(cx, out, "out_channels", groups, "groups")) {
    return NULL;
  }
  dim_array shape = settings->kernel_size;
  insert_dim(cx, &shape, 0, (transposed ? out : in) / groups);
  insert_dim(cx, &shape, 0, transposed ? in : out);
  const struct module_type *types = transposed ? transposed_types : conv_types;
  tn_module *layer =
      module_new(cx, &types[settings->kernel_size.count], settings, sizeof *settings);
  add_weight_and_bias(cx, layer, LIST(shape), has_bias, out, placement);
  return layer;
}

static tn_module *conv_new(tn_context *cx, const char *name, int64_t rank, int64_t in_channels,
                           int64_t out_channels, int_list kernel_size,
                           const tn_nn_conv_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, name)) return NULL;
  tn_nn_conv_options chosen = conv_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  require_constant(cx, chosen.padding_rule, 0, TN_PADDING_RULE_SAME, "padding_rule");
  require_constant(cx, chosen.padding_mode, 0, TN_PADDING_MODE_CIRCULAR, "padding_mode");
  struct convolution settings = {SHARED_SETTINGS(chosen), .padding_rule = chosen.padding_rule,
                                 .padding_mode = chosen.padding_mode};
  if (chosen.padding_rule != TN_PADDING_RULE_EXPLICIT && !all_are(&settings.padding, 0)) {
    store_error(cx, TN_ERROR_ARGUMENT, "give padding or a padding_rule, not both");
  }
  if (chosen.padding_rule == TN_PADDING_RULE_SAME && !all_are(&settings.stride, 1)) {
    store_error(cx, TN_ERROR_ARGUMENT, "padding 'same' needs a stride of 1, not %s",
                INTS_TEXT(LIST(settings.stride)));
  }
  return call_end(cx, &frame,
                  convolution_new(cx, &settings, false, chosen.bias, PLACEMENT(chosen)));
}

static tn_module *transposed_new(tn_context *cx, const char *name, int64_t rank,
                                 int64_t in_channels, int64_t out_channels, int_list kernel_size,
                                 const tn_nn_conv_transpose_options *options) {
  call_frame frame;
  if (!op_begin(cx, &frame, name)) return NULL;
  tn_nn_conv_transpose_options chosen = conv_transpose_defaults;
  read_options(cx, options, &chosen, sizeof chosen);
  struct convolution settings = {SHARED_SETTINGS(chosen)};
  settings.output_padding =
      spatial_extents(cx, LIST_OPTION(chosen, output_padding, INTS(0)), rank, 0, "output_padding");
  for (int64_t d = 0; d < rank; d++) {
    int64_t extra = settings.output_padding.at[d];
    if (extra < settings.stride.at[d] || extra < settings.dilation.at[d]) continue;
    store_error(cx, TN_ERROR_ARGUMENT, "output_padding %s must be less than stride or dilation",
                INTS_TEXT(LIST(settings.output_padding)));
  }
  return call_end(cx, &frame, convolution_new(cx, &settings, true, chosen.bias, PLACEMENT(chosen)));
}

#define CONSTRUCTOR(name, make, rank, options_type)                               \
  tn_module *tn_##name(tn_context *cx, int64_t in_channels, int64_t out_channels, \
                       const int64_t *kernel_size, int64_t kernel_size_count,     \
                       const options_type *options) {                             \
    int_list kernel = {kernel_size, kernel_size_count};                           \
    return make(cx, #name, rank, in_channels, out_channels, kernel, options);     \
  }

CONSTRUCTOR(nn_conv1d, conv_new, 1, tn_nn_conv_options)
CONSTRUCTOR(nn_conv2d, conv_new, 2, tn_nn_conv_options)
CONSTRUCTOR(nn_conv3d, conv_new, 3, tn_nn_conv_options)
CONSTRUCTOR(nn_conv_transpose1d, transposed_new, 1, tn_nn_conv_transpose_options)
CONSTRUCTOR(nn_conv_transpose2d, transposed_new, 2, tn_nn_conv_transpose_options)
CONSTRUCTOR(nn_conv_transpose3d, transposed_new, 3, tn_nn_conv_transpose_options)
