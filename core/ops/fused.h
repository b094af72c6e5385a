/* Preparing the operands of the fused kernels. */
#ifndef TENON_OPS_FUSED_H
#define TENON_OPS_FUSED_H

#include "ops/op.h"

struct reshaped_operand {
  struct operand operand;
  int64_t shape[3], strides[3];
};

/* A tensor that is dense in `format` as an operand of up to three dimensions, without making a
 * view of it; NULL for NULL. It lasts for the enclosing block. */
#define OPERAND_IN_FORMAT(tensor, format, ...) \
  describe_reshaped(&(struct reshaped_operand){0}, tensor, format, INTS(__VA_ARGS__))
#define CONTIGUOUS_OPERAND(tensor, ...) OPERAND_IN_FORMAT(tensor, TN_CONTIGUOUS_FORMAT, __VA_ARGS__)
const tn_operand *describe_reshaped(struct reshaped_operand *reshaped, const tn_tensor *tensor,
                                    tn_memory_format format, int_list shape);

/* Whether a derivative formula may run its kernel: the device has it, and no second derivative is
 * being recorded. */
static inline bool may_fuse_gradient(tn_context *cx, kernel_id kernel, const tn_tensor *like) {
  return !failed(cx) && !recording(cx) && offers(cx, like->device, kernel, like->dtype);
}

/* A weight, bias or statistic as the kernels take it: contiguous and wide. NULL passes through. */
tn_tensor *wide_operand(tn_context *cx, tn_tensor *tensor);

/* Room for the gradient of such an input; NULL if that gradient is not wanted. */
tn_tensor *new_wide_gradient(tn_context *cx, const grad_call *call, int64_t index);

/* Whether an optional weight, bias or statistic has this shape, and suits the input: on its device,
 * and of its dtype or the wide one. */
bool require_parameter(tn_context *cx, const tn_tensor *parameter, const char *name,
                       const tn_tensor *input, int_list shape);

#endif
