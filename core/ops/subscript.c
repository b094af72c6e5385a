/* As in PyTorch, integers, slices and new dimensions make a view first, and the tensors then index
 * that view. So an integer never counts as a tensor when their dimensions are placed. */
#include "ops/indexing.h"
#include "ops/op.h"

enum { ITEM_LENGTH = 4 };

/* The view, and the tensors for `index`, with NULL for each dimension between them. */
struct subscripted {
  tn_tensor *view;
  tensor_list indices;
};

/* How many dimensions an item uses up. */
static int64_t dims_used_by(tn_context *cx, const int64_t *item, tensor_list tensors) {
  switch (item[0]) {
    case TN_SUBSCRIPT_INDEX:
    case TN_SUBSCRIPT_SLICE: return 1;
    case TN_SUBSCRIPT_NEW_DIM:
    case TN_SUBSCRIPT_ELLIPSIS: return 0;
    case TN_SUBSCRIPT_TENSOR:
      if (item[1] >= 0 && item[1] < tensors.count) return dims_indexed_by(tensors.at[item[1]]);
      store_error(cx, TN_ERROR_ARGUMENT, "the subscript refers to tensor %" PRId64 " of %" PRId64,
                  item[1], tensors.count);
      return 0;
    default:
      store_error(cx, TN_ERROR_ARGUMENT, "%" PRId64 " is not a kind of subscript item", item[0]);
      return 0;
  }
}

/* Checks the subscript, and returns how many dimensions it leaves to an ellipsis. */
static int64_t spare_dims(tn_context *cx, const tn_tensor *input, int_list subscript,
                          tensor_list tensors) {
  if (subscript.count % ITEM_LENGTH != 0) {
    store_error(cx, TN_ERROR_ARGUMENT,
                "a subscript has %d numbers for each item, but this has %" PRId64, ITEM_LENGTH,
                subscript.count);
  }
  int64_t used = 0, ellipses = 0;
  for (int64_t i = 0; i < subscript.count && !failed(cx); i += ITEM_LENGTH) {
    used += dims_used_by(cx, &subscript.at[i], tensors);
    ellipses += subscript.at[i] == TN_SUBSCRIPT_ELLIPSIS;
  }
  if (ellipses > 1) store_error(cx, TN_ERROR_INDEX, "a subscript can have only one ellipsis");
  return require_dims_to_index(cx, input, used) ? input->ndim - used : 0;
}

static bool is_single_position(const tn_tensor *index) {
  return index->ndim == 0 && is_integer(index->dtype) && !is_mask(index);
}

static struct subscripted apply_subscript(tn_context *cx, tn_tensor *input, int_list subscript,
                                          tensor_list tensors) {
  int64_t spare = spare_dims(cx, input, subscript, tensors);
  tn_tensor **indices =
      call_allocate(cx, subscript.count / ITEM_LENGTH + spare, sizeof(tn_tensor *));
  struct subscripted result = {input, {indices}};
  int64_t dim = 0, listed = 0;
  for (int64_t i = 0; i < subscript.count && !failed(cx); i += ITEM_LENGTH) {
    const int64_t *item = &subscript.at[i];
    tn_tensor *index = item[0] == TN_SUBSCRIPT_TENSOR ? tensors.at[item[1]] : NULL;
    if (item[0] == TN_SUBSCRIPT_INDEX || (index && is_single_position(index))) {
      result.view = tn_select(cx, result.view, dim, index ? tn_item_i64(cx, index) : item[1]);
    } else if (index) {
      indices[listed++] = index;
      result.indices.count = listed;
      dim += dims_indexed_by(index);
    } else if (item[0] == TN_SUBSCRIPT_ELLIPSIS) {
      listed += spare;
      dim += spare;
    } else {
      if (item[0] == TN_SUBSCRIPT_NEW_DIM) {
        result.view = tn_unsqueeze(cx, result.view, dim);
      } else if (item[1] != 0 || item[2] < result.view->shape[dim] || item[3] != 1) {
        result.view = tn_slice(cx, result.view, dim, &item[1], &item[2], item[3]);
      }
      listed++;
      dim++;
    }
  }
  return result;
}

tn_tensor *op_getitem(tn_context *cx, tn_tensor *input, int_list subscript, tensor_list tensors) {
  struct subscripted part = apply_subscript(cx, input, subscript, tensors);
  if (part.indices.count > 0) return tn_index(cx, part.view, ITEMS(part.indices));
  return part.view == input ? tn_view(cx, input, ITEMS(shape_of(input))) : part.view;
}

/* A value may have more dimensions than its place, if the extra ones lead and have extent 1. */
static tn_tensor *without_leading_ones(tn_context *cx, tn_tensor *value) {
  int64_t first = 0;
  while (first < value->ndim && value->shape[first] == 1) first++;
  return first > 0 ? tn_view(cx, value, value->shape + first, value->ndim - first) : value;
}

void op_setitem_(tn_context *cx, tn_tensor *input, int_list subscript, tensor_list tensors,
                 tn_tensor *value) {
  struct subscripted part = apply_subscript(cx, input, subscript, tensors);
  value = without_leading_ones(cx, value);
  if (failed(cx)) return;
  if (part.indices.count == 0) {
    if (is_scalar(value)) require_fill_value(cx, value, input->dtype);
    tn_copy_(cx, part.view, value, false);
    return;
  }
  if (!is_scalar(value) && value->ndim == 0) value = cast(cx, value, input->dtype);
  tn_index_put_(cx, part.view, ITEMS(part.indices), value, false);
}
