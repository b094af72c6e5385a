/* A problem for cuDNN, and the graph of operations that states it. */
#ifndef TENON_CUDA_GRAPH_H
#define TENON_CUDA_GRAPH_H

#include "cudnn/descriptors.h"

enum { DNN_MOST_DIMS = 5, DNN_MOST_TENSORS = 14, DNN_MOST_SETTINGS = 10, DNN_MOST_OPERATIONS = 24 };

/* Items beyond the problem's `ndim` are 0. */
typedef struct dnn_tensor {
  int64_t type; /* a cudnnDataType_t */
  int64_t shape[DNN_MOST_DIMS], strides[DNN_MOST_DIMS];
  int64_t alignment;
  int64_t is_on_host; /* one number, passed by value */
} dnn_tensor;

typedef struct dnn_graph dnn_graph;

/* All that the choice of an engine depends on. It has no padding, so bytes compare as values. */
typedef struct dnn_problem {
  void (*describe)(dnn_graph *graph);
  int64_t device, flags, ndim;
  int64_t multiplications;             /* if engines may be timed on it; otherwise 0 */
  int64_t is_rationed;                 /* only the first few such problems get an engine */
  int64_t settings[DNN_MOST_SETTINGS]; /* for `describe` */
  dnn_tensor tensors[DNN_MOST_TENSORS];
} dnn_problem;

/* A tensor of the problem's, or a virtual one, which an engine keeps in its registers. */
typedef struct dnn_value {
  descriptor descriptor;
  dnn_tensor tensor;
} dnn_value;

struct dnn_graph {
  struct builder *builder;
  const dnn_problem *problem;
  descriptor given[DNN_MOST_TENSORS];
  descriptor operations[DNN_MOST_OPERATIONS];
  int operation_count, virtual_count;
};

cudnnDataType_t dnn_type(tn_dtype dtype);

/* Contiguous, of four dimensions. */
dnn_tensor dnn_dense(cudnnDataType_t type, int64_t a, int64_t b, int64_t c, int64_t d);

/* With its last two of four dimensions swapped. */
dnn_tensor dnn_transposed(dnn_tensor tensor);

dnn_value dnn_given(dnn_graph *graph, int which);
dnn_value dnn_virtual(dnn_graph *graph, dnn_tensor tensor);
dnn_value dnn_virtual_like(dnn_graph *graph, dnn_value like, cudnnDataType_t type);

/* Each of these adds an operation that computes in float32, and gives `result` back. An operand
 * that it does not have is DNN_NONE. */
#define DNN_NONE ((dnn_value){0})
dnn_value dnn_pointwise(dnn_graph *graph, dnn_value result, cudnnPointwiseMode_t mode, dnn_value x,
                        dnn_value b);
dnn_value dnn_reduce(dnn_graph *graph, dnn_value result, cudnnReduceTensorOp_t fold, dnn_value x);
dnn_value dnn_matmul(dnn_graph *graph, dnn_value result, dnn_value a, dnn_value b);

/* These make their own result, which is virtual. */
dnn_value dnn_apply(dnn_graph *graph, cudnnPointwiseMode_t mode, dnn_value x, dnn_value b);
dnn_value dnn_transpose(dnn_graph *graph, dnn_value x, cudnnDataType_t type);
/* x on and below the diagonal, and `other` above it. */
dnn_value dnn_lower_triangle(dnn_graph *graph, dnn_value x, dnn_value other);

void dnn_add_operation(dnn_graph *graph, descriptor operation);

descriptor dnn_describe_graph(struct builder *builder, cudnnHandle_t handle,
                              const dnn_problem *problem);

/* Where one run finds the problem's tensors. Those that the graph does not use are NULL. */
descriptor dnn_describe_memory(struct builder *builder, void *const data[DNN_MOST_TENSORS],
                               void *workspace);

#endif
