/* The constants of the ops that index, pad and combine tensors. */
#ifndef TENON_SHAPE_MODES_H
#define TENON_SHAPE_MODES_H

#include <tenon/base.h>

/* The kind of an item in the subscript of tn_getitem or tn_setitem_. Three numbers follow it, and
 * those that it does not use are 0. A slice with no start has 0, and one with no stop INT64_MAX. */
typedef int32_t tn_subscript;
enum {
  TN_SUBSCRIPT_INDEX = 1,    /* one position, whose dimension is dropped */
  TN_SUBSCRIPT_SLICE = 2,    /* start, stop and a positive step */
  TN_SUBSCRIPT_NEW_DIM = 3,  /* Python's None: a new dimension of extent 1 */
  TN_SUBSCRIPT_ELLIPSIS = 4, /* all the dimensions that the other items leave */
  TN_SUBSCRIPT_TENSOR = 5,   /* which of the tensors, counted from 0, holds indices or a mask */
};

/* What tn_pad puts beyond an edge. */
typedef int32_t tn_pad_mode;
enum {
  TN_PAD_MODE_CONSTANT = 0,  /* one value, by default 0 */
  TN_PAD_MODE_REFLECT = 1,   /* a mirror image, without the edge itself */
  TN_PAD_MODE_REPLICATE = 2, /* the edge */
  TN_PAD_MODE_CIRCULAR = 3,  /* the other end */
};

/* The end of a sequence that tn_pad_sequence pads. */
typedef int32_t tn_padding_side;
enum {
  TN_PADDING_SIDE_RIGHT = 0,
  TN_PADDING_SIDE_LEFT = 1,
};

/* How tn_scatter_reduce and tn_index_reduce combine values. */
typedef int32_t tn_combination;
enum {
  TN_COMBINATION_SUM = 1,
  TN_COMBINATION_PROD = 2,
  TN_COMBINATION_MEAN = 3, /* integers round down */
  TN_COMBINATION_AMAX = 4,
  TN_COMBINATION_AMIN = 5,
};

/* The order of the first two dimensions of tn_meshgrid's grids. */
typedef int32_t tn_grid_indexing;
enum {
  TN_GRID_INDEXING_IJ = 0, /* that of the tensors */
  TN_GRID_INDEXING_XY = 1, /* swapped */
};

/* When tn_cdist finds Euclidean distances by a matrix product, which is fast but less exact. */
typedef int32_t tn_cdist_mode;
enum {
  TN_CDIST_MODE_USE_MM_FOR_EUCLID_DIST_IF_NECESSARY = 0, /* for more than 25 points */
  TN_CDIST_MODE_USE_MM_FOR_EUCLID_DIST = 1,              /* always */
  TN_CDIST_MODE_DONOT_USE_MM_FOR_EUCLID_DIST = 2,        /* never */
};

#endif
