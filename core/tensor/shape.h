/* Lists of integers, and what shapes and strides imply. */
#ifndef TENON_TENSOR_SHAPE_H
#define TENON_TENSOR_SHAPE_H

#include <tenon/literals.h>

#include "runtime/error.h"

/* Borrowed lists. A count of -1 is None. */
typedef struct {
  const int64_t *at;
  int64_t count;
} int_list;

typedef struct {
  const double *at;
  int64_t count;
} float_list;

/* A shape, strides or a set of dimensions, held by value. */
typedef struct {
  int64_t count;
  int64_t at[TN_MAX_DIMS];
} dim_array;

#define INTS(...) ((int_list){TN_INTS(__VA_ARGS__)})
#define NO_INTS ((int_list){NULL, 0})

/* Any of the lists, as the two arguments that the public functions take. */
#define ITEMS(list) (list).at, (list).count

/* A dim_array variable, as a list. */
#define LIST(array) ((int_list){ITEMS(array)})

/* A copy; empty if the list is longer than TN_MAX_DIMS, which is an error. */
dim_array copy_dims(tn_context *cx, int_list list);

/* Edit an array; growing past TN_MAX_DIMS is an error. */
void insert_dim(tn_context *cx, dim_array *array, int64_t position, int64_t value);
void append_dim(tn_context *cx, dim_array *array, int64_t value);
void remove_dim(dim_array *array, int64_t position);

/* The items from `start` up to `end`. */
static inline int_list sublist(int_list list, int64_t start, int64_t end) {
  return (int_list){list.at + start, end - start};
}

static inline bool same_ints(int_list a, int_list b) {
  if (a.count != b.count) return false;
  for (int64_t i = 0; i < a.count; i++) {
    if (a.at[i] != b.at[i]) return false;
  }
  return true;
}

/* The product of some of a tensor's extents, which cannot overflow. */
static inline int64_t product(int_list list) {
  int64_t total = 1;
  for (int64_t i = 0; i < list.count; i++) total *= list.at[i];
  return total;
}

/* Whether a tensor can have this shape: not too many dimensions or elements, and none negative. */
bool require_valid_shape(tn_context *cx, int_list shape);

/* Whether strides fit a valid shape: one for each extent, none negative, and none too large. */
bool require_valid_strides(tn_context *cx, int_list shape, int_list strides);

/* A dimension of an `ndim`-dimensional tensor, counted from the start; 0 on failure. A tensor with
 * no dimensions takes 0 and -1. */
int64_t wrap_dim(tn_context *cx, int64_t dim, int64_t ndim);

/* A bit for each of the dimensions, none of which may repeat. */
uint32_t dim_mask(tn_context *cx, int_list dims, int64_t ndim);

/* Broadcasts `*shape` with another, and says whether they fit. */
bool broadcast_with(tn_context *cx, dim_array *shape, int_list other);

/* Whether `shape` broadcasts to `target` without changing it. */
bool broadcasts_to(int_list shape, int_list target);

/* The strides of a tensor that is broadcast to `target`. */
void broadcast_strides(int_list shape, const int64_t *strides, int_list target, int64_t *result);

/* The dense strides that put the dimensions in this order, outermost first; NULL is row-major. */
dim_array dense_strides(int_list shape, const int64_t *order);

/* The dense strides with dimension 1 innermost, for a shape of at least two dimensions. */
dim_array channels_last_strides(int_list shape);

/* The dense strides of a format, which must suit the number of dimensions. */
dim_array format_strides(tn_context *cx, int_list shape, tn_memory_format format);

/* How many elements lie from the first that the strides reach to the last. */
int64_t span_of(int_list shape, const int64_t *strides);

/* For messages: "[2, 3]". */
typedef struct {
  char text[24 * TN_MAX_DIMS];
} ints_text;
ints_text format_ints(int_list list);
#define INTS_TEXT(list) (format_ints(list).text)

#endif
