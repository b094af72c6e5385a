/* Pooling. Going backward, each input pixel gathers from the windows that hold it, so there are no
 * atomics and the order of the sums is fixed. */
#include "pooling.h"
#include "runs.cuh"

/* The run that a thread writes. */
struct pool_run {
  int64_t image, channel, left, offset;
  int at[POOL_AXES];
};

template <int N, bool OF_INPUT>
DEVICE pool_run locate_run(const pool_params &p, int64_t item) {
  auto [pixel, run_in_pixel] = divide(item, p.runs_in_pixel);
  int64_t channel = run_in_pixel * N;
  pool_run run = {pixel, channel, p.channels - channel, pixel * p.channels + channel, {}};
  UNROLL
  for (int a = POOL_AXES - 1; a >= 0; a--) {
    division split = divide(run.image, OF_INPUT ? p.axes[a].input : p.axes[a].output);
    run.at[a] = int(split.remainder);
    run.image = split.quotient;
  }
  return run;
}

struct span {
  int first, end;
};

/* The part of a window that lies inside the input. */
DEVICE span window_span(const pool_axis &axis, int window) {
  int first = window * int(axis.stride.value) - axis.padding;
  int end = lesser(first + (axis.window - 1) * axis.dilation + 1, int(axis.input.value));
  if (first < 0) first += (axis.dilation - 1 - first) / axis.dilation * axis.dilation;
  return {first, end};
}

/* The windows that reach over a place of the input. */
DEVICE span covering_windows(const pool_axis &axis, int place) {
  int padded = place + axis.padding, beyond = padded - (axis.window - 1) * axis.dilation;
  return {beyond <= 0 ? 0 : int(divide(beyond - 1, axis.stride).quotient) + 1,
          lesser(int(divide(padded, axis.stride).quotient) + 1, int(axis.output.value))};
}

DEVICE int input_pixel(const pool_params &p, int z, int y, int x) {
  return (z * int(p.axes[1].input.value) + y) * int(p.axes[2].input.value) + x;
}

/* visit(pixel, offset) for each input pixel of an output run's window, in order. */
template <class Visit>
DEVICE void for_each_in_window(const pool_params &p, const pool_run &run, Visit visit) {
  span zs = window_span(p.axes[0], run.at[0]), ys = window_span(p.axes[1], run.at[1]),
       xs = window_span(p.axes[2], run.at[2]);
  NO_UNROLL
  for (int z = zs.first; z < zs.end; z += p.axes[0].dilation) {
    NO_UNROLL
    for (int y = ys.first; y < ys.end; y += p.axes[1].dilation) {
      NO_UNROLL
      for (int x = xs.first; x < xs.end; x += p.axes[2].dilation) {
        int pixel = input_pixel(p, z, y, x);
        visit(pixel, (run.image * p.input_pixels + pixel) * p.channels + run.channel);
      }
    }
  }
}

/* visit(window, offset) for each output pixel whose window reaches over an input run. */
template <class Visit>
DEVICE void for_each_covering(const pool_params &p, const pool_run &run, Visit visit) {
  span zs = covering_windows(p.axes[0], run.at[0]), ys = covering_windows(p.axes[1], run.at[1]),
       xs = covering_windows(p.axes[2], run.at[2]);
  NO_UNROLL
  for (int z = zs.first; z < zs.end; z++) {
    NO_UNROLL
    for (int y = ys.first; y < ys.end; y++) {
      NO_UNROLL
      for (int x = xs.first; x < xs.end; x++) {
        int64_t pixel = (z * p.axes[1].output.value + y) * p.axes[2].output.value + x;
        const int window[] = {z, y, x};
        visit(window, (run.image * p.output_pixels + pixel) * p.channels + run.channel);
      }
    }
  }
}

template <class T, int N>
KERNEL void max_pool(const pool_params &p) {
  FOR_EACH_ITEM (item, p.run_count) {
    pool_run run = locate_run<N, false>(p, item);
    auto largest = repeated<N>(-infinity<wide<T>>());
    auto winners = repeated<N>(int32_t(-1));
    for_each_in_window(p, run, [&](int pixel, int64_t offset) {
      auto x = load_wide<N>(as<T>(p.source) + offset, run.left);
      UNROLL
      for (int i = 0; i < N; i++) {
        if (winners.at[i] < 0 || x.at[i] > largest.at[i] || x.at[i] != x.at[i]) {
          largest.at[i] = x.at[i];
          winners.at[i] = pixel;
        }
      }
    });
    store_narrow<N>(as<T>(p.result) + run.offset, run.left, largest);
    store_run<N>(p.indices + run.offset, 1, run.left, winners);
  }
}

template <class T, int N>
KERNEL void max_pool_backward(const pool_params &p) {
  FOR_EACH_ITEM (item, p.run_count) {
    pool_run run = locate_run<N, true>(p, item);
    int pixel = input_pixel(p, run.at[0], run.at[1], run.at[2]);
    pack<wide<T>, N> sums = {};
    for_each_covering(p, run, [&](const int *, int64_t offset) {
      auto winners = load_run<N>(p.indices + offset, 1, run.left);
      auto grad = load_wide<N>(as<T>(p.source) + offset, run.left);
      UNROLL
      for (int i = 0; i < N; i++) sums.at[i] += winners.at[i] == pixel ? grad.at[i] : 0;
    });
    store_narrow<N>(as<T>(p.result) + run.offset, run.left, sums);
  }
}

/* What a window's sum is divided by. */
DEVICE int64_t divisor_at(const pool_params &p, const int *window) {
  if (p.divisor) return p.divisor;
  int64_t places = 1;
  UNROLL
  for (int a = 0; a < POOL_AXES; a++) {
    const pool_axis &axis = p.axes[a];
    int first = window[a] * int(axis.stride.value) - axis.padding;
    int margin = p.count_include_pad ? axis.padding : 0;
    places *= lesser(first + axis.window, int(axis.input.value) + margin) - greater(first, -margin);
  }
  return greater<int64_t>(places, 1);
}

/* The sums carry their rounding errors along, because a window may be a whole image. */
template <class T, int N>
KERNEL void avg_pool(const pool_params &p) {
  using W = wide<T>;
  FOR_EACH_ITEM (item, p.run_count) {
    pool_run run = locate_run<N, false>(p, item);
    pack<W, N> sums = {}, errors = {};
    for_each_in_window(p, run, [&](int, int64_t offset) {
      auto x = load_wide<N>(as<T>(p.source) + offset, run.left);
      UNROLL
      for (int i = 0; i < N; i++) {
        W sum = sums.at[i] + x.at[i];
        errors.at[i] += x.at[i] - (sum - sums.at[i]);
        sums.at[i] = sum;
      }
    });
    W divisor = W(divisor_at(p, run.at));
    UNROLL
    for (int i = 0; i < N; i++) {
      sums.at[i] = (sums.at[i] + (is_finite(sums.at[i]) ? errors.at[i] : 0)) / divisor;
    }
    store_narrow<N>(as<T>(p.result) + run.offset, run.left, sums);
  }
}

template <class T, int N>
KERNEL void avg_pool_backward(const pool_params &p) {
  using W = wide<T>;
  FOR_EACH_ITEM (item, p.run_count) {
    pool_run run = locate_run<N, true>(p, item);
    pack<W, N> sums = {};
    for_each_covering(p, run, [&](const int *window, int64_t offset) {
      auto grad = load_wide<N>(as<T>(p.source) + offset, run.left);
      W divisor = W(divisor_at(p, window));
      UNROLL
      for (int i = 0; i < N; i++) sums.at[i] += grad.at[i] / divisor;
    });
    store_narrow<N>(as<T>(p.result) + run.offset, run.left, sums);
  }
}
