/* Promotion, broadcasting and overlap, which every element-wise op gets from here. */
#ifndef TENON_TENSOR_ELEMENTWISE_H
#define TENON_TENSOR_ELEMENTWISE_H

#include "tensor/tensor.h"

/* PyTorch's promotion: a tensor with no dimensions counts only if it is of a higher category than
 * those with some, and a scalar only if it is of a higher one still. NULL items are passed over. */
tn_dtype result_type(tensor_list operands);

/* As result_type, but float32 in place of an integer or bool. */
tn_dtype float_result_type(tensor_list operands);

/* Where an op on these operands runs. A `cpu` tensor with no dimensions follows the others. */
struct device *device_for(tn_context *cx, tensor_list inputs);

/* Runs an element-wise kernel in `dtype`, to which it converts the inputs. They are broadcast, and
 * may be scalars. The result is laid out as the inputs are, and is bool for a comparison.
 *
 * It returns NULL with no error if the kernel is optional and the caller should compose. */
tn_tensor *elementwise(tn_context *cx, kernel_id kernel, tn_dtype dtype, tensor_list inputs);

/* As elementwise, but into `target`, which may overlap the inputs and must not overlap itself. It
 * must have the result's shape, and a dtype of no lower category. A NULL target is a new tensor. */
tn_tensor *elementwise_into(tn_context *cx, tn_tensor *target, kernel_id kernel, tn_dtype dtype,
                            tensor_list inputs);

/* Whether a result of this dtype and shape can be written into `target`. */
bool require_result_fits(tn_context *cx, const tn_tensor *target, tn_dtype dtype, int_list shape);

/* Fails unless every element of a bool tensor is true, without waiting for its device: the error
 * comes at the next synchronisation at the latest. `problem` must never die. */
void require_all(tn_context *cx, tn_tensor *condition, const char *problem);

#endif
