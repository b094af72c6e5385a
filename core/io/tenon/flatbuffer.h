/* The tree of a .tenon file as a FlatBuffer; see schemas/checkpoint.fbs. The adapter is C++, so it
 * sees only the public headers. The handles that it makes belong to the current call. */
#ifndef TENON_IO_TENON_FLATBUFFER_H
#define TENON_IO_TENON_FLATBUFFER_H

#include <tenon/checkpoint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct storage_row {
  uint64_t offset, bytes;
  const void *checksums; /* 64-bit words, at any alignment */
  int64_t checksum_count;
};

struct tensor_row {
  int64_t storage;
  tn_dtype dtype;
  bool requires_grad;
  int64_t offset;
  int64_t ndim, stride_count; /* as stated; the arrays hold no more than TN_MAX_DIMS */
  int64_t shape[TN_MAX_DIMS], strides[TN_MAX_DIMS];
};

struct tree_to_encode {
  int64_t version;
  tn_handle *root;
  tn_dict *metadata;
  tn_dict *tensor_indices; /* by each tensor's address */
  const struct tensor_row *tensors;
  int64_t tensor_count;
  const struct storage_row *storages;
  int64_t storage_count;
};

/* The length does not depend on the checksums' values. NULL with no error is out of memory. */
tn_bytes *encode_tree(tn_context *cx, const struct tree_to_encode *tree);

struct tree_summary {
  int64_t version, tensor_count, storage_count;
  const char *required_feature; /* the first, or NULL */
};

/* Whether an 8-byte aligned buffer is safe to give to the functions below. */
bool verify_tree(const void *buffer, int64_t bytes, struct tree_summary *summary);

void read_storage_row(const void *buffer, int64_t index, struct storage_row *row);
void read_tensor_row(const void *buffer, int64_t index, struct tensor_row *row);

enum tree_fault {
  TREE_SOUND,
  TREE_UNKNOWN_KIND,
  TREE_TOO_MANY_VALUES,
  TREE_TOO_DEEP,
  TREE_NO_MEMORY,
  TREE_MISSING_CONTENT,
  TREE_NO_SUCH_TENSOR,
  TREE_ZERO_IN_TEXT,
  TREE_REPEATED_KEY,
  TREE_REPEATED_TEXT,
};

struct decoded_tree {
  tn_handle *root, *metadata;
  enum tree_fault fault;
};

/* `tensors` has what stands for each tensor. */
struct decoded_tree decode_tree(tn_context *cx, const void *buffer, int64_t bytes,
                                tn_list *tensors);

#ifdef __cplusplus
}
#endif

#endif
