#include "cudnn/graph.h"

enum { FIRST_GIVEN_ID = 1, FIRST_VIRTUAL_ID = 100, VIRTUAL_ALIGNMENT = 16 };

static const cudnnDataType_t float32 = CUDNN_DATA_FLOAT;

cudnnDataType_t dnn_type(tn_dtype dtype) {
  static const cudnnDataType_t types[] = {[TN_FLOAT32] = CUDNN_DATA_FLOAT,
                                          [TN_FLOAT64] = CUDNN_DATA_DOUBLE,
                                          [TN_FLOAT16] = CUDNN_DATA_HALF,
                                          [TN_BFLOAT16] = CUDNN_DATA_BFLOAT16};
  return types[dtype];
}

dnn_tensor dnn_dense(cudnnDataType_t type, int64_t a, int64_t b, int64_t c, int64_t d) {
  return (dnn_tensor){type, {a, b, c, d}, {b * c * d, c * d, d, 1}, .alignment = VIRTUAL_ALIGNMENT};
}

dnn_tensor dnn_transposed(dnn_tensor tensor) {
  dnn_tensor turned = tensor;
  for (int dim = 2; dim <= 3; dim++) {
    turned.shape[dim] = tensor.shape[5 - dim];
    turned.strides[dim] = tensor.strides[5 - dim];
  }
  return turned;
}

static descriptor describe_tensor(dnn_graph *graph, const dnn_tensor *tensor, int64_t id) {
  cudnnDataType_t type = tensor->type;
  bool is_virtual = id >= FIRST_VIRTUAL_ID, is_on_host = tensor->is_on_host;
  int64_t ndim = graph->problem->ndim;
  return BUILD(graph->builder, CUDNN_BACKEND_TENSOR_DESCRIPTOR,
               {CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &type},
               {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, ndim, tensor->shape},
               {CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, ndim, tensor->strides},
               {CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, 1, &id},
               {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, 1, &tensor->alignment},
               {CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, 1, &is_virtual},
               {CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, 1, &is_on_host});
}

dnn_value dnn_given(dnn_graph *graph, int which) {
  const dnn_tensor *tensor = &graph->problem->tensors[which];
  if (!graph->given[which]) {
    graph->given[which] = describe_tensor(graph, tensor, FIRST_GIVEN_ID + which);
  }
  return (dnn_value){graph->given[which], *tensor};
}

dnn_value dnn_virtual(dnn_graph *graph, dnn_tensor tensor) {
  tensor.alignment = VIRTUAL_ALIGNMENT;
  int64_t id = FIRST_VIRTUAL_ID + graph->virtual_count++;
  return (dnn_value){describe_tensor(graph, &tensor, id), tensor};
}

dnn_value dnn_virtual_like(dnn_graph *graph, dnn_value like, cudnnDataType_t type) {
  like.tensor.type = type;
  return dnn_virtual(graph, like.tensor);
}

void dnn_add_operation(dnn_graph *graph, descriptor operation) {
  if (graph->operation_count == DNN_MOST_OPERATIONS) {
    graph->builder->status = CUDNN_STATUS_NOT_SUPPORTED;
  } else {
    graph->operations[graph->operation_count++] = operation;
  }
}

struct pointwise {
  cudnnPointwiseMode_t mode;
  cudnnDataType_t precision;
  int64_t axis;       /* of CUDNN_POINTWISE_GEN_INDEX */
  descriptor x, b, t; /* NULL from the first that it does not take */
};

static dnn_value add_pointwise(dnn_graph *graph, dnn_value result, struct pointwise p) {
  descriptor function =
      BUILD(graph->builder, CUDNN_BACKEND_POINTWISE_DESCRIPTOR,
            {CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, 1, &p.mode},
            {CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, 1, &p.precision},
            {CUDNN_ATTR_POINTWISE_AXIS, CUDNN_TYPE_INT64, p.axis ? 1 : 0, &p.axis});
  dnn_add_operation(graph, BUILD(graph->builder, CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR,
                                 PART(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, function),
                                 PART(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result.descriptor),
                                 PART(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, p.x),
                                 PART(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, p.b),
                                 PART(CUDNN_ATTR_OPERATION_POINTWISE_TDESC, p.t)));
  return result;
}

dnn_value dnn_pointwise(dnn_graph *graph, dnn_value result, cudnnPointwiseMode_t mode, dnn_value x,
                        dnn_value b) {
  return add_pointwise(graph, result,
                       (struct pointwise){mode, float32, .x = x.descriptor, .b = b.descriptor});
}

dnn_value dnn_apply(dnn_graph *graph, cudnnPointwiseMode_t mode, dnn_value x, dnn_value b) {
  return dnn_pointwise(graph, dnn_virtual_like(graph, x, float32), mode, x, b);
}

static dnn_value index_along(dnn_graph *graph, dnn_value x, int64_t axis) {
  return add_pointwise(
      graph, dnn_virtual_like(graph, x, CUDNN_DATA_INT32),
      (struct pointwise){CUDNN_POINTWISE_GEN_INDEX, float32, axis, .x = x.descriptor});
}

dnn_value dnn_lower_triangle(dnn_graph *graph, dnn_value x, dnn_value other) {
  dnn_value row = index_along(graph, x, 2), column = index_along(graph, x, 3);
  dnn_value is_kept =
      add_pointwise(graph, dnn_virtual_like(graph, x, CUDNN_DATA_BOOLEAN),
                    (struct pointwise){CUDNN_POINTWISE_CMP_GE, CUDNN_DATA_BOOLEAN,
                                       .x = row.descriptor, .b = column.descriptor});
  return add_pointwise(graph, dnn_virtual_like(graph, x, float32),
                       (struct pointwise){CUDNN_POINTWISE_BINARY_SELECT, float32, .x = x.descriptor,
                                          .b = other.descriptor, .t = is_kept.descriptor});
}

dnn_value dnn_reduce(dnn_graph *graph, dnn_value result, cudnnReduceTensorOp_t fold, dnn_value x) {
  descriptor reduction =
      BUILD(graph->builder, CUDNN_BACKEND_REDUCTION_DESCRIPTOR,
            {CUDNN_ATTR_REDUCTION_OPERATOR, CUDNN_TYPE_REDUCTION_OPERATOR_TYPE, 1, &fold},
            {CUDNN_ATTR_REDUCTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &float32});
  dnn_add_operation(graph, BUILD(graph->builder, CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR,
                                 PART(CUDNN_ATTR_OPERATION_REDUCTION_DESC, reduction),
                                 PART(CUDNN_ATTR_OPERATION_REDUCTION_XDESC, x.descriptor),
                                 PART(CUDNN_ATTR_OPERATION_REDUCTION_YDESC, result.descriptor)));
  return result;
}

dnn_value dnn_matmul(dnn_graph *graph, dnn_value result, dnn_value a, dnn_value b) {
  descriptor product = BUILD(graph->builder, CUDNN_BACKEND_MATMUL_DESCRIPTOR,
                             {CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &float32});
  dnn_add_operation(graph, BUILD(graph->builder, CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR,
                                 PART(CUDNN_ATTR_OPERATION_MATMUL_DESC, product),
                                 PART(CUDNN_ATTR_OPERATION_MATMUL_ADESC, a.descriptor),
                                 PART(CUDNN_ATTR_OPERATION_MATMUL_BDESC, b.descriptor),
                                 PART(CUDNN_ATTR_OPERATION_MATMUL_CDESC, result.descriptor)));
  return result;
}

/* To cuDNN, this is a reshape that swaps the strides too. */
dnn_value dnn_transpose(dnn_graph *graph, dnn_value x, cudnnDataType_t type) {
  dnn_tensor turned = dnn_transposed(x.tensor);
  turned.type = type;
  dnn_value result = dnn_virtual(graph, turned);
  dnn_add_operation(graph, BUILD(graph->builder, CUDNN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR,
                                 PART(CUDNN_ATTR_OPERATION_RESHAPE_XDESC, x.descriptor),
                                 PART(CUDNN_ATTR_OPERATION_RESHAPE_YDESC, result.descriptor)));
  return result;
}

descriptor dnn_describe_graph(struct builder *builder, cudnnHandle_t handle,
                              const dnn_problem *problem) {
  dnn_graph graph = {.builder = builder, .problem = problem};
  problem->describe(&graph);
  return BUILD(builder, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR,
               {CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR, graph.operation_count,
                graph.operations},
               {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, 1, &handle});
}

descriptor dnn_describe_memory(struct builder *builder, void *const data[DNN_MOST_TENSORS],
                               void *workspace) {
  int64_t ids[DNN_MOST_TENSORS], count = 0;
  void *places[DNN_MOST_TENSORS];
  for (int which = 0; which < DNN_MOST_TENSORS; which++) {
    if (!data[which]) continue;
    ids[count] = FIRST_GIVEN_ID + which;
    places[count++] = data[which];
  }
  return BUILD(builder, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR,
               {CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, count, ids},
               {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, count, places},
               {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, &workspace});
}
