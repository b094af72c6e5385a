/* Choosing the bytes to save for some tensors.
 *
 * Tensors whose memory overlaps or adjoins keep their strides, and share one storage that covers
 * just them. A tensor that stands alone and skips elements is saved dense. So a small view does not
 * bring its whole base along, and a write to one loaded tensor shows wherever it did before. */
#ifndef TENON_IO_TENON_PACKING_H
#define TENON_IO_TENON_PACKING_H

#include "io/tenon/flatbuffer.h"
#include "tensor/tensor.h"

/* It lasts until the current call ends. Both tables are in the order of first use in the tree. */
struct packing {
  tn_dict *tensor_indices; /* by each tensor's address */
  struct tensor_row *tensors;
  int64_t tensor_count;
  tn_tensor **storages; /* each one's bytes are this tensor's elements in row-major order */
  int64_t storage_count;
};

/* The tree's tensors must have been claimed. */
struct packing pack_tensors(tn_context *cx, void *tree);

#endif
