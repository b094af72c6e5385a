#include "ops/gather.h"
#include "ops/op.h"

enum { NO_PADDING = -1 };

struct lookup {
  int64_t padding_row;
  bool scale_grad_by_freq;
};

static void lookup_backward(tn_context *cx, const grad_call *call) {
  const struct lookup *lookup = call->attributes;
  int_list table = input_shape(call, 0);
  tn_tensor *rows = saved(cx, call, 0);
  if (!rows) return;
  tn_tensor *grad = tn_reshape(cx, call->output_grads[0], TN_INTS(rows->numel, table.at[1]));
  rows = tensor_reshaped(cx, rows, INTS(rows->numel, 1));
  if (lookup->padding_row != NO_PADDING) {
    grad = only_where(cx, tn_ne(cx, rows, whole(cx, lookup->padding_row)), grad);
  }
  tn_tensor *index = tensor_expanded(cx, rows, shape_of(grad));
  grad = scatter_add_into(cx, input_zeros(cx, call, 0), 0, index, grad);
  if (lookup->scale_grad_by_freq) {
    tn_tensor *uses =
        tn_zeros(cx, TN_INTS(table.at[0], 1), TN_INT64, call->output_grads[0]->device->name);
    uses = scatter_into(cx, KERNEL_SCATTER_ADD, uses, 0, rows, whole(cx, 1));
    grad = over(cx, widened(cx, grad), tn_maximum(cx, uses, whole(cx, 1)));
  }
  call->input_grads[0] = grad;
}

static tn_tensor *row_norms(tn_context *cx, tn_tensor *rows, double p) {
  tn_tensor *sizes = tn_abs(cx, rows);
  if (isinf(p)) return (p > 0 ? tn_amax : tn_amin)(cx, sizes, TN_INTS(1), true);
  tn_tensor *sums = tn_sum(cx, tn_pow(cx, sizes, real(cx, p)), TN_INTS(1), true, TN_DTYPE_DEFAULT);
  return tn_pow(cx, sums, real(cx, 1 / p));
}

/* Scales those of the chosen rows that are too long, in the table itself and unseen by autograd. */
static void limit_norms(tn_context *cx, tn_tensor *weight, tn_tensor *rows, double max_norm,
                        double norm_type) {
  tn_tensor *table = tensor_detached(cx, weight);
  if (!require_floating(cx, weight, "weight") || !begin_write(cx, table)) return;
  tn_tensor *chosen = widened(cx, tn_index_select(cx, table, 0, rows));
  tn_tensor *norms = row_norms(cx, chosen, norm_type), *limit = real(cx, max_norm);
  tn_tensor *shrunk = times(cx, chosen, over(cx, limit, shifted(cx, norms, 1e-7)));
  chosen = cast(cx, tn_where(cx, tn_gt(cx, norms, limit), shrunk, chosen), weight->dtype);
  scatter_into(cx, KERNEL_SCATTER, table, 0, index_of_slices(cx, rows, shape_of(table), 0), chosen);
}

tn_tensor *op_embedding(tn_context *cx, tn_tensor *input, tn_tensor *weight,
                        const int64_t *padding_idx, const double *max_norm, double norm_type,
                        bool scale_grad_by_freq) {
  if (!require_index(cx, input, "input") || !require_ndim(cx, weight, "weight", 2, 2) ||
      !require_same_device(cx, input, "input", weight, "weight")) {
    return NULL;
  }
  struct lookup lookup = {NO_PADDING, scale_grad_by_freq};
  if (padding_idx)
    lookup.padding_row = wrap_index(cx, *padding_idx, weight->shape[0], "padding_idx");
  dim_array shape = copy_dims(cx, shape_of(input));
  append_dim(cx, &shape, weight->shape[1]);
  tn_tensor *rows = tensor_reshaped(cx, tensor_as(cx, input, TN_INT64), INTS(input->numel));
  if (max_norm) limit_norms(cx, weight, rows, *max_norm, norm_type);
  tn_tensor *found = tn_index_select(cx, tensor_detached(cx, weight), 0, rows);
  return record(cx, tensor_reshaped(cx, found, LIST(shape)),
                &(derivative){lookup_backward, TENSORS(weight), .saved = TENSORS(rows),
                              .attributes = ATTRIBUTES(lookup)});
}
