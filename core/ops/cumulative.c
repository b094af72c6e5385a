#include "ops/cumulative.h"

#include "ops/gather.h"
#include "ops/op.h"

static tn_tensor *scan(tn_context *cx, kernel_id kernel, tn_tensor *input, int64_t dim,
                       tn_dtype dtype) {
  dtype = dtype_or(dtype, is_floating(input->dtype) ? input->dtype : TN_INT64);
  tn_dtype running = is_floating(dtype) ? dtype : TN_INT64;
  tn_tensor *lanes = tensor_lanes(cx, tensor_as(cx, tensor_as(cx, input, dtype), running), dim);
  tn_tensor *output = tensor_new(cx, input->device, running, shape_of(input));
  launch(cx, kernel, &(tn_scan_args){OPERAND(tensor_lanes(cx, output, dim)), OPERAND(lanes)});
  return tensor_as(cx, output, dtype);
}

static void cumsum_backward(tn_context *cx, const grad_call *call) {
  const int64_t *dim = call->attributes;
  tn_tensor *sums =
      tn_cumsum(cx, tn_flip(cx, call->output_grads[0], dim, 1), *dim, TN_DTYPE_DEFAULT);
  call->input_grads[0] = tn_flip(cx, sums, dim, 1);
}

tn_tensor *op_cumsum(tn_context *cx, tn_tensor *input, int64_t dim, tn_dtype dtype) {
  dim = wrap_dim(cx, dim, input->ndim);
  return record(cx, scan(cx, KERNEL_CUMSUM, input, dim, dtype),
                &(derivative){cumsum_backward, TENSORS(input), .attributes = ATTRIBUTES(dim)});
}

/* The elements moved `steps` toward the end of a dimension, or toward its start if that is
 * negative, with a filler in the places that they leave. */
static tn_tensor *slid(tn_context *cx, tn_tensor *x, int64_t dim, int64_t steps, double filler) {
  if (failed(cx)) return NULL;
  int64_t gap = steps < 0 ? -steps : steps, length = extent_of(x, dim);
  dim_array shape = copy_dims(cx, shape_of(x));
  if (gap < length) shape.at[dim] = gap;
  tn_tensor *padding = tensor_fill(cx, tensor_new(cx, x->device, x->dtype, LIST(shape)), filler);
  if (gap >= length) return padding;
  tn_tensor *kept = tn_narrow(cx, x, dim, steps < 0 ? gap : 0, length - gap);
  return tn_cat(cx, TN_TENSORS(steps < 0 ? kept : padding, steps < 0 ? padding : kept), dim);
}

tn_tensor *products_before(tn_context *cx, tn_tensor *input, int64_t dim) {
  return tn_cumprod(cx, slid(cx, input, dim, 1, 1), dim, TN_DTYPE_DEFAULT);
}

/* Solves s[i] = terms[i] + links[i] * s[i + 1], in rounds that each double the reach. */
static tn_tensor *linked_sums(tn_context *cx, tn_tensor *terms, tn_tensor *links, int64_t dim) {
  for (int64_t reach = 1; !failed(cx) && reach < extent_of(terms, dim); reach *= 2) {
    terms = tn_addcmul(cx, terms, links, slid(cx, terms, dim, -reach, 0), NULL);
    links = times(cx, links, slid(cx, links, dim, -reach, 0));
  }
  return terms;
}

/* It divides by nothing, so zeros need no case of their own. */
static void cumprod_backward(tn_context *cx, const grad_call *call) {
  int64_t dim = *(const int64_t *)call->attributes;
  tn_tensor *grad = call->output_grads[0];
  tn_tensor *x = widened(cx, cast(cx, saved(cx, call, 0), grad->dtype));
  tn_tensor *after = linked_sums(cx, widened(cx, grad), slid(cx, x, dim, -1, 0), dim);
  call->input_grads[0] = times(cx, products_before(cx, x, dim), after);
}

tn_tensor *op_cumprod(tn_context *cx, tn_tensor *input, int64_t dim, tn_dtype dtype) {
  dim = wrap_dim(cx, dim, input->ndim);
  return record(cx, scan(cx, KERNEL_CUMPROD, input, dim, dtype),
                &(derivative){cumprod_backward, TENSORS(input), .saved = TENSORS(input),
                              .attributes = ATTRIBUTES(dim)});
}

typedef tn_tensor *combiner(tn_context *cx, tn_tensor *a, tn_tensor *b);

/* An unrecorded scan for which there is no kernel, in rounds that each double the reach. */
static tn_tensor *scan_by(tn_context *cx, combiner *combine, tn_tensor *input, int64_t dim) {
  if (failed(cx)) return NULL;
  tn_tensor *totals = tensor_clone(cx, input, input->device, input->dtype, TN_CONTIGUOUS_FORMAT);
  for (int64_t reach = 1, length = extent_of(input, dim); reach < length; reach *= 2) {
    tn_scope_open(cx);
    tn_tensor *later = tn_narrow(cx, totals, dim, reach, length - reach);
    tensor_copy(cx, later, combine(cx, tn_narrow(cx, totals, dim, 0, length - reach), later));
    tn_scope_close(cx);
  }
  return totals;
}

/* The running extremes; the latest position of each goes to `*indices`. */
static tn_tensor *running_extreme(tn_context *cx, combiner *extreme, tn_tensor *input, int64_t dim,
                                  tn_tensor **indices) {
  dim = wrap_dim(cx, dim, input->ndim);
  tn_tensor *values = scan_by(cx, extreme, input, dim);
  tn_tensor *leads = tn_logical_or(cx, tn_eq(cx, input, values), tn_isnan(cx, input));
  tn_tensor *all =
      tn_arange(cx, NULL, whole(cx, extent_of(input, dim)), NULL, TN_INT64, input->device->name);
  tn_tensor *places = index_of_slices(cx, all, shape_of(input), dim);
  *indices = scan_by(cx, tn_maximum, only_where(cx, leads, places), dim);
  return record_gather(cx, values, input, dim, *indices);
}

cummax_result op_cummax(tn_context *cx, tn_tensor *input, int64_t dim) {
  cummax_result result;
  result.values = running_extreme(cx, tn_maximum, input, dim, &result.indices);
  return result;
}

cummin_result op_cummin(tn_context *cx, tn_tensor *input, int64_t dim) {
  cummin_result result;
  result.values = running_extreme(cx, tn_minimum, input, dim, &result.indices);
  return result;
}

/* The sum over j >= i of grad[j] * exp(x[i] - y[j]), in factors that are each at most 1. */
static void logcumsumexp_backward(tn_context *cx, const grad_call *call) {
  int64_t dim = *(const int64_t *)call->attributes;
  tn_tensor *x = saved(cx, call, 0), *y = saved(cx, call, 1);
  tn_tensor *links = tn_exp(cx, minus(cx, y, slid(cx, y, dim, -1, INFINITY)));
  call->input_grads[0] =
      times(cx, tn_exp(cx, minus(cx, x, y)), linked_sums(cx, call->output_grads[0], links, dim));
}

tn_tensor *op_logcumsumexp(tn_context *cx, tn_tensor *input, int64_t dim) {
  dim = wrap_dim(cx, dim, input->ndim);
  if (!require_floating(cx, input, "input")) return NULL;
  tn_tensor *x = widened(cx, input), *y = scan_by(cx, tn_logaddexp, x, dim);
  record(cx, y,
         &(derivative){logcumsumexp_backward, TENSORS(x), .saved = TENSORS(x, y),
                       .attributes = ATTRIBUTES(dim)});
  return cast(cx, y, input->dtype);
}

tn_tensor *op_diff(tn_context *cx, tn_tensor *input, int64_t n, int64_t dim, tn_tensor *prepend,
                   tn_tensor *append) {
  dim = wrap_dim(cx, dim, input->ndim);
  if (!require_ndim(cx, input, "input", 1, TN_MAX_DIMS) || !require_at_least(cx, n, 0, "n"))
    return NULL;
  if (n == 0) return tn_clone(cx, input, TN_CONTIGUOUS_FORMAT);
  tn_tensor *x = prepend ? tn_cat(cx, TN_TENSORS(prepend, input), dim) : input;
  if (append) x = tn_cat(cx, TN_TENSORS(x, append), dim);
  do {
    tn_tensor *later = tn_slice(cx, x, dim, &(int64_t){1}, NULL, 1);
    tn_tensor *earlier = tn_slice(cx, x, dim, NULL, &(int64_t){-1}, 1);
    x = x && x->dtype == TN_BOOL ? tn_ne(cx, later, earlier) : minus(cx, later, earlier);
  } while (x && --n > 0 && x->shape[dim] > 0);
  return x;
}
