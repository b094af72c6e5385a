/* Normalisations. Where they have them, `weight` starts as ones and `bias` as zeros. */
#ifndef TENON_LAYERS_NORMALIZATION_H
#define TENON_LAYERS_NORMALIZATION_H

#include <tenon/module.h>

/* The options of a batch norm. */
typedef struct tn_nn_batch_norm_options {
  uint64_t size;
  double eps;                         /* 1e-5 */
  TN_NULLABLE const double *momentum; /* 0.1; with None, every batch so far counts equally */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag affine;              /* true */
  tn_flag track_running_stats; /* true */
  tn_flag bias;                /* true */
} tn_nn_batch_norm_options;

/* Fills in the defaults. */
TN_API void tn_nn_batch_norm_options_init(TN_OUT tn_nn_batch_norm_options *options, uint64_t size);

/* Normalises each channel of [N, C] or [N, C, L]: by the batch's statistics in training, and
 * otherwise by `running_mean` and `running_var`. It counts its batches in `num_batches_tracked`. */
TN_API TN_BLOCKS tn_module *tn_nn_batch_norm1d(tn_context *cx, int64_t num_features,
                                               TN_NULLABLE const tn_nn_batch_norm_options *options);

/* As tn_nn_batch_norm1d, for [N, C, H, W]. */
TN_API TN_BLOCKS tn_module *tn_nn_batch_norm2d(tn_context *cx, int64_t num_features,
                                               TN_NULLABLE const tn_nn_batch_norm_options *options);

/* As tn_nn_batch_norm1d, for [N, C, D, H, W]. */
TN_API TN_BLOCKS tn_module *tn_nn_batch_norm3d(tn_context *cx, int64_t num_features,
                                               TN_NULLABLE const tn_nn_batch_norm_options *options);

/* The options of an instance norm. */
typedef struct tn_nn_instance_norm_options {
  uint64_t size;
  double eps;                         /* 1e-5 */
  TN_NULLABLE const double *momentum; /* 0.1; with None, the running statistics never move */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag affine;              /* false */
  tn_flag track_running_stats; /* false; with true, evaluation uses the running statistics */
  tn_flag bias;                /* true */
} tn_nn_instance_norm_options;

/* Fills in the defaults. */
TN_API void tn_nn_instance_norm_options_init(TN_OUT tn_nn_instance_norm_options *options,
                                             uint64_t size);

/* Normalises each channel of each example in [N, C, L], or of one example. */
TN_API TN_BLOCKS tn_module *tn_nn_instance_norm1d(
    tn_context *cx, int64_t num_features, TN_NULLABLE const tn_nn_instance_norm_options *options);

/* As tn_nn_instance_norm1d, for [N, C, H, W]. */
TN_API TN_BLOCKS tn_module *tn_nn_instance_norm2d(
    tn_context *cx, int64_t num_features, TN_NULLABLE const tn_nn_instance_norm_options *options);

/* As tn_nn_instance_norm1d, for [N, C, D, H, W]. */
TN_API TN_BLOCKS tn_module *tn_nn_instance_norm3d(
    tn_context *cx, int64_t num_features, TN_NULLABLE const tn_nn_instance_norm_options *options);

/* The options of tn_nn_layer_norm. */
typedef struct tn_nn_layer_norm_options {
  uint64_t size;
  double eps; /* 1e-5 */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag elementwise_affine; /* true */
  tn_flag bias;               /* true */
  int32_t unused;
} tn_nn_layer_norm_options;

/* Fills in the defaults. */
TN_API void tn_nn_layer_norm_options_init(TN_OUT tn_nn_layer_norm_options *options, uint64_t size);

/* Normalises over the last dimensions, which have this shape, as `weight` and `bias` do. */
TN_API TN_BLOCKS tn_module *tn_nn_layer_norm(tn_context *cx, const int64_t *normalized_shape,
                                             int64_t normalized_shape_count,
                                             TN_NULLABLE const tn_nn_layer_norm_options *options);

/* The options of tn_nn_rms_norm. */
typedef struct tn_nn_rms_norm_options {
  uint64_t size;
  TN_NULLABLE const double *eps; /* None, which is as in tn_rms_norm */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag elementwise_affine; /* true */
} tn_nn_rms_norm_options;

/* Fills in the defaults. */
TN_API void tn_nn_rms_norm_options_init(TN_OUT tn_nn_rms_norm_options *options, uint64_t size);

/* Divides the last dimensions, which have this shape, by their root mean square. It has no bias. */
TN_API TN_BLOCKS tn_module *tn_nn_rms_norm(tn_context *cx, const int64_t *normalized_shape,
                                           int64_t normalized_shape_count,
                                           TN_NULLABLE const tn_nn_rms_norm_options *options);

/* The options of tn_nn_group_norm. */
typedef struct tn_nn_group_norm_options {
  uint64_t size;
  double eps; /* 1e-5 */
  TN_NULLABLE const char *device;
  tn_dtype dtype;
  tn_flag affine; /* true */
  tn_flag bias;   /* true */
  int32_t unused;
} tn_nn_group_norm_options;

/* Fills in the defaults. */
TN_API void tn_nn_group_norm_options_init(TN_OUT tn_nn_group_norm_options *options, uint64_t size);

/* Normalises each group of channels of each example in [N, C, ...]. */
TN_API TN_BLOCKS tn_module *tn_nn_group_norm(tn_context *cx, int64_t num_groups,
                                             int64_t num_channels,
                                             TN_NULLABLE const tn_nn_group_norm_options *options);

#endif
