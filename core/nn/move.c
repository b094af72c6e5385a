/* Moving a module to another device, dtype or memory format. Every copy is made before any tensor
 * changes, so that running out of memory leaves the module whole. */
#include "autograd/collector.h"
#include "autograd/record.h"
#include "nn/tree.h"
#include "tensor/copy.h"

struct destination {
  struct device *device;
  tn_dtype dtype;
  tn_memory_format format;
};

struct move {
  tn_tensor *tensor, *fresh, *fresh_grad;
  struct node *conversion; /* for a tensor that is no leaf: takes its gradient back */
};

/* What a request for the whole module means for one tensor. */
static struct destination destination_of(const tn_tensor *tensor, struct destination asked) {
  bool fits_format = asked.format == TN_CHANNELS_LAST      ? tensor->ndim == 4
                     : asked.format == TN_CHANNELS_LAST_3D ? tensor->ndim == 5
                                                           : tensor->ndim >= 4;
  return (struct destination){
      asked.device ? asked.device : tensor->device,
      is_floating(tensor->dtype) ? dtype_or(asked.dtype, tensor->dtype) : tensor->dtype,
      fits_format ? asked.format : TN_PRESERVE_FORMAT,
  };
}

/* Strides are compared even where an extent is 1: they are how a weight with one input channel
 * tells a convolution which format to produce. */
static bool has_arrived(tn_context *cx, const tn_tensor *tensor, struct destination to) {
  if (tensor->device != to.device || tensor->dtype != to.dtype) return false;
  if (to.format == TN_PRESERVE_FORMAT) return true;
  dim_array strides = format_strides(cx, shape_of(tensor), to.format);
  return same_ints(strides_of(tensor), LIST(strides));
}

/* `fresh` stays NULL if the tensor has nowhere to go. */
static struct move prepare(tn_context *cx, const struct place *place, struct destination asked) {
  struct move move = {place->value};
  if (!claim_tensor(cx, move.tensor, place->path)) return move;
  struct destination to = destination_of(move.tensor, asked);
  if (has_arrived(cx, move.tensor, to) || !claim_tensor_to_write(cx, move.tensor, place->path)) {
    return move;
  }
  move.fresh = tensor_clone(cx, move.tensor, to.device, to.dtype, to.format);
  const struct node *source = gradient_edge(cx, move.tensor).node;
  if (source && !is_collector(source)) {
    move.conversion =
        node_new(cx, TENSORS(move.fresh), &(derivative){identity_backward, TENSORS(move.tensor)});
  }
  tn_tensor *grad = gradient_of(cx, move.tensor);
  if (grad && claim_tensor(cx, grad, "a gradient")) {
    move.fresh_grad = tensor_copy(cx, tensor_new_like(cx, move.fresh, to.dtype), grad);
  }
  return move;
}

static void move_all(tn_context *cx, tn_module *module, struct destination asked) {
  enum { REFERENCES_PER_MOVE = 8 }; /* at most this many pass to the call as one tensor moves */
  place_list places = members_in(cx, module, ROLE_PARAMETER | ROLE_BUFFER, (struct walk){0});
  struct move *moves = call_allocate(cx, places.count, sizeof *moves);
  if (!moves) return;
  for (int64_t i = 0; i < places.count; i++) moves[i] = prepare(cx, &places.at[i], asked);
  if (failed(cx) || !RESERVE(cx, &cx->owned, REFERENCES_PER_MOVE * places.count)) return;
  for (int64_t i = 0; i < places.count; i++) {
    if (!moves[i].fresh) continue;
    replace_gradient(cx, moves[i].tensor, NULL);
    move_leaf(cx, moves[i].tensor, moves[i].fresh);
    replace_gradient(cx, moves[i].tensor, moves[i].fresh_grad);
    if (moves[i].conversion) set_edge(cx, moves[i].tensor, (struct edge){moves[i].conversion, 0});
  }
}

void tn_module_to(tn_context *cx, tn_module *module, const char *device, tn_dtype dtype,
                  tn_memory_format memory_format) {
  call_frame frame;
  if (!call_begin(cx, &frame, "module_to")) return;
  require_constant(cx, memory_format, TN_PRESERVE_FORMAT, TN_CHANNELS_LAST_3D, "memory_format");
  if (require_constant(cx, dtype, TN_DTYPE_DEFAULT, TN_BOOL, "dtype") &&
      !is_floating(dtype_or(dtype, TN_FLOAT32))) {
    store_error(cx, TN_ERROR_DTYPE, "dtype must be floating point, but is %s",
                tn_dtype_name(dtype));
  }
  bool inference = cx->modes.inference;
  cx->modes.inference = false; /* a moved gradient must stay writable by a later backward */
  struct device *target = device && !failed(cx) ? find_device(cx, device) : NULL;
  move_all(cx, module, (struct destination){target, dtype, memory_format});
  cx->modes.inference = inference;
  call_end(cx, &frame, NULL);
}
