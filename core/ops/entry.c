#include "ops/entry.h"

void accept_tensor(tn_context *cx, const tn_tensor *tensor, const char *name) {
  if (require_handle(cx, tensor, TN_KIND_TENSOR, name) && cx->position.op_depth == 1) {
    claim_tensor(cx, tensor, name);
  }
}

void accept_operand(tn_context *cx, const tn_tensor *operand, const char *name) {
  if (!operand || kind_of(operand) != TN_KIND_SCALAR) accept_tensor(cx, operand, name);
}

void accept_scalar(tn_context *cx, const tn_tensor *scalar, const char *name) {
  require_handle(cx, scalar, TN_KIND_SCALAR, name);
}

void accept_tensors(tn_context *cx, tn_tensor *const *tensors, int64_t count, const char *name) {
  require_list(cx, tensors, count, name);
  for (int64_t i = 0; i < count && !failed(cx); i++) {
    if (!tensors[i]) store_error(cx, TN_ERROR_ARGUMENT, "item %" PRId64 " of %s is NULL", i, name);
    accept_tensor(cx, tensors[i], name);
  }
}

void accept_optional_tensors(tn_context *cx, tn_tensor *const *tensors, int64_t count,
                             const char *name) {
  require_list(cx, tensors, count, name);
  for (int64_t i = 0; i < count && !failed(cx); i++) {
    if (tensors[i]) accept_tensor(cx, tensors[i], name);
  }
}

enum { MOST_RESULTS = 8 };

void op_end_with(tn_context *cx, const call_frame *frame, tensor_list results,
                 tn_tensor **places[]) {
  /* With room reserved, either every result is handed out or none is. */
  int64_t count = !failed(cx) && RESERVE(cx, &cx->owned, results.count) ? results.count : 0;
  tn_tensor *kept[MOST_RESULTS]; /* the call may own the array that they are in */
  for (int64_t i = 0; i < count; i++) kept[i] = places[i] ? tn_retain(results.at[i]) : NULL;
  call_end(cx, frame, NULL);
  for (int64_t i = 0; i < count; i++) {
    if (places[i]) *places[i] = adopt(cx, kept[i]);
  }
}
