#include "autograd/views.h"

#include <pthread.h>
#include <tenon/ops.h>

#include "autograd/collector.h"
#include "tensor/copy.h"
#include "tensor/layout.h"

struct placement {
  dim_array shape, strides;
  int64_t offset;
};

/* Where a view and its source lie in the stretch of storage that holds both. */
struct placements {
  struct placement view, source;
  int64_t span;
};

static struct placement placement_of(tn_context *cx, const tn_tensor *tensor, int64_t start) {
  return (struct placement){copy_dims(cx, shape_of(tensor)), copy_dims(cx, strides_of(tensor)),
                            tensor->offset - start};
}

static struct placements placements_of(tn_context *cx, const tn_tensor *view,
                                       const tn_tensor *source) {
  int64_t start = view->offset < source->offset ? view->offset : source->offset;
  int64_t view_end = view->offset + span_of(shape_of(view), view->strides);
  int64_t source_end = source->offset + span_of(shape_of(source), source->strides);
  return (struct placements){placement_of(cx, view, start), placement_of(cx, source, start),
                             (view_end > source_end ? view_end : source_end) - start};
}

static tn_tensor *part_of(tn_context *cx, tn_tensor *stretch, const struct placement *place) {
  return tn_as_strided(cx, stretch, ITEMS(place->shape), ITEMS(place->strides), &place->offset);
}

static bool overlaps(const struct placement *place) {
  return may_overlap_itself(LIST(place->shape), place->strides.at);
}

/* A stretch of storage in which each place holds the sum of the values that lie there. */
static tn_tensor *laid_out(tn_context *cx, tn_tensor *values, const struct placement *place,
                           int64_t span) {
  if (failed(cx)) return NULL;
  const char *device = values->device->name;
  tn_tensor *stretch = tn_zeros(cx, &span, 1, values->dtype, device);
  if (!overlaps(place)) {
    tn_copy_(cx, part_of(cx, stretch, place), values, false);
    return stretch;
  }
  tn_tensor *all = tn_arange(cx, NULL, tn_scalar_i64(cx, span), NULL, TN_INT64, device);
  tn_tensor *places = tn_flatten(cx, part_of(cx, all, place), 0, -1);
  return tn_scatter_add(cx, stretch, 0, places, tn_flatten(cx, values, 0, -1));
}

static void strided_view_backward(tn_context *cx, const grad_call *call) {
  const struct placements *places = call->attributes;
  tn_tensor *stretch = laid_out(cx, call->output_grads[0], &places->view, places->span);
  tn_tensor *grad = part_of(cx, stretch, &places->source);
  if (overlaps(&places->source)) {
    /* Elements of the source that share a place share its gradient. */
    tn_tensor *ones = tn_ones_like(cx, grad, TN_DTYPE_DEFAULT, NULL, TN_CONTIGUOUS_FORMAT);
    tn_tensor *counts = laid_out(cx, ones, &places->source, places->span);
    grad = tn_div(cx, grad, part_of(cx, counts, &places->source), TN_ROUNDING_NONE);
  }
  call->input_grads[0] = grad;
}

/* The inputs are the base as it was, and the view's new value. */
static void write_to_view_backward(tn_context *cx, const grad_call *call) {
  const struct placements *places = call->attributes;
  tn_tensor *stretch = laid_out(cx, call->output_grads[0], &places->source, places->span);
  tn_tensor *written = part_of(cx, stretch, &places->view);
  if (call->wanted[1]) call->input_grads[1] = tn_clone(cx, written, TN_PRESERVE_FORMAT);
  if (call->wanted[0]) {
    tn_zero_(cx, written);
    call->input_grads[0] = part_of(cx, stretch, &places->source);
  }
}

tn_tensor *view_new(tn_context *cx, tn_tensor *input, int_list shape, const int64_t *strides,
                    int64_t offset) {
  tn_tensor *view = tensor_alias(cx, input, shape, strides, offset);
  if (!view) return NULL;
  view->base = tn_retain(is_view(input) ? input->base : input);
  view->viewed_without_grad = !recording(cx) || (is_view(input) && input->viewed_without_grad);
  atomic_init(&view->history, view->base->history);
  return view;
}

tn_tensor *record_strided_view(tn_context *cx, tn_tensor *view, tn_tensor *input) {
  if (failed(cx) || !tracked(cx, input)) return view;
  struct placements places = placements_of(cx, view, input);
  return record(
      cx, view,
      &(derivative){strided_view_backward, TENSORS(input), .attributes = ATTRIBUTES(places)});
}

tn_tensor *record_positional_view(tn_context *cx, tn_tensor *view, tn_tensor *input,
                                  dim_array strides, int64_t offset) {
  if (failed(cx) || !tracked(cx, input)) return view;
  struct placements places = {
      .view = {copy_dims(cx, shape_of(view)), strides, offset},
      .source = {copy_dims(cx, shape_of(input)), dense_strides(shape_of(input), NULL)},
      .span = input->numel,
  };
  return record(
      cx, view,
      &(derivative){strided_view_backward, TENSORS(input), .attributes = ATTRIBUTES(places)});
}

static void stale_view_backward(tn_context *cx, const grad_call *call) {
  (void)call;
  store_error(cx, TN_ERROR_AUTOGRAD,
              "a view was taken with gradients off, or inside a custom function, and its base was "
              "then changed in place with them on; clone the view, or take it after the change");
}

/* Gives a view the edge that its base's implies. If autograd never saw how the view was taken, it
 * cannot tell what a write to the base means for it. */
static void follow_base(tn_context *cx, tn_tensor *view) {
  tn_tensor *base = view->base;
  bool written = base->edge.node && !is_collector(base->edge.node);
  if (view->viewed_without_grad && !written) return;
  struct placements places = placements_of(cx, view, base);
  derivative how = {view->viewed_without_grad ? stale_view_backward : strided_view_backward,
                    TENSORS(base), .attributes = ATTRIBUTES(places)};
  struct node *node = base->edge.node ? node_new(cx, TENSORS(view), &how) : NULL;
  if (node) node->name = "as_strided";
  if (!failed(cx)) set_edge(cx, view, (struct edge){node, 0});
}

void refresh_view(tn_context *cx, tn_tensor *view) {
  /* Several readers may find the view out of date at once. */
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  if (!RESERVE(cx, &cx->owned, 2)) return; /* so that the old edge cannot die under the lock */
  pthread_mutex_lock(&lock);
  if (view->history != view->base->history) follow_base(cx, view);
  if (!failed(cx)) view->history = view->base->history;
  pthread_mutex_unlock(&lock);
}

static void record_write_to_view(tn_context *cx, tn_tensor *view, struct edge value) {
  tn_tensor *base = view->base, *written = tensor_detached(cx, view);
  if (!written) return;
  set_edge(cx, written, value);
  struct placements places = placements_of(cx, view, base);
  derivative how = {write_to_view_backward, TENSORS(base, written),
                    .attributes = ATTRIBUTES(places)};
  struct node *node = node_new(cx, TENSORS(base), &how);
  if (!node) return;
  set_edge(cx, base, (struct edge){node, 0});
  view->viewed_without_grad = false;
  refresh_view(cx, view);
}

void record_write(tn_context *cx, tn_tensor *tensor, struct edge value) {
  (is_view(tensor) ? record_write_to_view : set_edge)(cx, tensor, value);
}
