#include "tensor/checks.h"

static bool wrong_dtype(tn_context *cx, const tn_tensor *tensor, const char *name,
                        const char *wanted) {
  return refuse(cx, TN_ERROR_DTYPE, "%s must be %s, but is %s", name, wanted, DTYPE_TEXT(tensor));
}

bool require_floating(tn_context *cx, const tn_tensor *tensor, const char *name) {
  return !failed(cx) &&
         (is_floating(tensor->dtype) || wrong_dtype(cx, tensor, name, "floating point"));
}

bool require_dtype(tn_context *cx, const tn_tensor *tensor, const char *name, tn_dtype dtype) {
  return !failed(cx) &&
         (tensor->dtype == dtype || wrong_dtype(cx, tensor, name, tn_dtype_name(dtype)));
}

bool require_not_bool(tn_context *cx, const tn_tensor *tensor, const char *name) {
  return !failed(cx) && (tensor->dtype != TN_BOOL || wrong_dtype(cx, tensor, name, "numeric"));
}

bool require_index(tn_context *cx, const tn_tensor *tensor, const char *name) {
  return !failed(cx) && (tensor->dtype == TN_INT64 || tensor->dtype == TN_INT32 ||
                         wrong_dtype(cx, tensor, name, "int64 or int32"));
}

bool require_ndim(tn_context *cx, const tn_tensor *tensor, const char *name, int64_t fewest,
                  int64_t most) {
  if (failed(cx)) return false;
  if (tensor->ndim >= fewest && tensor->ndim <= most) return true;
  bool too_few = tensor->ndim < fewest;
  const char *bound = too_few ? "at least " : "at most ";
  int64_t limit = too_few ? fewest : most;
  return refuse(cx, TN_ERROR_SHAPE, "%s must have %s%" PRId64 " dimension%s, but its shape is %s",
                name, fewest == most ? "" : bound, limit, limit == 1 ? "" : "s",
                SHAPE_TEXT(tensor));
}

bool require_shape(tn_context *cx, const tn_tensor *tensor, const char *name, int_list shape) {
  if (!tensor || same_ints(shape_of(tensor), shape)) return !failed(cx);
  return refuse(cx, TN_ERROR_SHAPE, "%s must have the shape %s, but has %s", name, INTS_TEXT(shape),
                SHAPE_TEXT(tensor));
}

bool require_same_device(tn_context *cx, const tn_tensor *first, const char *first_name,
                         const tn_tensor *second, const char *second_name) {
  if (failed(cx)) return false;
  if (!second || first->device == second->device) return true;
  return refuse(cx, TN_ERROR_DEVICE, "%s is on %s but %s is on %s; move one with `to`", first_name,
                first->device->name, second_name, second->device->name);
}

bool require_alike(tn_context *cx, const tn_tensor *first, const char *first_name,
                   const tn_tensor *second, const char *second_name) {
  if (!require_same_device(cx, first, first_name, second, second_name)) return false;
  if (!second || first->dtype == second->dtype) return true;
  return refuse(cx, TN_ERROR_DTYPE, "%s is %s but %s is %s; convert one with `to`", first_name,
                DTYPE_TEXT(first), second_name, DTYPE_TEXT(second));
}

bool require_same_kind(tn_context *cx, const tn_tensor *tensor, const char *name,
                       const tn_tensor *model) {
  return !failed(cx) && require_shape(cx, tensor, name, shape_of(model)) &&
         require_alike(cx, tensor, name, model, "the tensor that it belongs to");
}

bool require_fits(tn_context *cx, element value, tn_dtype from, tn_dtype to) {
  if (element_fits(value, from, to)) return !failed(cx);
  return refuse(cx, TN_ERROR_ARGUMENT, "the value %g overflows %s",
                convert_element(value, from, TN_FLOAT64).f64, tn_dtype_name(to));
}

bool require_fill_value(tn_context *cx, const tn_tensor *value, tn_dtype dtype) {
  if (!require_ndim(cx, value, "the value", 0, 0)) return false;
  return !is_scalar(value) || require_fits(cx, value->number, value->dtype, dtype);
}
