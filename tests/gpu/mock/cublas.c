/* The calls of cuBLASLt that need a card. The real library serves those for descriptors, and reads
 * them back here. */
#include <cublasLt.h>

#include "card.h"

#define ATTRIBUTE(getter, descriptor, name, value) \
  MOCK_REQUIRE(!getter(descriptor, name, &(value), sizeof(value), &(size_t){0}))
#define OF_LAYOUT(name, value) \
  ATTRIBUTE(cublasLtMatrixLayoutGetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_##name, value)
#define OF_OPERATION(name, value) \
  ATTRIBUTE(cublasLtMatmulDescGetAttribute, computeDesc, CUBLASLT_MATMUL_DESC_##name, value)

enum { WORKSPACE_BYTES = 4096 };

cublasStatus_t cublasLtCreate(cublasLtHandle_t *lightHandle) {
  *lightHandle = mock_allocate(1);
  return CUBLAS_STATUS_SUCCESS;
}

/* The algorithm is the alignment that it was promised for A. */
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t preference, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount) {
  MOCK_REQUIRE(mock_is_here(lightHandle) && operationDesc && Adesc && Bdesc && Cdesc && Ddesc);
  MOCK_REQUIRE(requestedAlgoCount > 0);
  uint32_t alignment;
  ATTRIBUTE(cublasLtMatmulPreferenceGetAttribute, preference,
            CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment);
  heuristicResultsArray[0] =
      (cublasLtMatmulHeuristicResult_t){.algo = {{alignment}}, .workspaceSize = WORKSPACE_BYTES};
  *returnAlgoCount = 1;
  mock_note("heuristic");
  return CUBLAS_STATUS_SUCCESS;
}

struct described {
  struct mock_matrix matrix;
  uint64_t rows, columns; /* after the operation */
  uint32_t type;
  int32_t batch;
};

static struct described describe(const void *data, cublasLtMatrixLayout_t layout, int32_t turn) {
  struct described found = {.matrix = {data, .transposed = turn == CUBLAS_OP_T}};
  OF_LAYOUT(ROWS, *(turn == CUBLAS_OP_T ? &found.columns : &found.rows));
  OF_LAYOUT(COLS, *(turn == CUBLAS_OP_T ? &found.rows : &found.columns));
  OF_LAYOUT(LD, found.matrix.leading);
  OF_LAYOUT(STRIDED_BATCH_OFFSET, found.matrix.batch_stride);
  OF_LAYOUT(BATCH_COUNT, found.batch);
  OF_LAYOUT(TYPE, found.type);
  return found;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc,
                              const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                              const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspaceSizeInBytes, cudaStream_t stream) {
  MOCK_REQUIRE(mock_is_here(lightHandle) && mock_is_here(stream) &&
               (uintptr_t)A % algo->data[0] == 0);
  MOCK_REQUIRE(workspaceSizeInBytes >= WORKSPACE_BYTES && (uintptr_t)workspace % 256 == 0);
  MOCK_REQUIRE(mock_owner(workspace, workspaceSizeInBytes) == mock_thread()->card);
  int32_t turn_a, turn_b, compute, scale;
  uint32_t epilogue;
  const void *bias;
  OF_OPERATION(TRANSA, turn_a);
  OF_OPERATION(TRANSB, turn_b);
  OF_OPERATION(COMPUTE_TYPE, compute);
  OF_OPERATION(SCALE_TYPE, scale);
  OF_OPERATION(EPILOGUE, epilogue);
  OF_OPERATION(BIAS_POINTER, bias);
  struct described a = describe(A, Adesc, turn_a), b = describe(B, Bdesc, turn_b);
  struct described c = describe(C, Cdesc, CUBLAS_OP_N), d = describe(D, Ddesc, CUBLAS_OP_N);
  MOCK_REQUIRE(a.rows == d.rows && a.columns == b.rows && b.columns == d.columns);
  MOCK_REQUIRE(a.batch == d.batch && b.batch == d.batch && a.type == d.type && b.type == d.type);
  bool is_double = d.type == CUDA_R_64F;
  MOCK_REQUIRE(compute == (is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F));
  MOCK_REQUIRE(scale == (is_double ? CUDA_R_64F : CUDA_R_32F));
  mock_gemm(&(struct mock_product){is_double               ? TN_FLOAT64
                                   : d.type == CUDA_R_32F  ? TN_FLOAT32
                                   : d.type == CUDA_R_16BF ? TN_BFLOAT16
                                                           : TN_FLOAT16,
                                   d.batch, (int64_t)d.rows, (int64_t)d.columns, (int64_t)a.columns,
                                   alpha, beta, a.matrix, b.matrix, c.matrix, d.matrix,
                                   epilogue == CUBLASLT_EPILOGUE_BIAS ? bias : NULL});
  return CUBLAS_STATUS_SUCCESS;
}
