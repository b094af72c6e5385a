#include "convolution/cudnn_plan.h"

#include <cudnn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "plans.h"

enum { MOST_CANDIDATES = 64, MOST_DESCRIPTORS = 8 + MOST_CANDIDATES };
enum { MOST_WORKSPACE = 1 << 30 };

/* clang-format off */
#define FUNCTIONS(X) \
  X(cudnnCreate) X(cudnnSetStream) X(cudnnGetErrorString) \
  X(cudnnBackendCreateDescriptor) X(cudnnBackendDestroyDescriptor) X(cudnnBackendFinalize) \
  X(cudnnBackendSetAttribute) X(cudnnBackendGetAttribute) X(cudnnBackendExecute)
/* clang-format on */

static struct {
  FUNCTIONS(CUDA_FUNCTION)
  cudnnHandle_t *handles; /* for each device; NULL if the library is absent */
} dnn;

static const int64_t tensor_ids[CUDA_TENSORS] = {'x', 'w', 'y'};

static void open_library(void) {
#define SYMBOL(name) CUDA_SYMBOL(dnn, name)
  const cuda_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
  char message[TN_MESSAGE_CAPACITY];
  int devices = 0;
  if (cuda_open_library("libcudnn.so.9", symbols, message) != TN_OK) {
    gpu_warn("convolutions will be slower without cuDNN 9: %s", message);
  } else if (cuda_driver.cuDeviceGetCount(&devices) == CUDA_SUCCESS) {
    dnn.handles = calloc(devices, sizeof(cudnnHandle_t));
  }
}

bool cuda_has_cudnn(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_library);
  return dnn.handles;
}

/* Descriptors. */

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
  descriptor made[MOST_DESCRIPTORS];
};

static descriptor create(struct builder *builder, cudnnBackendDescriptorType_t type) {
  descriptor made = NULL;
  if (!builder->status) builder->status = dnn.cudnnBackendCreateDescriptor(type, &made);
  return builder->status ? NULL : (builder->made[builder->count++] = made);
}

#define BUILD(builder, type, ...) build(builder, type, (const struct attribute[]){__VA_ARGS__, {0}})
#define PART(name, part) {name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &(part)}

static descriptor build(struct builder *builder, cudnnBackendDescriptorType_t type,
                        const struct attribute *attributes) {
  descriptor made = create(builder, type);
  for (const struct attribute *a = attributes; a->values && !builder->status; a++) {
    builder->status = dnn.cudnnBackendSetAttribute(made, a->name, a->type, a->count, a->values);
  }
  if (!builder->status) builder->status = dnn.cudnnBackendFinalize(made);
  return builder->status ? NULL : made;
}

/* Reads up to `most` values, and gives their number. */
static int64_t query(struct builder *builder, descriptor of, cudnnBackendAttributeName_t name,
                     cudnnBackendAttributeType_t type, int64_t most, void *values) {
  int64_t count = 0;
  if (!builder->status) {
    builder->status = dnn.cudnnBackendGetAttribute(of, name, type, most, &count, values);
  }
  return builder->status ? 0 : gpu_min(count, most);
}

static void destroy_all(struct builder *builder) {
  while (builder->count) dnn.cudnnBackendDestroyDescriptor(builder->made[--builder->count]);
}

/* The graph. */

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

static descriptor describe_graph(struct builder *builder, cudnnHandle_t handle,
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

/* Plans. */

struct plan {
  cuda_convolution problem;
  descriptor execution; /* NULL if no engine suits */
  int64_t workspace_bytes;
};

static bool is_forbidden(cudnnBackendNumericalNote_t note, const cuda_convolution *problem) {
  switch (note) {
    case CUDNN_NUMERICAL_NOTE_TENSOR_CORE:
      return problem->dtype == TN_FLOAT32 && !(problem->flags & TN_LAUNCH_ALLOW_TF32);
    case CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC:
      return problem->flags & TN_LAUNCH_DETERMINISTIC;
    case CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS:
    case CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION:
      return true;
    default:
      return false;
  }
}

/* Completes the plan if this configuration of an engine is allowed, and works. */
static void try_candidate(cudnnHandle_t handle, descriptor candidate, struct plan *plan) {
  struct builder builder = {0};
  descriptor engine = create(&builder, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  query(&builder, candidate, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &engine);
  cudnnBackendNumericalNote_t notes[CUDNN_NUMERICAL_NOTE_TYPE_COUNT];
  int64_t count = query(&builder, engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                        CUDNN_TYPE_NUMERICAL_NOTE, CUDNN_NUMERICAL_NOTE_TYPE_COUNT, notes);
  for (int64_t i = 0; i < count; i++) {
    if (is_forbidden(notes[i], &plan->problem)) builder.status = CUDNN_STATUS_NOT_SUPPORTED;
  }
  descriptor execution = BUILD(&builder, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR,
                               PART(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, candidate),
                               {CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, 1, &handle});
  query(&builder, execution, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1,
        &plan->workspace_bytes);
  if (!builder.status && plan->workspace_bytes <= MOST_WORKSPACE) {
    plan->execution = builder.made[--builder.count];
  }
  destroy_all(&builder);
}

/* Takes the first engine that suits, in the order that a heuristic expects them to be fastest. */
static void choose_engine(cudnnHandle_t handle, cudnnBackendHeurMode_t mode, struct plan *plan) {
  struct builder builder = {0};
  descriptor graph = describe_graph(&builder, handle, &plan->problem);
  descriptor heuristic = BUILD(&builder, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR,
                               PART(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph),
                               {CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, 1, &mode});
  descriptor candidates[MOST_CANDIDATES];
  for (int i = 0; i < MOST_CANDIDATES; i++) {
    candidates[i] = create(&builder, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
  }
  int64_t count = query(&builder, heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                        CUDNN_TYPE_BACKEND_DESCRIPTOR, MOST_CANDIDATES, candidates);
  for (int64_t i = 0; i < count && !plan->execution; i++) try_candidate(handle, candidates[i], plan);
  destroy_all(&builder);
}

static int compare_problems(const void *problem, const void *other) {
  return memcmp(problem, other, sizeof(cuda_convolution));
}

static void destroy_plan(void *plan) {
  descriptor execution = ((struct plan *)plan)->execution;
  if (execution) dnn.cudnnBackendDestroyDescriptor(execution);
  free(plan);
}

static const struct plan *find_plan(gpu_call *call, cudnnHandle_t handle,
                                    const cuda_convolution *problem) {
  static cuda_plans plans = {sizeof(struct plan), compare_problems, .destroy = destroy_plan};
  const struct plan *known = cuda_find_plan(&plans, problem);
  if (known) return known;
  struct plan plan = {.problem = *problem};
  choose_engine(handle, CUDNN_HEUR_MODE_A, &plan);
  if (!plan.execution) choose_engine(handle, CUDNN_HEUR_MODE_FALLBACK, &plan);
  known = cuda_keep_plan(call, &plans, &plan);
  if (!known && plan.execution) dnn.cudnnBackendDestroyDescriptor(plan.execution);
  return known;
}

static tn_status execute(gpu_call *call, cudnnHandle_t handle, const struct plan *plan,
                         void *const data[CUDA_TENSORS]) {
  void *workspace = cuda_workspace(call, plan->workspace_bytes);
  if (call->status != TN_OK) return call->status;
  struct builder builder = {.status = dnn.cudnnSetStream(handle, call->stream)};
  descriptor memory =
      BUILD(&builder, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR,
            {CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, CUDA_TENSORS, tensor_ids},
            {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, CUDA_TENSORS, data},
            {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, &workspace});
  if (!builder.status) builder.status = dnn.cudnnBackendExecute(handle, plan->execution, memory);
  destroy_all(&builder);
  if (!builder.status) return TN_OK;
  return gpu_fail(call->launch->message, TN_ERROR_BACKEND, "cuDNN's convolution failed: %s",
                  dnn.cudnnGetErrorString(builder.status));
}

tn_status cuda_convolve(gpu_call *call, const cuda_convolution *problem,
                        void *const data[CUDA_TENSORS]) {
  /* A handle holds its stream, so it serves one thread at a time. */
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  cudnnHandle_t *handle = &dnn.handles[problem->device];
  if (!*handle && dnn.cudnnCreate(handle) != CUDNN_STATUS_SUCCESS) *handle = NULL;
  const struct plan *plan = *handle ? find_plan(call, *handle, problem) : NULL;
  tn_status status = plan && plan->execution ? execute(call, *handle, plan, data) : TN_DECLINED;
  pthread_mutex_unlock(&lock);
  return status;
}
