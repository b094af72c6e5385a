/* Scalars: bare numbers in a tensor's handle. */
#include "tensor/tensor.h"

static tn_tensor *scalar_new(tn_context *cx, tn_dtype dtype, element value) {
  call_frame frame;
  if (!call_begin(cx, &frame, "scalar")) return NULL;
  tn_tensor *scalar = object_new(cx, &scalar_class, sizeof *scalar);
  if (scalar) {
    scalar->dtype = dtype;
    scalar->number = value;
    scalar->numel = 1;
  }
  return call_end(cx, &frame, scalar);
}

tn_tensor *tn_scalar_f64(tn_context *cx, double value) {
  return scalar_new(cx, TN_FLOAT64, (element){.f64 = value});
}

tn_tensor *tn_scalar_i64(tn_context *cx, int64_t value) {
  return scalar_new(cx, TN_INT64, (element){.i64 = value});
}

tn_tensor *tn_scalar_bool(tn_context *cx, bool value) {
  return scalar_new(cx, TN_BOOL, (element){.u8 = value});
}
