#include "tensor/profile.h"

enum { MOST_SHAPES = 8 };

void profile_tensors(tn_context *cx, enum span_kind kind, const char *name, tensor_list tensors,
                     tensor_list more) {
  if (failed(cx)) return;
  char shapes[MOST_SHAPES * sizeof(ints_text) + sizeof ", ..."] = "", *end = shapes;
  int64_t count = cx->profiler->record_shapes ? tensors.count + more.count : 0;
  for (int64_t i = 0, shown = 0; i < count && shown <= MOST_SHAPES; i++) {
    const tn_tensor *tensor = i < tensors.count ? tensors.at[i] : more.at[i - tensors.count];
    if (!tensor || is_scalar(tensor)) continue;
    if (shown++ > 0) end = stpcpy(end, ", ");
    end = stpcpy(end, shown > MOST_SHAPES ? "..." : SHAPE_TEXT(tensor));
  }
  profile_call(cx, kind, name, shapes);
}
