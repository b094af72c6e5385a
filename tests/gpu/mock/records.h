/* What a plugin has told cuDNN. */
#ifndef TENON_MOCK_RECORDS_H
#define TENON_MOCK_RECORDS_H

#include <cudnn_graph.h>
#include <stdbool.h>

enum { MOST_ATTRIBUTES = 12, MOST_VALUES = 32 };

/* The attributes that a descriptor was given. They outlast it. */
struct record {
  struct record *older;
  cudnnBackendDescriptor_t descriptor;
  cudnnBackendDescriptorType_t type;
  int count;
  struct attribute {
    cudnnBackendAttributeName_t name;
    int64_t count;
    int64_t numbers[MOST_VALUES];
    void *pointers[MOST_VALUES]; /* for a descriptor, its record */
  } attributes[MOST_ATTRIBUTES];
  double *values; /* a tensor's, in row-major order, while its graph is evaluated */
};

/* Does on the host what an operation graph says, with the tensors of a variant pack. */
void evaluate_graph(const struct record *graph, const struct record *pack);

#endif
