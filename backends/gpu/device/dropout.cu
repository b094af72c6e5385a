#include "dropout.h"
#include "philox.cuh"
#include "runs.cuh"

/* A run is the four elements that one block of the draw decides. */
template <class T>
KERNEL void dropout(const dropout_params &p) {
  using W = wide<T>;
  constexpr int N = 4;
  FOR_EACH_ITEM (block, (p.length + N - 1) / N) {
    int64_t at = block * N, left = p.length - at;
    auto values = load_wide<N>(as<T>(p.input) + at, left);
    auto words = philox(draw_of(p.state), block);
    pack<bool, N> kept;
    UNROLL
    for (int i = 0; i < N; i++) {
      kept.at[i] = uniform_from(words.at[i]) >= p.p;
      values.at[i] *= kept.at[i] ? W(p.boost) : W(0);
    }
    store_narrow<N>(as<T>(p.output) + at, left, values);
    store_run<N>(as<bool>(p.mask) + at, 1, left, kept);
  }
}
