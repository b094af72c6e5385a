/* The layout arithmetic between Tenon's strided operands and a GPU vendor's BLAS. */
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <vector>

extern "C" {
#include "../../backends/gpu/blas.h"
}

namespace {

using Three = std::array<int64_t, 3>;

bool describe(const Three &shape, const Three &strides, gpu_blas_matrix &matrix) {
  tn_operand operand = {nullptr, shape.data(), strides.data(), 3, TN_FLOAT32, 0, 0, 0};
  return gpu_blas_describe(&operand, &matrix);
}

/* Whether op(matrix), as BLAS defines it, is valid and is the operand's transpose. */
bool is_transpose(const gpu_blas_matrix &matrix, const Three &shape, const Three &strides) {
  bool turned = matrix.transposed;
  bool agrees = matrix.leading >= matrix.rows && matrix.rows == shape[turned ? 1 : 2] &&
                matrix.columns == shape[turned ? 2 : 1];
  for (int64_t item = 0; item < shape[0] * shape[1] * shape[2]; item++) {
    int64_t b = item / shape[2] / shape[1], i = item / shape[2] % shape[1], j = item % shape[2];
    int64_t stored = turned ? i + j * matrix.leading : j + i * matrix.leading;
    agrees &= b * matrix.batch_stride + stored == b * strides[0] + i * strides[1] + j * strides[2];
  }
  return agrees;
}

} // namespace

TEST_CASE("BLAS finds each element of a matrix where its strides put it", "[gpu]") {
  int described = 0;
  for (const Three &shape : {Three{2, 3, 4}, {1, 4, 3}, {2, 1, 4}, {2, 3, 1}, {2, 1, 1}}) {
    for (int64_t code = 0; code < 72; code++) {
      Three strides = {code / 36 * 25, code / 6 % 6, code % 6};
      gpu_blas_matrix matrix;
      if (!describe(shape, strides, matrix)) continue;
      CAPTURE(shape, strides);
      CHECK(is_transpose(matrix, shape, strides));
      described++;
    }
  }
  /* For each batch stride: 5 layouts of either matrix, all 30 of either vector that do not repeat
   * an element, and all 36 of a single element. */
  CHECK(described == 2 * (5 + 5 + 30 + 30 + 36));
}

TEST_CASE("a contiguous matrix is never transposed, since BLAS cannot write one so", "[gpu]") {
  for (const Three &shape : {Three{2, 3, 4}, {2, 1, 4}, {2, 3, 1}, {1, 1, 1}}) {
    gpu_blas_matrix matrix;
    REQUIRE(describe(shape, {shape[1] * shape[2], shape[2], 1}, matrix));
    CHECK(matrix.transposed == 0);
  }
}

TEST_CASE("a leading dimension beyond 32 bits is refused", "[gpu]") {
  gpu_blas_matrix matrix;
  CHECK_FALSE(describe({1, 2, 2}, {0, INT64_C(1) << 31, 1}, matrix));
}

TEST_CASE("BLAS's product of the described matrices is left @ right", "[gpu]") {
  /* Two batches of [[1, 2, 3], [4, 5, 6]] in padded columns, against a column each. */
  float lefts[] = {1, 4, 0, 2, 5, 0, 3, 6}, rights[] = {1, 0, 10, 0, 100, 0, 2, 0, 20, 0, 200};
  float outputs[4] = {};
  const Three shapes[] = {{2, 2, 1}, {2, 2, 3}, {2, 3, 1}};
  const Three strides[] = {{2, 1, 1}, {0, 1, 3}, {6, 2, 1}};
  auto operand = [&](int i, float *data) {
    return tn_operand{data, shapes[i].data(), strides[i].data(), 3, TN_FLOAT32, 0, 0, 0};
  };
  tn_operand output = operand(0, outputs), left = operand(1, lefts), right = operand(2, rights);
  void *data[GPU_BLAS_MATRICES];
  gpu_blas_product product = gpu_blas_product_of(&output, &left, &right, data);

  auto at = [&](int which, int64_t b, int64_t i, int64_t j) -> float & {
    const gpu_blas_matrix &matrix = product.matrices[which];
    if (matrix.transposed) std::swap(i, j);
    REQUIRE((i < matrix.rows && j < matrix.columns));
    return static_cast<float *>(data[which])[b * matrix.batch_stride + i + j * matrix.leading];
  };
  for (int64_t item = 0; item < product.batch * product.m * product.n; item++) {
    int64_t b = item / product.n / product.m, i = item / product.n % product.m,
            j = item % product.n;
    for (int64_t p = 0; p < product.k; p++) {
      at(GPU_BLAS_C, b, i, j) += at(GPU_BLAS_A, b, i, p) * at(GPU_BLAS_B, b, p, j);
    }
  }
  CHECK(std::vector<float>(outputs, outputs + 4) == std::vector<float>{321, 654, 642, 1308});
}
