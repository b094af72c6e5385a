#include "optim/workspace.h"

#include "tensor/layout.h"

/* The scratch of one device and dtype. */
struct bench {
  struct bench *next;
  struct device *device;
  tn_dtype dtype;
  int64_t numel;
  tn_tensor *scratches[MOST_SCRATCHES];
};

static struct bench *bench_for(const struct workspace *workspace, const tn_tensor *tensor) {
  struct bench *bench = workspace->first;
  while (bench && (bench->device != tensor->device || bench->dtype != wide_dtype(tensor->dtype))) {
    bench = bench->next;
  }
  return bench;
}

void expect_work_on(tn_context *cx, struct workspace *workspace, const tn_tensor *tensor) {
  struct bench *bench = bench_for(workspace, tensor);
  if (!bench) {
    bench = call_allocate(cx, 1, sizeof *bench);
    if (!bench) return;
    *bench = (struct bench){workspace->first, tensor->device, wide_dtype(tensor->dtype)};
    workspace->first = bench;
  }
  if (tensor->numel > bench->numel) bench->numel = tensor->numel;
}

tn_tensor *scratch_like(tn_context *cx, const struct workspace *workspace, const tn_tensor *like,
                        int index) {
  if (failed(cx)) return NULL;
  struct bench *bench = bench_for(workspace, like);
  if (!bench->scratches[index]) {
    bench->scratches[index] = tensor_new(cx, bench->device, bench->dtype, INTS(bench->numel));
  }
  return tensor_alias(cx, bench->scratches[index], shape_of(like), strides_like(like).at, 0);
}
