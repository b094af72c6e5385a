/* cuDNN's graph interface, in which everything is a descriptor with attributes. */
#ifndef TENON_CUDA_DESCRIPTORS_H
#define TENON_CUDA_DESCRIPTORS_H

#include <cudnn_graph.h>

#include "toolkit.h"

/* clang-format off */
#define CUDNN_FUNCTIONS(X) \
  X(cudnnGetVersion) X(cudnnCreate) X(cudnnSetStream) X(cudnnGetErrorString) \
  X(cudnnBackendCreateDescriptor) X(cudnnBackendDestroyDescriptor) X(cudnnBackendFinalize) \
  X(cudnnBackendSetAttribute) X(cudnnBackendGetAttribute) X(cudnnBackendExecute)
/* clang-format on */

extern struct dnn {
  CUDNN_FUNCTIONS(GPU_FUNCTION)
} dnn;

/* Opens cuDNN when it is first called, and warns once if that fails. */
bool dnn_is_present(void);

/* The device's handle, for a caller that holds the lock around its use. NULL if cuDNN does not
 * start there. */
cudnnHandle_t dnn_handle(int64_t device);

enum { DNN_MOST_DESCRIPTORS = 160 };

typedef cudnnBackendDescriptor_t descriptor;

struct attribute {
  cudnnBackendAttributeName_t name;
  cudnnBackendAttributeType_t type;
  int64_t count;
  const void *values;
};

/* Owns descriptors. After a failure it makes no more, and `status` keeps the cause. */
struct builder {
  cudnnStatus_t status;
  int count;
  descriptor made[DNN_MOST_DESCRIPTORS];
};

/* An empty descriptor, for a query to fill. */
descriptor dnn_create(struct builder *builder, cudnnBackendDescriptorType_t type);

/* A finished descriptor with these attributes, but for those that have no values. */
#define BUILD(builder, type, ...) \
  dnn_build(builder, type, (const struct attribute[]){__VA_ARGS__, {0}})
#define PART(name, part) {name, CUDNN_TYPE_BACKEND_DESCRIPTOR, (part) != NULL, &(part)}
descriptor dnn_build(struct builder *builder, cudnnBackendDescriptorType_t type,
                     const struct attribute *attributes);

/* Reads up to `most` values, and gives their number. */
int64_t dnn_query(struct builder *builder, descriptor of, cudnnBackendAttributeName_t name,
                  cudnnBackendAttributeType_t type, int64_t most, void *values);

/* Takes a descriptor out of the builder, for the caller to destroy. */
descriptor dnn_keep(struct builder *builder, descriptor made);

void dnn_destroy_all(struct builder *builder);

#endif
