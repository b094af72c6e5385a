/* Loss scaling, which keeps small float16 gradients from becoming zero.
 *
 *     tn_backward(cx, tn_grad_scaler_scale(cx, scaler, loss));
 *     tn_grad_scaler_unscale_(cx, scaler, optimizer);    only to clip or read the gradients
 *     tn_grad_scaler_step(cx, scaler, optimizer);
 *     tn_grad_scaler_update(cx, scaler, NULL);
 *
 * A scaler that is not enabled only passes these calls through. */
#ifndef TENON_GRAD_SCALER_H
#define TENON_GRAD_SCALER_H

#include <tenon/optim.h>

/* Holds the scale, on the device of the first tensor that it scales. It has a state_dict. */
typedef struct tn_grad_scaler tn_grad_scaler;

/* The options of tn_grad_scaler_new. */
typedef struct tn_grad_scaler_options {
  uint64_t size;
  double init_scale;       /* 65536 */
  double growth_factor;    /* 2 */
  double backoff_factor;   /* 0.5 */
  int64_t growth_interval; /* 2000 */
  tn_flag enabled;         /* true */
  int32_t unused;
} tn_grad_scaler_options;

/* Fills in the defaults. */
TN_API void tn_grad_scaler_options_init(TN_OUT tn_grad_scaler_options *options, uint64_t size);

/* A scaler, which may serve several optimizers. */
TN_API tn_grad_scaler *tn_grad_scaler_new(tn_context *cx,
                                          TN_NULLABLE const tn_grad_scaler_options *options);

/* `outputs` times the scale. */
TN_API TN_BLOCKS tn_tensor *tn_grad_scaler_scale(tn_context *cx, tn_grad_scaler *scaler,
                                                 tn_tensor *outputs);

/* Divides the optimizer's gradients by the scale, and notes whether any is infinite or NaN. Call it
 * at most once for an optimizer between updates, before its step. No gradient may be float16. */
TN_API TN_BLOCKS void tn_grad_scaler_unscale_(tn_context *cx, tn_grad_scaler *scaler,
                                              tn_optimizer *optimizer);

/* What unscaling has noted since the last update, as a float32 tensor with no dimensions that is 0
 * unless a gradient overflowed; None before that. The step and the update read this very tensor,
 * so processes that each hold a part of the gradients agree by summing it in place. */
TN_API TN_NULLABLE tn_tensor *tn_grad_scaler_found_inf(tn_context *cx, tn_grad_scaler *scaler,
                                                       tn_optimizer *optimizer);

/* Unscales, unless that has been done, and steps the optimizer unless a gradient overflowed. A
 * fused step decides on the device, with no wait, once its parameters have their state. */
TN_API TN_BLOCKS void tn_grad_scaler_step(tn_context *cx, tn_grad_scaler *scaler,
                                          tn_optimizer *optimizer);

/* Ends an iteration. The scale backs off after an overflow, and grows after growth_interval
 * iterations with none. `new_scale`, a scalar or a tensor of one element, sets it instead. */
TN_API TN_BLOCKS void tn_grad_scaler_update(tn_context *cx, tn_grad_scaler *scaler,
                                            TN_NULLABLE tn_tensor *new_scale);

/* The scale, for which it waits; 1 if the scaler is not enabled. */
TN_API TN_BLOCKS double tn_grad_scaler_get_scale(tn_context *cx, tn_grad_scaler *scaler);

/* Whether the scaler does anything. */
TN_API bool tn_grad_scaler_is_enabled(tn_context *cx, tn_grad_scaler *scaler);

#endif
