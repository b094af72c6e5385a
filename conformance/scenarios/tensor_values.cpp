/* Making tensors, and computing with them. */
#include <algorithm>
#include <cmath>

#include "scenarios/scenario.hpp"

TEST_CASE_METHOD(Scenario, "tensor/dtypes") {
  CHECK(tn_dtype_of(cx, tn_zeros(cx, TN_INTS(2), TN_DTYPE_DEFAULT, nullptr)) == TN_FLOAT32);
  CHECK(tn_dtype_of(cx, tn_empty(cx, TN_INTS(2), TN_DTYPE_DEFAULT, nullptr, 0)) == TN_FLOAT32);
  auto literal = [&](tn_tensor *value) {
    return tn_full(cx, TN_INTS(1), value, TN_DTYPE_DEFAULT, nullptr);
  };
  CHECK(tn_dtype_of(cx, literal(real(0.5))) == TN_FLOAT32);
  CHECK(tn_dtype_of(cx, literal(whole(3))) == TN_INT64);

  static double array[] = {0.1};
  CHECK(tn_dtype_of(cx, tn_from_blob(cx, array, TN_FLOAT64, TN_INTS(1), TN_NONE, nullptr,
                                     nullptr)) == TN_FLOAT64);
  require_dtypes({TN_FLOAT64});
  tn_tensor *copied = tn_from_data(cx, array, TN_FLOAT64, TN_INTS(1), nullptr);
  CHECK(tn_dtype_of(cx, copied) == TN_FLOAT64);
  CHECK(values(copied) == Values{0.1});
}

TEST_CASE_METHOD(Scenario, "tensor/promotion") {
  require_dtypes({TN_FLOAT16, TN_FLOAT64});
  tn_tensor *counts = integers({1, 2}), *half = tn_ones(cx, TN_INTS(2), TN_FLOAT16, nullptr);
  CHECK(tn_dtype_of(cx, tn_add(cx, counts, whole(1), nullptr)) == TN_INT64);
  CHECK(tn_dtype_of(cx, tn_mul(cx, counts, real(0.5))) == TN_FLOAT32);
  tn_tensor *halves = tn_div(cx, counts, integers({2, 2}), TN_ROUNDING_NONE);
  CHECK(tn_dtype_of(cx, halves) == TN_FLOAT32);
  CHECK(values(halves) == Values{0.5, 1});
  CHECK(tn_dtype_of(cx, tn_mul(cx, half, real(2.5))) == TN_FLOAT16);
  CHECK(tn_dtype_of(cx, tn_add(cx, half, tn_ones(cx, TN_INTS(2), TN_FLOAT64, nullptr), nullptr)) ==
        TN_FLOAT64);
}

TEST_CASE_METHOD(Scenario, "tensor/dtype-mismatch") {
  require_dtypes({TN_FLOAT64});
  tn_module_call1(cx, tn_nn_linear(cx, 2, 2, nullptr),
                  tn_ones(cx, TN_INTS(1, 2), TN_FLOAT64, nullptr));
  expect_error(TN_ERROR_DTYPE, {"float64", "float32"});
}

TEST_CASE_METHOD(Scenario, "tensor/scalar-and-empty") {
  tn_tensor *nine = tn_full(cx, TN_EMPTY, whole(9), TN_DTYPE_DEFAULT, nullptr),
            *empty = ones({0, 7});
  CHECK(shape(nine).empty());
  CHECK(values(nine) == Values{9});
  CHECK(tn_numel(cx, empty) == 0);
  CHECK(shape(tn_mul(cx, empty, whole(2))) == Shape{0, 7});
  CHECK(values(total(empty)) == Values{0});
}

TEST_CASE_METHOD(Scenario, "tensor/ranges") {
  CHECK(values(tn_arange(cx, whole(3), whole(12), whole(3), TN_DTYPE_DEFAULT, nullptr)) ==
        Values{3, 6, 9});
  CHECK(values(tn_linspace(cx, whole(3), whole(12), 4, TN_DTYPE_DEFAULT, nullptr)) ==
        Values{3, 6, 9, 12});
}

static double moment(const Values &sample, int power) {
  double sum = 0;
  for (double value : sample) sum += std::pow(value, power);
  return sum / static_cast<double>(sample.size());
}

TEST_CASE_METHOD(Scenario, "tensor/random") {
  auto draw = [&](const char *device) {
    tn_manual_seed(cx, 1);
    Values uniform = values(tn_rand(cx, TN_INTS(100000), nullptr, TN_FLOAT32, device));
    return std::pair(uniform, values(tn_randn(cx, TN_INTS(100000), nullptr, TN_FLOAT32, device)));
  };
  auto [uniform, normal] = draw(device_under_test());
  CHECK(*std::min_element(uniform.begin(), uniform.end()) >= 0);
  CHECK(*std::max_element(uniform.begin(), uniform.end()) < 1);
  CHECK(std::abs(moment(uniform, 1) - 0.5) < 0.01);
  CHECK(std::abs(moment(uniform, 2) - (1.0 / 3)) < 0.01);
  CHECK(std::abs(moment(normal, 1)) < 0.02);
  CHECK(std::abs(std::sqrt(moment(normal, 2)) - 1) < 0.02);
  CHECK(std::abs(moment(normal, 4) - 3) < 0.15);
  CHECK((draw(device_under_test()) == std::pair(uniform, normal)));

  for (int64_t threads : {1, 3}) {
    tn_set_num_threads(cx, threads);
    for (const char *device : {device_under_test(), other_device()}) {
      auto [other_uniform, other_normal] = draw(device);
      CHECK((other_uniform == uniform));
      CHECK(close(other_normal, normal));
    }
  }
}

TEST_CASE_METHOD(Scenario, "tensor/reductions") {
  tn_tensor *x = tensor({0, 1, 2, 3, 4, 5}, {2, 3});
  tn_tensor *columns = tn_sum(cx, x, TN_INTS(0), false, TN_DTYPE_DEFAULT);
  CHECK(shape(columns) == Shape{3});
  CHECK(values(columns) == Values{3, 5, 7});
  CHECK(shape(total(x)).empty());
  for (bool keepdim : {false, true}) {
    tn_tensor *rows = tn_mean(cx, x, TN_INTS(1), keepdim, TN_DTYPE_DEFAULT);
    CHECK(shape(rows) == (keepdim ? Shape{2, 1} : Shape{2}));
    CHECK(values(rows) == Values{1, 4});
  }
}

TEST_CASE_METHOD(Scenario, "tensor/max-along-axis") {
  tn_tensor *x = tensor({1, 9, 2, 7, 0, 3}, {2, 3}), *largest = nullptr, *positions = nullptr;
  tn_max_dim(cx, x, 1, false, &largest, &positions);
  CHECK(values(largest) == Values{9, 7});
  CHECK(values(positions) == Values{1, 0});
  CHECK(tn_dtype_of(cx, positions) == TN_INT64);
  CHECK(values(tn_argmax(cx, x, TN_SOME_INT(1), false)) == Values{1, 0});
}

TEST_CASE_METHOD(Scenario, "tensor/matmul") {
  tn_tensor *a = normal({6, 2, 3}), *b = normal({3, 4}), *first = tn_select(cx, a, 0, 0);
  CHECK(shape(tn_matmul(cx, a, b)) == Shape{6, 2, 4});
  CHECK(shape(tn_matmul(cx, first, tn_select(cx, b, 1, 0))) == Shape{2});
  CHECK(shape(tn_matmul(cx, tn_select(cx, b, 0, 0), tn_select(cx, b, 0, 1))).empty());
  CHECK(shape(tn_matmul(cx, a, normal({5, 1, 3, 4}))) == Shape{5, 6, 2, 4});
  CHECK(close(values(tn_matmul(cx, a, b)), values(tn_einsum(cx, "nik,kj->nij", TN_TENSORS(a, b)))));
  CHECK(values(tn_matmul(cx, tensor({1, 2, 3, 4}, {2, 2}), tensor({5, 6}))) == Values{17, 39});
  tn_matmul(cx, b, first);
  expect_error(TN_ERROR_SHAPE, {"3x4", "2x3"});
}

TEST_CASE_METHOD(Scenario, "tensor/bmm-and-dot") {
  CHECK(shape(tn_bmm(cx, ones({6, 5, 2}), ones({6, 2, 7}))) == Shape{6, 5, 7});
  CHECK(values(tn_dot(cx, tensor({1, 2}), tensor({3, 4}))) == Values{11});
  for (auto product : {tn_bmm, tn_dot}) {
    product(cx, ones({2, 3}), ones({3, 4}));
    expect_error(TN_ERROR_SHAPE, {"[2, 3]"});
  }
  tn_bmm(cx, ones({6, 5, 2}), ones({1, 2, 7}));
  expect_error(TN_ERROR_SHAPE, {"[6, 5, 2]", "[1, 2, 7]"});
}

TEST_CASE_METHOD(Scenario, "tensor/ieee") {
  Values logarithms = values(tn_log(cx, tensor({0, -1})));
  CHECK(logarithms[0] == -INFINITY);
  CHECK(std::isnan(logarithms[1]));
  tn_tensor *flat = ones({4, 3}), *spread = tn_std(cx, flat, TN_INTS(0), 1, false);
  tn_tensor *centred =
      tn_sub(cx, flat, tn_mean(cx, flat, TN_INTS(0), false, TN_DTYPE_DEFAULT), nullptr);
  CHECK(values(tn_isnan(cx, tn_div(cx, centred, spread, TN_ROUNDING_NONE))) == Values(12, 1));
  CHECK(values(tn_div(cx, centred, tn_add(cx, spread, real(1e-5), nullptr), TN_ROUNDING_NONE)) ==
        Values(12, 0));
}

TEST_CASE_METHOD(Scenario, "tensor/equal-and-allclose") {
  require_dtypes({TN_FLOAT64});
  tn_tensor *a = tn_mul(cx, tn_full(cx, TN_INTS(1), real(0.1), TN_FLOAT64, nullptr), whole(3));
  tn_tensor *b = tn_full(cx, TN_INTS(1), real(0.3), TN_FLOAT64, nullptr);
  CHECK(tn_equal(cx, b, b));
  CHECK_FALSE(tn_equal(cx, a, b));
  CHECK(tn_allclose(cx, a, b, 1e-5, 1e-8, false));
  CHECK_FALSE(tn_allclose(cx, a, tn_neg(cx, b), 1e-5, 1e-8, false));
}
