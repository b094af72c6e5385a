#include "channels.cuh"
#include "layer_norm.h"
#include "rows.cuh"

template <class W>
DEVICE W mean_of(const layer_norm_params &p, int64_t row) {
  return p.mean ? as<W>(p.mean)[row] : 0;
}

/* The first pass finds the mean roughly. The second sums the deviations from that, which both
 * corrects it and keeps a large mean from swamping the variance. */
template <class T>
KERNEL void layer_norm(const layer_norm_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  W width = W(p.rows.length);
  for_each_row(p.rows, [&](row_share row) {
    int64_t start = row.index * p.rows.length;
    const T *x = as<T>(p.input) + start;
    W rough = 0;
    if (p.mean) {
      FOR_EACH_RUN (column, left, row) {
        auto run = load_wide<N>(x + column, left);
        FOR_EACH_PLACE (i, left) rough += run.at[i];
      }
      rough = row.sum(rough) / width;
    }

    sum_pair<W> sums = {};
    FOR_EACH_RUN (column, left, row) {
      auto run = load_wide<N>(x + column, left);
      FOR_EACH_PLACE (i, left) {
        W deviation = run.at[i] - rough;
        sums = sums + sum_pair<W>{deviation, deviation * deviation};
      }
    }
    sums = row.sum(sums);
    W correction = p.mean ? sums.first / width : 0;
    W variance = greater(sums.second / width - correction * correction, W(0));
    W rstd = 1 / sqrt(variance + W(p.eps));
    if (row.leads()) {
      if (p.mean) as<W>(p.mean)[row.index] = rough + correction;
      as<W>(p.rstd)[row.index] = rstd;
    }

    FOR_EACH_RUN (column, left, row) {
      auto run = load_wide<N>(x + column, left);
      auto weight = load_optional<N>(p.weight, column, left, W(1));
      auto bias = load_optional<N>(p.bias, column, left, W(0));
      UNROLL
      for (int i = 0; i < N; i++) {
        run.at[i] = (run.at[i] - rough - correction) * rstd * weight.at[i] + bias.at[i];
      }
      store_narrow<N>(as<T>(p.result) + start + column, left, run);
    }
  });
}

/* With g the weighted gradient and n the normalised input: rstd * (g - mean(g) - n * mean(g * n)).
 * RMS norm has no mean(g). */
template <class T>
KERNEL void layer_norm_input_gradient(const layer_norm_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  for_each_row(p.rows, [&](row_share row) {
    int64_t start = row.index * p.rows.length;
    W mean = mean_of<W>(p, row.index), rstd = as<W>(p.rstd)[row.index];
    pack<W, N> g, n;
    auto load = [&](int64_t column, int64_t left) {
      g = load_wide<N>(as<T>(p.grad_output) + start + column, left);
      n = load_wide<N>(as<T>(p.input) + start + column, left);
      auto weight = load_optional<N>(p.weight, column, left, W(1));
      UNROLL
      for (int i = 0; i < N; i++) {
        g.at[i] *= weight.at[i];
        n.at[i] = (n.at[i] - mean) * rstd;
      }
    };
    sum_pair<W> sums = {};
    FOR_EACH_RUN (column, left, row) {
      load(column, left);
      FOR_EACH_PLACE (i, left) sums = sums + sum_pair<W>{g.at[i], g.at[i] * n.at[i]};
    }
    sums = row.sum(sums);
    W level = p.mean ? sums.first / W(p.rows.length) : 0, slope = sums.second / W(p.rows.length);
    FOR_EACH_RUN (column, left, row) {
      load(column, left);
      UNROLL
      for (int i = 0; i < N; i++) g.at[i] = rstd * (g.at[i] - level - n.at[i] * slope);
      store_narrow<N>(as<T>(p.result) + start + column, left, g);
    }
  });
}

template <class T>
KERNEL void layer_norm_parameter_gradients(const layer_norm_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  auto terms = [&](channel_run run) {
    auto grad = load_wide<N>(as<T>(p.grad_output) + run.offset, run.left);
    auto x = load_wide<N>(as<T>(p.input) + run.offset, run.left);
    W mean = mean_of<W>(p, run.row), rstd = as<W>(p.rstd)[run.row];
    pack<sum_pair<W>, N> found;
    UNROLL
    for (int i = 0; i < N; i++) found.at[i] = {grad.at[i], grad.at[i] * (x.at[i] - mean) * rstd};
    return found;
  };
  sum_channels<sum_pair<W>, N, true>(p.columns, terms, [&](int64_t column, sum_pair<W> sums) {
    if (p.grad_bias) as<W>(p.grad_bias)[column] = sums.first;
    if (p.grad_weight) as<W>(p.grad_weight)[column] = sums.second;
  });
}
