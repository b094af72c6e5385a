#include "batch_norm.h"
#include "channels.cuh"

/* `squares` sums the squared deviations from the mean. Samples merge by the formula of Chan, Golub
 * and LeVeque, in which nothing cancels. */
template <class W>
struct moments {
  W count, mean, squares;
};

template <class W>
DEVICE moments<W> operator+(moments<W> a, moments<W> b) {
  W count = a.count + b.count, gap = b.mean - a.mean, pull = b.count / greater(count, W(1));
  W mean = is_finite(gap) ? a.mean + gap * pull : a.mean + b.mean; /* an infinite one stays so */
  return {count, mean, a.squares + b.squares + a.count * pull * gap * gap};
}

/* A run's values of something that each channel has. */
template <int N, class W>
DEVICE pack<W, N> of_channels(const void *values, channel_run run, W absent = 0) {
  return load_optional<N>(values, run.channel, run.left, absent, run.channel_step);
}

/* Each channel is measured from its first element, so that a large mean costs no precision. */
template <class T, bool INTERLEAVED>
KERNEL void batch_norm_statistics(const batch_norm_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  const T *x = as<T>(p.input);
  auto origin = [](W first) { return is_finite(first) ? first : 0; };
  auto terms = [&](channel_run run) {
    auto values = load_wide<N>(x + run.offset, run.left);
    auto firsts = load_wide<N>(x + run.channel * p.channels.inner, run.left, run.channel_step);
    pack<moments<W>, N> found;
    UNROLL
    for (int i = 0; i < N; i++) found.at[i] = {1, values.at[i] - origin(firsts.at[i]), 0};
    return found;
  };
  sum_channels<moments<W>, N, INTERLEAVED>(p.channels, terms, [&](int64_t channel, moments<W> all) {
    W count = W(p.channels.outer * p.channels.inner), momentum = W(p.momentum);
    W mean = origin(widen(x[channel * p.channels.inner])) + all.mean;
    as<W>(p.mean)[channel] = mean;
    as<W>(p.rstd)[channel] = 1 / sqrt(all.squares / count + W(p.eps));
    auto follow = [&](void *running, W value) {
      if (!running) return;
      as<W>(running)[channel] = (1 - momentum) * as<W>(running)[channel] + momentum * value;
    };
    follow(p.running_mean, mean);
    follow(p.running_var, all.squares / (count - 1));
  });
}

template <class W>
KERNEL void batch_norm_running_statistics(const batch_norm_params &p) {
  FOR_EACH_ITEM (channel, p.channels.count.value) {
    as<W>(p.mean)[channel] = as<W>(p.running_mean)[channel];
    as<W>(p.rstd)[channel] = 1 / sqrt(as<W>(p.running_var)[channel] + W(p.eps));
  }
}

template <class T>
KERNEL void batch_norm(const batch_norm_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  FOR_EACH_ITEM (item, p.channels.run_count) {
    channel_run run = locate_run<N>(p.channels, item);
    auto x = load_wide<N>(as<T>(p.input) + run.offset, run.left);
    auto mean = of_channels<N, W>(p.mean, run), rstd = of_channels<N, W>(p.rstd, run);
    auto weight = of_channels<N, W>(p.weight, run, 1), bias = of_channels<N, W>(p.bias, run);
    UNROLL
    for (int i = 0; i < N; i++) {
      x.at[i] = (x.at[i] - mean.at[i]) * rstd.at[i] * weight.at[i] + bias.at[i];
    }
    store_narrow<N>(as<T>(p.result) + run.offset, run.left, x);
  }
}

template <class T, bool INTERLEAVED>
KERNEL void batch_norm_parameter_gradients(const batch_norm_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  auto terms = [&](channel_run run) {
    auto grad = load_wide<N>(as<T>(p.grad_output) + run.offset, run.left);
    auto x = load_wide<N>(as<T>(p.input) + run.offset, run.left);
    auto mean = of_channels<N, W>(p.mean, run);
    pack<sum_pair<W>, N> found;
    UNROLL
    for (int i = 0; i < N; i++) found.at[i] = {grad.at[i], grad.at[i] * (x.at[i] - mean.at[i])};
    return found;
  };
  auto finish = [&](int64_t channel, sum_pair<W> sums) {
    as<W>(p.grad_bias)[channel] = sums.first;
    as<W>(p.grad_weight)[channel] = sums.second * as<W>(p.rstd)[channel];
  };
  sum_channels<sum_pair<W>, N, INTERLEAVED>(p.channels, terms, finish);
}

/* In training, what flows through the statistics is made of the parameters' gradients. */
template <class T>
KERNEL void batch_norm_input_gradient(const batch_norm_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  W share = 1 / W(p.channels.outer * p.channels.inner);
  FOR_EACH_ITEM (item, p.channels.run_count) {
    channel_run run = locate_run<N>(p.channels, item);
    auto grad = load_wide<N>(as<T>(p.grad_output) + run.offset, run.left);
    auto rstd = of_channels<N, W>(p.rstd, run), weight = of_channels<N, W>(p.weight, run, 1);
    if (p.training) {
      auto x = load_wide<N>(as<T>(p.input) + run.offset, run.left);
      auto mean = of_channels<N, W>(p.mean, run);
      auto level = of_channels<N, W>(p.grad_bias, run),
           slope = of_channels<N, W>(p.grad_weight, run);
      UNROLL
      for (int i = 0; i < N; i++) {
        grad.at[i] -= (level.at[i] + (x.at[i] - mean.at[i]) * rstd.at[i] * slope.at[i]) * share;
      }
    }
    UNROLL
    for (int i = 0; i < N; i++) grad.at[i] *= rstd.at[i] * weight.at[i];
    store_narrow<N>(as<T>(p.result) + run.offset, run.left, grad);
  }
}
