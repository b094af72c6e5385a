#include "convolution/graph.h"

static const int64_t tensor_ids[CUDA_TENSORS] = {'x', 'w', 'y'};

static descriptor describe_tensor(struct builder *builder, const cuda_convolution *problem,
                                  int which) {
  static const cudnnDataType_t types[] = {[TN_FLOAT32] = CUDNN_DATA_FLOAT,
                                          [TN_FLOAT64] = CUDNN_DATA_DOUBLE,
                                          [TN_FLOAT16] = CUDNN_DATA_HALF,
                                          [TN_BFLOAT16] = CUDNN_DATA_BFLOAT16};
  const struct cuda_tensor *tensor = &problem->tensors[which];
  return BUILD(builder, CUDNN_BACKEND_TENSOR_DESCRIPTOR,
               {CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &types[problem->dtype]},
               {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, problem->rank + 2, tensor->shape},
               {CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, problem->rank + 2, tensor->strides},
               {CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, 1, &tensor_ids[which]},
               {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, 1, &tensor->alignment});
}

/* cuDNN works out the groups from the channels of the images and of the weight. */
static descriptor describe_windows(struct builder *builder, const cuda_convolution *problem) {
  cudnnDataType_t compute = problem->dtype == TN_FLOAT64 ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
  cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
  int64_t rank = problem->rank;
  return BUILD(builder, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR,
               {CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &compute},
               {CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, 1, &mode},
               {CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, 1, &rank},
               {CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, rank, problem->padding},
               {CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, rank, problem->padding},
               {CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, rank, problem->dilation},
               {CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, rank, problem->stride});
}

/* What cuDNN calls each operation and its parts, by the tensor that it finds. */
#define NAME(operation, part) CUDNN_ATTR_OPERATION_CONVOLUTION_##operation##_##part
#define NAMES(operation, x, w, y)                                                         \
  NAME(operation, x), NAME(operation, w), NAME(operation, y), NAME(operation, CONV_DESC), \
      NAME(operation, ALPHA), NAME(operation, BETA)
static const struct operation {
  cudnnBackendDescriptorType_t type;
  cudnnBackendAttributeName_t images, weight, output, windows, alpha, beta;
} operations[CUDA_TENSORS] = {
    [CUDA_IMAGES] = {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
                     NAMES(BWD_DATA, DX, W, DY)},
    [CUDA_WEIGHT] = {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
                     NAMES(BWD_FILTER, X, DW, DY)},
    [CUDA_OUTPUT] = {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
                     NAMES(FORWARD, X, W, Y)},
};

descriptor cuda_describe_graph(struct builder *builder, cudnnHandle_t handle,
                               const cuda_convolution *problem) {
  const struct operation *names = &operations[problem->unknown];
  descriptor images = describe_tensor(builder, problem, CUDA_IMAGES);
  descriptor weight = describe_tensor(builder, problem, CUDA_WEIGHT);
  descriptor output = describe_tensor(builder, problem, CUDA_OUTPUT);
  descriptor windows = describe_windows(builder, problem);
  bool is_double = problem->dtype == TN_FLOAT64;
  cudnnBackendAttributeType_t scalar = is_double ? CUDNN_TYPE_DOUBLE : CUDNN_TYPE_FLOAT;
  const void *one = is_double ? (const void *)&(double){1} : &(float){1};
  const void *zero = is_double ? (const void *)&(double){0} : &(float){0};
  descriptor operation =
      BUILD(builder, names->type, PART(names->images, images), PART(names->weight, weight),
            PART(names->output, output), PART(names->windows, windows),
            {names->alpha, scalar, 1, one}, {names->beta, scalar, 1, zero});
  return BUILD(builder, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR,
               PART(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation),
               {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, 1, &handle});
}

descriptor cuda_describe_memory(struct builder *builder, void *const data[CUDA_TENSORS],
                                void *workspace) {
  return BUILD(builder, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR,
               {CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, CUDA_TENSORS, tensor_ids},
               {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, CUDA_TENSORS, data},
               {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, &workspace});
}
