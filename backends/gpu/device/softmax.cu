#include "rows.cuh"
#include "softmax.h"

DEVICE int64_t start_of(const softmax_params &p, const row_share &row) {
  auto [outer, inner] = divide(row.index, p.inner);
  return outer * p.rows.length * p.inner.value + inner;
}

template <class T>
KERNEL void softmax(const softmax_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  for_each_row(p.rows, [&](row_share row) {
    int64_t start = start_of(p, row), stride = p.inner.value;
    const T *x = as<T>(p.values) + start;
    auto [largest, sum] = sum_exponentials(row, x, stride);
    W log_sum = log(sum), share = 1 / sum;
    FOR_EACH_RUN (column, left, row) {
      auto run = load_wide<N>(x + column * stride, left, stride);
      UNROLL
      for (W &value : run.at) {
        value = p.logarithmic ? value - largest - log_sum : exp(value - largest) * share;
      }
      store_narrow<N>(as<T>(p.result) + start + column * stride, left, run, stride);
    }
  });
}

template <class T>
KERNEL void softmax_backward(const softmax_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  for_each_row(p.rows, [&](row_share row) {
    int64_t start = start_of(p, row), stride = p.inner.value;
    const T *output = as<T>(p.values) + start, *grad_output = as<T>(p.grad_output) + start;
    W sum = 0;
    FOR_EACH_RUN (column, left, row) {
      auto grad = load_wide<N>(grad_output + column * stride, left, stride);
      auto y = load_wide<N>(output + column * stride, left, stride);
      FOR_EACH_PLACE (i, left) sum += p.logarithmic ? grad.at[i] : grad.at[i] * y.at[i];
    }
    sum = row.sum(sum);
    FOR_EACH_RUN (column, left, row) {
      auto grad = load_wide<N>(grad_output + column * stride, left, stride);
      auto y = load_wide<N>(output + column * stride, left, stride);
      UNROLL
      for (int i = 0; i < N; i++) {
        grad.at[i] = p.logarithmic ? grad.at[i] - exp(y.at[i]) * sum : y.at[i] * (grad.at[i] - sum);
      }
      store_narrow<N>(as<T>(p.result) + start + column * stride, left, grad, stride);
    }
  });
}
