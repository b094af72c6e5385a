/* The checks that ops share. Each says whether it passed, and none passes after an error. Where a
 * check takes a second tensor, that one may be NULL for an absent argument, which passes. */
#ifndef TENON_TENSOR_CHECKS_H
#define TENON_TENSOR_CHECKS_H

#include "tensor/tensor.h"

bool require_floating(tn_context *cx, const tn_tensor *tensor, const char *name);
bool require_dtype(tn_context *cx, const tn_tensor *tensor, const char *name, tn_dtype dtype);
bool require_not_bool(tn_context *cx, const tn_tensor *tensor, const char *name);

/* int64 or int32. */
bool require_index(tn_context *cx, const tn_tensor *tensor, const char *name);

/* A number of dimensions from `fewest` to `most`. */
bool require_ndim(tn_context *cx, const tn_tensor *tensor, const char *name, int64_t fewest,
                  int64_t most);

/* It passes for a NULL tensor. */
bool require_shape(tn_context *cx, const tn_tensor *tensor, const char *name, int_list shape);

bool require_same_device(tn_context *cx, const tn_tensor *first, const char *first_name,
                         const tn_tensor *second, const char *second_name);

/* The same dtype and the same device. */
bool require_alike(tn_context *cx, const tn_tensor *first, const char *first_name,
                   const tn_tensor *second, const char *second_name);

/* The shape, dtype and device of `model`. */
bool require_same_kind(tn_context *cx, const tn_tensor *tensor, const char *name,
                       const tn_tensor *model);

/* Whether a value converts to a dtype without overflow. */
bool require_fits(tn_context *cx, element value, tn_dtype from, tn_dtype to);

/* A scalar that fits the dtype, or a tensor with no dimensions. */
bool require_fill_value(tn_context *cx, const tn_tensor *value, tn_dtype dtype);

#endif
