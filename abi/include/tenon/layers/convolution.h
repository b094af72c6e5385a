/* Convolutions of [batch, channels, spatial...], or of one example without the batch. */
#ifndef TENON_LAYERS_CONVOLUTION_H
#define TENON_LAYERS_CONVOLUTION_H

#include <tenon/module.h>

/* How much a convolution pads. The last two are PyTorch's strings for `padding`. */
typedef int32_t tn_padding_rule;
enum {
  TN_PADDING_RULE_EXPLICIT = 0, /* as `padding` says */
  TN_PADDING_RULE_VALID = 1,    /* not at all */
  TN_PADDING_RULE_SAME = 2,     /* so that the output has the input's size; the stride must be 1 */
};

/* What a convolution pads with. */
typedef int32_t tn_padding_mode;
enum {
  TN_PADDING_MODE_ZEROS = 0,
  TN_PADDING_MODE_REFLECT = 1,   /* a mirror image, without the edge itself */
  TN_PADDING_MODE_REPLICATE = 2, /* the edge */
  TN_PADDING_MODE_CIRCULAR = 3,  /* the other end */
};

/* The options of a convolution. */
typedef struct tn_nn_conv_options {
  uint64_t size;
  TN_NULLABLE const int64_t *stride; /* 1 */
  int64_t stride_count;
  TN_NULLABLE const int64_t *padding; /* 0 */
  int64_t padding_count;
  TN_NULLABLE const int64_t *dilation; /* 1 */
  int64_t dilation_count;
  int64_t groups; /* 1 */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag bias;                 /* true */
  tn_padding_rule padding_rule; /* explicit */
  tn_padding_mode padding_mode; /* zeros */
} tn_nn_conv_options;

/* Fills in the defaults. */
TN_API void tn_nn_conv_options_init(TN_OUT tn_nn_conv_options *options, uint64_t size);

/* A convolution of sequences, with `weight` [out_channels, in_channels / groups, *kernel_size] and
 * `bias`. */
TN_API TN_BLOCKS tn_module *tn_nn_conv1d(tn_context *cx, int64_t in_channels, int64_t out_channels,
                                         const int64_t *kernel_size, int64_t kernel_size_count,
                                         TN_NULLABLE const tn_nn_conv_options *options);

/* As tn_nn_conv1d, for images. */
TN_API TN_BLOCKS tn_module *tn_nn_conv2d(tn_context *cx, int64_t in_channels, int64_t out_channels,
                                         const int64_t *kernel_size, int64_t kernel_size_count,
                                         TN_NULLABLE const tn_nn_conv_options *options);

/* As tn_nn_conv1d, for volumes. */
TN_API TN_BLOCKS tn_module *tn_nn_conv3d(tn_context *cx, int64_t in_channels, int64_t out_channels,
                                         const int64_t *kernel_size, int64_t kernel_size_count,
                                         TN_NULLABLE const tn_nn_conv_options *options);

/* The options of a transposed convolution. */
typedef struct tn_nn_conv_transpose_options {
  uint64_t size;
  TN_NULLABLE const int64_t *stride; /* 1 */
  int64_t stride_count;
  TN_NULLABLE const int64_t *padding; /* 0 */
  int64_t padding_count;
  TN_NULLABLE const int64_t *output_padding; /* 0; less than the stride or the dilation */
  int64_t output_padding_count;
  TN_NULLABLE const int64_t *dilation; /* 1 */
  int64_t dilation_count;
  int64_t groups; /* 1 */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag bias; /* true */
} tn_nn_conv_transpose_options;

/* Fills in the defaults. */
TN_API void tn_nn_conv_transpose_options_init(TN_OUT tn_nn_conv_transpose_options *options,
                                              uint64_t size);

/* The adjoint of Conv1d, with `weight` [in_channels, out_channels / groups, *kernel_size] and
 * `bias`. It takes (input; output_size...), with a scalar for each item of the size. */
TN_API TN_BLOCKS tn_module *tn_nn_conv_transpose1d(
    tn_context *cx, int64_t in_channels, int64_t out_channels, const int64_t *kernel_size,
    int64_t kernel_size_count, TN_NULLABLE const tn_nn_conv_transpose_options *options);

/* As tn_nn_conv_transpose1d, for images. */
TN_API TN_BLOCKS tn_module *tn_nn_conv_transpose2d(
    tn_context *cx, int64_t in_channels, int64_t out_channels, const int64_t *kernel_size,
    int64_t kernel_size_count, TN_NULLABLE const tn_nn_conv_transpose_options *options);

/* As tn_nn_conv_transpose1d, for volumes. */
TN_API TN_BLOCKS tn_module *tn_nn_conv_transpose3d(
    tn_context *cx, int64_t in_channels, int64_t out_channels, const int64_t *kernel_size,
    int64_t kernel_size_count, TN_NULLABLE const tn_nn_conv_transpose_options *options);

/* Runs a transposed convolution with the output padding that gives `output_size`: the spatial
 * extents, or the whole shape. */
TN_API TN_BLOCKS tn_tensor *tn_nn_conv_transpose_forward(tn_context *cx, tn_module *module,
                                                         tn_tensor *input,
                                                         TN_NULLABLE const int64_t *output_size,
                                                         int64_t output_size_count);

#endif
