/* Each op labels its operands' dimensions, and each pair of operands is then one bmm. */
#include "ops/equation.h"
#include "ops/op.h"

struct summation {
  int64_t extents[LABEL_LIMIT];
  int64_t wanted[LABEL_LIMIT]; /* by how many of the result and the terms that are still to come */
};

static int64_t dim_labelled(const dim_array *labels, int64_t label) {
  for (int64_t d = 0; d < labels->count; d++) {
    if (labels->at[d] == label) return d;
  }
  return -1;
}

static dim_array joined(tn_context *cx, dim_array first, dim_array second, dim_array third) {
  for (int64_t i = 0; i < second.count; i++) append_dim(cx, &first, second.at[i]);
  for (int64_t i = 0; i < third.count; i++) append_dim(cx, &first, third.at[i]);
  return first;
}

static dim_array extents_of(const struct summation *sum, dim_array labels) {
  for (int64_t i = 0; i < labels.count; i++) labels.at[i] = sum->extents[labels.at[i]];
  return labels;
}

static void count_wanted(struct summation *sum, const dim_array *labels, int64_t change) {
  for (int64_t i = 0; i < labels->count; i++) sum->wanted[labels->at[i]] += change;
}

/* A label that a term repeats runs along its diagonal. */
static void take_diagonals(tn_context *cx, struct term *term) {
  for (int64_t d = term->labels.count - 1; d > 0 && !failed(cx); d--) {
    int64_t first = dim_labelled(&term->labels, term->labels.at[d]);
    if (first == d) continue;
    if (term->tensor->shape[first] != term->tensor->shape[d]) {
      store_error(cx, TN_ERROR_SHAPE, "the subscript %c repeats over unequal extents of %s",
                  (int)term->labels.at[d], SHAPE_TEXT(term->tensor));
    }
    term->tensor =
        tn_movedim(cx, tn_diagonal(cx, term->tensor, 0, first, d), TN_INTS(-1), TN_INTS(first));
    remove_dim(&term->labels, d);
  }
}

static void note_extents(tn_context *cx, struct summation *sum, const struct term *term,
                         int64_t position) {
  for (int64_t d = 0; d < term->labels.count && !failed(cx); d++) {
    int64_t *known = &sum->extents[term->labels.at[d]], extent = term->tensor->shape[d];
    if (*known == 1) *known = extent;
    if (extent == 1 || extent == *known) continue;
    store_error(cx, TN_ERROR_SHAPE,
                "dimension %" PRId64 " of operand %" PRId64
                ", of shape %s, does not match the "
                "extent %" PRId64 " that comes before it",
                d, position, SHAPE_TEXT(term->tensor), *known);
  }
}

/* A dimension that broadcasts is one that the term does not depend on. */
static void drop_broadcast(tn_context *cx, const struct summation *sum, struct term *term) {
  for (int64_t d = term->labels.count - 1; d >= 0 && !failed(cx); d--) {
    if (term->tensor->shape[d] == sum->extents[term->labels.at[d]]) continue;
    term->tensor = tn_squeeze(cx, term->tensor, TN_INTS(d));
    remove_dim(&term->labels, d);
  }
}

/* Sums over the labels that neither the partner nor anything later has. */
static void sum_unwanted(tn_context *cx, const struct summation *sum, struct term *term,
                         const dim_array *partner, tn_dtype dtype) {
  dim_array dims = {0};
  for (int64_t d = term->labels.count - 1; d >= 0; d--) {
    int64_t label = term->labels.at[d];
    if (sum->wanted[label] > 0 || dim_labelled(partner, label) >= 0) continue;
    append_dim(cx, &dims, d);
    remove_dim(&term->labels, d);
  }
  if (dims.count > 0) term->tensor = tn_sum(cx, term->tensor, ITEMS(dims), false, dtype);
}

static tn_tensor *in_order(tn_context *cx, const struct term *term, dim_array labels) {
  for (int64_t i = 0; i < labels.count; i++)
    labels.at[i] = dim_labelled(&term->labels, labels.at[i]);
  return tn_permute(cx, term->tensor, ITEMS(labels));
}

static tn_tensor *as_matrices(tn_context *cx, const struct summation *sum, const struct term *term,
                              dim_array batch, dim_array rows, dim_array columns) {
  dim_array extents[] = {extents_of(sum, batch), extents_of(sum, rows), extents_of(sum, columns)};
  return tn_reshape(
      cx, in_order(cx, term, joined(cx, batch, rows, columns)),
      TN_INTS(product(LIST(extents[0])), product(LIST(extents[1])), product(LIST(extents[2]))));
}

static struct term multiply(tn_context *cx, const struct summation *sum, struct term left,
                            struct term right) {
  sum_unwanted(cx, sum, &left, &right.labels, left.tensor->dtype);
  sum_unwanted(cx, sum, &right, &left.labels, right.tensor->dtype);
  dim_array batch = {0}, rows = {0}, inner = {0}, columns = {0};
  for (int64_t d = 0; d < left.labels.count; d++) {
    int64_t label = left.labels.at[d];
    dim_array *shared = sum->wanted[label] > 0 ? &batch : &inner;
    append_dim(cx, dim_labelled(&right.labels, label) >= 0 ? shared : &rows, label);
  }
  for (int64_t d = 0; d < right.labels.count; d++) {
    if (dim_labelled(&left.labels, right.labels.at[d]) < 0)
      append_dim(cx, &columns, right.labels.at[d]);
  }
  tn_tensor *a = as_matrices(cx, sum, &left, batch, rows, inner);
  tn_tensor *b = as_matrices(cx, sum, &right, batch, inner, columns);
  tn_tensor *result = inner.count > 0 ? tn_bmm(cx, a, b) : times(cx, a, b);
  dim_array labels = joined(cx, batch, rows, columns), shape = extents_of(sum, labels);
  return (struct term){tn_reshape(cx, result, ITEMS(shape)), labels};
}

/* The product of the terms, summed over each label that the result does not have. */
static tn_tensor *contract(tn_context *cx, struct term *terms, int64_t count, dim_array result) {
  if (failed(cx)) return NULL;
  struct summation sum = {0};
  for (int64_t label = 0; label < LABEL_LIMIT; label++) sum.extents[label] = 1;
  for (int64_t i = 0; i < count; i++) {
    take_diagonals(cx, &terms[i]);
    note_extents(cx, &sum, &terms[i], i);
  }
  count_wanted(&sum, &result, 1);
  for (int64_t i = 0; i < count; i++) {
    drop_broadcast(cx, &sum, &terms[i]);
    if (i > 0) count_wanted(&sum, &terms[i].labels, 1);
  }
  struct term total = terms[0];
  for (int64_t i = 1; i < count && !failed(cx); i++) {
    count_wanted(&sum, &terms[i].labels, -1);
    total = multiply(cx, &sum, total, terms[i]);
  }
  sum_unwanted(cx, &sum, &total, &(dim_array){0}, TN_DTYPE_DEFAULT);
  return in_order(cx, &total, result);
}

tn_tensor *op_einsum(tn_context *cx, const char *equation, tensor_list operands) {
  if (!require_at_least(cx, operands.count, 1, "the number of operands")) return NULL;
  struct term *terms = call_allocate(cx, operands.count, sizeof(struct term));
  if (!terms) return NULL;
  return contract(cx, terms, operands.count, read_equation(cx, equation, operands, terms));
}

tn_tensor *op_tensordot_dims(tn_context *cx, tn_tensor *a, tn_tensor *b, int_list dims_a,
                             int_list dims_b) {
  if (dims_a.count != dims_b.count || dims_a.count > a->ndim || dims_b.count > b->ndim) {
    return fail(cx, TN_ERROR_ARGUMENT, "%s and %s do not pair dimensions of the shapes %s and %s",
                INTS_TEXT(dims_a), INTS_TEXT(dims_b), SHAPE_TEXT(a), SHAPE_TEXT(b));
  }
  uint32_t summed[] = {dim_mask(cx, dims_a, a->ndim), dim_mask(cx, dims_b, b->ndim)};
  if (!require_alike(cx, a, "the first tensor", b, "the second") ||
      !require_not_bool(cx, a, "each tensor")) {
    return NULL;
  }
  struct term terms[] = {{a, {a->ndim}}, {b, {b->ndim}}};
  dim_array result = {0};
  for (int64_t i = 0, label = 0; i < 2; i++) {
    for (int64_t d = 0; d < terms[i].labels.count; d++, label++) {
      terms[i].labels.at[d] = label;
      if (!((summed[i] >> d) & 1)) append_dim(cx, &result, label);
    }
  }
  for (int64_t i = 0; i < dims_a.count; i++)
    terms[1].labels.at[wrap_dim(cx, dims_b.at[i], b->ndim)] = wrap_dim(cx, dims_a.at[i], a->ndim);
  return contract(cx, terms, 2, result);
}

tn_tensor *op_tensordot(tn_context *cx, tn_tensor *a, tn_tensor *b, int64_t dims) {
  if (!require_between(cx, (double)dims, 0, fmin((double)a->ndim, (double)b->ndim), "dims"))
    return NULL;
  dim_array last = {dims}, first = {dims};
  for (int64_t i = 0; i < dims; i++) {
    last.at[i] = i - dims;
    first.at[i] = i;
  }
  return op_tensordot_dims(cx, a, b, LIST(last), LIST(first));
}

tn_tensor *op_inner(tn_context *cx, tn_tensor *input, tn_tensor *other) {
  if (input->ndim == 0 || other->ndim == 0) return times(cx, input, other);
  if (input->shape[input->ndim - 1] != other->shape[other->ndim - 1]) {
    return fail(cx, TN_ERROR_SHAPE, "the shapes %s and %s differ in their last dimensions",
                SHAPE_TEXT(input), SHAPE_TEXT(other));
  }
  if (input->ndim == 1 && other->ndim == 1) return op_dot(cx, input, other);
  return op_tensordot_dims(cx, input, other, INTS(-1), INTS(-1));
}
