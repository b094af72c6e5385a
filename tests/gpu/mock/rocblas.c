/* A rocBLAS that multiplies on the host. It has kernels for the first card only. */
#include "card.h"

enum { AS_STORED = 111, TRANSPOSED = 112, F32 = 151, F64 = 152, BF16 = 168 };

struct handle {
  unsigned atomics;
  void *stream, *workspace;
};

unsigned rocblas_create_handle(struct handle **handle) {
  MOCK_REQUIRE(mock_thread()->card == 0);
  *handle = mock_allocate(sizeof **handle);
  **handle = (struct handle){.atomics = 1};
  return 0;
}

unsigned rocblas_set_atomics_mode(struct handle *handle, unsigned mode) {
  handle->atomics = mode;
  return 0;
}

unsigned rocblas_set_stream(struct handle *handle, void *stream) {
  handle->stream = stream;
  return 0;
}

unsigned rocblas_set_workspace(struct handle *handle, void *memory, size_t bytes) {
  MOCK_REQUIRE(mock_owner(memory, bytes) == mock_thread()->card);
  handle->workspace = memory;
  return 0;
}

const char *rocblas_status_to_string(unsigned status) {
  return status ? "rocblas_status_internal_error" : "rocblas_status_success";
}

unsigned rocblas_gemm_strided_batched_ex(
    struct handle *handle, unsigned transA, unsigned transB, int32_t m, int32_t n, int32_t k,
    const void *alpha, const void *a, unsigned a_type, int32_t lda, int64_t stride_a, const void *b,
    unsigned b_type, int32_t ldb, int64_t stride_b, const void *beta, const void *c,
    unsigned c_type, int32_t ldc, int64_t stride_c, void *d, unsigned d_type, int32_t ldd,
    int64_t stride_d, int32_t batch_count, unsigned compute_type, unsigned algo,
    int32_t solution_index, uint32_t flags) {
  MOCK_REQUIRE(mock_is_here(handle) && mock_is_here(handle->stream) && handle->workspace);
  MOCK_REQUIRE(!handle->atomics && !algo && !solution_index && !flags);
  MOCK_REQUIRE((transA == AS_STORED || transA == TRANSPOSED) &&
               (transB == AS_STORED || transB == TRANSPOSED));
  MOCK_REQUIRE(a_type == b_type && a_type == c_type && a_type == d_type);
  MOCK_REQUIRE(compute_type == (a_type == F64 ? F64 : F32));
  mock_gemm(&(struct mock_product){a_type == F64    ? TN_FLOAT64
                                   : a_type == F32  ? TN_FLOAT32
                                   : a_type == BF16 ? TN_BFLOAT16
                                                    : TN_FLOAT16,
                                   batch_count, m, n, k, alpha, beta,
                                   .a = {a, lda, stride_a, transA == TRANSPOSED},
                                   .b = {b, ldb, stride_b, transB == TRANSPOSED},
                                   .c = {c, ldc, stride_c, false}, .d = {d, ldd, stride_d, false}});
  return 0;
}
