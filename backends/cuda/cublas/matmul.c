/* Floating matrix products through cuBLASLt. What it lacks is left to the portable kernel. */
#include <cublasLt.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "families.h"
#include "libraries/product.h"
#include "plans.h"

enum { MOST_WORKSPACE = 32 << 20, MOST_ALIGNMENT = 256 };

/* The _internal functions are what the header's inline Init functions call. They fill descriptors
 * in our own memory, so that nothing has to be destroyed. */
/* clang-format off */
#define FUNCTIONS(X) \
  X(cublasLtCreate) X(cublasLtGetStatusString) X(cublasLtMatmul) X(cublasLtMatmulAlgoGetHeuristic) \
  X(cublasLtMatmulDescInit_internal) X(cublasLtMatmulDescSetAttribute) \
  X(cublasLtMatrixLayoutInit_internal) X(cublasLtMatrixLayoutSetAttribute) \
  X(cublasLtMatmulPreferenceInit_internal) X(cublasLtMatmulPreferenceSetAttribute)
/* clang-format on */

static struct {
  FUNCTIONS(GPU_FUNCTION)
  struct card {
    cublasLtHandle_t handle;
    bool is_unserved;
  } *cards; /* NULL if the library is absent */
} lt;

/* D = alpha * A @ B + beta * C, where C and D have one layout. */
enum { A = GPU_BLAS_A, B = GPU_BLAS_B, C = GPU_BLAS_C, MATRICES = GPU_BLAS_MATRICES };

struct problem {
  int64_t device, dtype, compute, has_bias;
  gpu_blas_product product;
  int64_t alignments[MATRICES];
};

struct plan {
  struct problem problem;
  cublasLtHandle_t handle; /* NULL if cuBLASLt cannot solve the problem */
  cublasLtMatrixLayoutOpaque_t layouts[MATRICES];
  cublasLtMatmulHeuristicResult_t choice;
};

static void open_library(void) {
#define SYMBOL(name) GPU_SYMBOL(lt, name)
  const gpu_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
  char message[TN_MESSAGE_CAPACITY];
  /* The descriptors of a later version than the header's may not fit in its structs. */
  int newest = (int)gpu_min(cuda_newest_usable_major(), CUBLAS_VER_MAJOR);
  if (cuda_open_newest("libcublasLt", newest, symbols, message)) {
    lt.cards = calloc(cuda_driver.device_count, sizeof *lt.cards);
  } else {
    gpu_warn("matrix products will be slower without cuBLASLt: %s", message);
  }
}

/* NULL if cuBLASLt does not start on the card. Only a lack of memory is worth another try. */
static cublasLtHandle_t handle_of(struct card *card) {
  if (card->handle || card->is_unserved) return card->handle;
  cublasStatus_t result = lt.cublasLtCreate(&card->handle);
  if (result == CUBLAS_STATUS_SUCCESS) return card->handle;
  card->is_unserved = result != CUBLAS_STATUS_ALLOC_FAILED;
  if (card->is_unserved) {
    gpu_warn("matrix products will be slower: cuBLASLt did not start (%s)",
             lt.cublasLtGetStatusString(result));
  }
  return card->handle = NULL;
}

/* Each of these sets an attribute from a value of the type that the header gives for it. */
#define SET(function, descriptor, attribute, type, value) \
  (lt.function(descriptor, attribute, &(type){value}, sizeof(type)) == CUBLAS_STATUS_SUCCESS)
#define SET_LAYOUT(...) SET(cublasLtMatrixLayoutSetAttribute, __VA_ARGS__)
#define SET_OPERATION(...) SET(cublasLtMatmulDescSetAttribute, __VA_ARGS__)
#define PREFER(...) SET(cublasLtMatmulPreferenceSetAttribute, __VA_ARGS__)

static cudaDataType data_type(int64_t dtype) {
  static const cudaDataType types[] = {[TN_FLOAT32] = CUDA_R_32F,
                                       [TN_FLOAT64] = CUDA_R_64F,
                                       [TN_FLOAT16] = CUDA_R_16F,
                                       [TN_BFLOAT16] = CUDA_R_16BF};
  return types[dtype];
}

static bool describe_layout(const struct problem *problem, int which,
                            cublasLtMatrixLayout_t layout) {
  const gpu_blas_matrix *matrix = &problem->product.matrices[which];
  return lt.cublasLtMatrixLayoutInit_internal(layout, sizeof *layout, data_type(problem->dtype),
                                              matrix->rows, matrix->columns,
                                              matrix->leading) == CUBLAS_STATUS_SUCCESS &&
         SET_LAYOUT(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, int32_t, problem->product.batch) &&
         SET_LAYOUT(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t,
                    matrix->batch_stride);
}

static bool describe_operation(const struct problem *problem, const void *bias,
                               cublasLtMatmulDesc_t operation) {
  cudaDataType scale_type = data_type(gpu_wide_dtype(problem->dtype));
  return lt.cublasLtMatmulDescInit_internal(operation, sizeof *operation, problem->compute,
                                            scale_type) == CUBLAS_STATUS_SUCCESS &&
         SET_OPERATION(operation, CUBLASLT_MATMUL_DESC_TRANSA, int32_t,
                       problem->product.matrices[A].transposed ? CUBLAS_OP_T : CUBLAS_OP_N) &&
         SET_OPERATION(operation, CUBLASLT_MATMUL_DESC_TRANSB, int32_t,
                       problem->product.matrices[B].transposed ? CUBLAS_OP_T : CUBLAS_OP_N) &&
         (!bias ||
          (SET_OPERATION(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, uint32_t,
                         CUBLASLT_EPILOGUE_BIAS) &&
           SET_OPERATION(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, const void *, bias)));
}

/* A product that is split along k must add its parts in the compute type, in a workspace: the other
 * schemes round half types more than once. */
static bool describe_preference(const struct problem *problem, cublasLtMatmulPreference_t wish) {
  const int64_t *alignments = problem->alignments;
  return lt.cublasLtMatmulPreferenceInit_internal(wish, sizeof *wish) == CUBLAS_STATUS_SUCCESS &&
         PREFER(wish, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t, MOST_WORKSPACE) &&
         PREFER(wish, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, uint32_t,
                CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE) &&
         PREFER(wish, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, uint32_t, alignments[A]) &&
         PREFER(wish, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, uint32_t, alignments[B]) &&
         PREFER(wish, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, uint32_t, alignments[C]) &&
         PREFER(wish, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, uint32_t, alignments[C]);
}

static bool choose_algorithm(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                             struct plan *plan) {
  cublasLtMatrixLayoutOpaque_t *layouts = plan->layouts;
  cublasLtMatmulPreferenceOpaque_t wish;
  for (int which = A; which < MATRICES; which++) {
    if (!describe_layout(&plan->problem, which, &layouts[which])) return false;
  }
  int found = 0;
  return describe_preference(&plan->problem, &wish) &&
         lt.cublasLtMatmulAlgoGetHeuristic(handle, operation, &layouts[A], &layouts[B], &layouts[C],
                                           &layouts[C], &wish, 1, &plan->choice,
                                           &found) == CUBLAS_STATUS_SUCCESS &&
         found == 1;
}

static int compare_problems(const void *problem, const void *other) {
  return memcmp(problem, other, sizeof(struct problem));
}

/* Completes a plan that has only its problem. */
static bool find_plan(gpu_call *call, cublasLtMatmulDesc_t operation, struct plan *plan) {
  static cuda_plans plans = {sizeof *plan, compare_problems, .destroy = free};
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  const struct plan *known = cuda_find_plan(&plans, &plan->problem);
  cublasLtHandle_t handle = handle_of(&lt.cards[call->device->index]);
  if (known) {
    *plan = *known;
  } else if (handle) {
    plan->handle = choose_algorithm(handle, operation, plan) ? handle : NULL;
    cuda_keep_plan(call, &plans, plan);
  }
  pthread_mutex_unlock(&lock);
  return plan->handle;
}

static cublasComputeType_t compute_type(const gpu_call *call, tn_dtype dtype) {
  if (dtype == TN_FLOAT64) return CUBLAS_COMPUTE_64F;
  bool rounds = dtype == TN_FLOAT32 && (call->launch->flags & TN_LAUNCH_ALLOW_TF32);
  return rounds ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

static bool is_for_library(const tn_addmm_args *args) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!gpu_product_suits_blas(args)) return false;
  pthread_once(&once, open_library);
  return lt.cards;
}

/* With a bias, beta is 0. */
static tn_status multiply(gpu_call *call, const tn_addmm_args *args, const void *bias) {
  if (!is_for_library(args)) return TN_DECLINED;
  tn_dtype dtype = args->output->dtype;
  struct plan plan = {.problem = {.device = call->device->index,
                                  .dtype = dtype,
                                  .compute = compute_type(call, dtype),
                                  .has_bias = bias != NULL}};
  struct problem *problem = &plan.problem;
  void *data[MATRICES];
  if (gpu_product_describe(call, args, &problem->product, data) != TN_OK) return call->status;
  for (int which = A; which < MATRICES; which++) {
    /* A kernel reads each column and each matrix as it does the first. */
    const gpu_blas_matrix *matrix = &problem->product.matrices[which];
    int64_t steps = (matrix->leading | matrix->batch_stride) * gpu_dtype_size(dtype);
    problem->alignments[which] = cuda_alignment(data[which], steps | MOST_ALIGNMENT);
  }
  cublasLtMatmulDescOpaque_t operation;
  if (!describe_operation(problem, bias, &operation) || !find_plan(call, &operation, &plan)) {
    return TN_DECLINED;
  }

  void *workspace = cuda_workspace(call, (int64_t)plan.choice.workspaceSize);
  if (gpu_product_place_addend(call, args) != TN_OK) return call->status;
  gpu_blas_scalar alpha = gpu_blas_scalar_of(args->alpha, dtype);
  gpu_blas_scalar beta = gpu_blas_scalar_of(args->beta, dtype);
  cublasStatus_t result = lt.cublasLtMatmul(
      plan.handle, &operation, &alpha, data[A], &plan.layouts[A], data[B], &plan.layouts[B], &beta,
      data[C], &plan.layouts[C], data[C], &plan.layouts[C], &plan.choice.algo, workspace,
      plan.choice.workspaceSize, call->stream);
  if (result == CUBLAS_STATUS_SUCCESS) return TN_OK;
  /* The heuristic may offer an algorithm that then refuses. What comes next finds the addend as it
   * was. */
  if (result == CUBLAS_STATUS_NOT_SUPPORTED) return TN_DECLINED;
  return gpu_fail(call->launch->message,
                  result == CUBLAS_STATUS_ALLOC_FAILED ? TN_ERROR_MEMORY : TN_ERROR_BACKEND,
                  "cublasLtMatmul failed: %s", lt.cublasLtGetStatusString(result));
}

static tn_status matmul(gpu_call *call, const void *arguments) {
  tn_addmm_args args = gpu_product_of(arguments);
  return multiply(call, &args, NULL);
}

/* Whether the addend is one aligned row for all of the output's, which an epilogue can add. */
static bool adds_bias(const tn_addmm_args *args) {
  const tn_operand *addend = args->addend;
  return args->beta == 1 && addend->shape[0] == 1 && addend->strides[1] == 0 &&
         addend->strides[2] == 1 && addend->data != args->output->data &&
         gpu_is_aligned(addend->data);
}

static tn_status addmm(gpu_call *call, const void *arguments) {
  const tn_addmm_args *args = arguments;
  tn_addmm_args product = *args;
  product.beta = 0;
  tn_status status = adds_bias(args) ? multiply(call, &product, args->addend->data) : TN_DECLINED;
  return status == TN_DECLINED ? multiply(call, args, NULL) : status;
}

const gpu_kernel cuda_matmul_kernels[] = {{"matmul", matmul, NULL}, {"addmm", addmm, NULL}, {0}};
