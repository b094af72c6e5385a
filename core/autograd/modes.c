/* The context's autograd modes. */
#include <tenon/autograd.h>

#include "runtime/context.h"

static bool swap(bool *mode, bool enabled) {
  bool was = *mode;
  *mode = enabled;
  return was;
}

bool tn_set_grad_enabled(tn_context *cx, bool enabled) {
  return cx && swap(&cx->modes.grad_enabled, enabled);
}

bool tn_is_grad_enabled(tn_context *cx) {
  return cx && recording(cx);
}

bool tn_set_inference_mode(tn_context *cx, bool enabled) {
  return cx && swap(&cx->modes.inference, enabled);
}

bool tn_is_inference_mode_enabled(tn_context *cx) {
  return cx && cx->modes.inference;
}

bool tn_set_detect_anomaly(tn_context *cx, bool enabled) {
  return cx && swap(&cx->modes.detect_anomaly, enabled);
}

bool tn_is_anomaly_enabled(tn_context *cx) {
  return cx && cx->modes.detect_anomaly;
}
