/* The distributions of abi/random.md. */
#include "philox.cuh"
#include "random.h"

template <class T>
constexpr int per_block = sizeof(T) == 8 ? 2 : 4;

DEVICE uint64_t double_word(pack<uint32_t, 4> words, int i) {
  return words.at[2 * i] | uint64_t(words.at[2 * i + 1]) << 32;
}

/* It takes as many bits as T holds, so that storing it cannot round up to 1. */
template <class T>
DEVICE wide<T> uniform_at(pack<uint32_t, 4> words, int i) {
  if constexpr (is_same<T, double>) {
    return double(double_word(words, i) >> 11) * 0x1p-53;
  } else {
    return uniform_from<is_same<T, float> ? 24 : is_same<T, float16> ? 11 : 8>(words.at[i]);
  }
}

namespace distribution {

struct uniform {
  template <class T>
  static DEVICE T element(const random_params &, pack<uint32_t, 4> words, int i) {
    return convert<T>(uniform_at<T>(words, i));
  }
};

struct normal {
  template <class T>
  static DEVICE T element(const random_params &, pack<uint32_t, 4> words, int i) {
    using Real = wide<T>;
    Real radius = sqrt(-2 * log(1 - uniform_at<Real>(words, i - i % 2)));
    Real half_turns = 2 * uniform_at<Real>(words, i - i % 2 + 1);
    return convert<T>(radius * (i % 2 ? sin_pi(half_turns) : cos_pi(half_turns)));
  }
};

struct integer {
  template <class T>
  static DEVICE T element(const random_params &p, pack<uint32_t, 4> words, int i) {
    return T(p.low + multiply_high(double_word(words, i), p.range));
  }
};

} // namespace distribution

template <class Distribution, class T>
KERNEL void fill_random(const random_params &p) {
  constexpr int N = per_block<T>;
  draw from = draw_of(p.state);
  FOR_EACH_ITEM (block, (p.count + N - 1) / N) {
    pack<uint32_t, 4> words = philox(from, block);
    pack<T, N> values;
    UNROLL
    for (int i = 0; i < N; i++) values.at[i] = Distribution::template element<T>(p, words, i);
    store_run<N>(static_cast<T *>(p.output) + block * N, 1, p.count - block * N, values);
  }
}
