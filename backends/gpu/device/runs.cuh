/* A thread of a fused kernel works on runs: up to N elements, computed in the wide type. */
#pragma once

/* Visits the places of a run that has `left` elements before its row ends. N must be in scope. */
#define FOR_EACH_PLACE(i, left) \
  UNROLL                        \
  for (int i = 0; i < N; i++)   \
    if (i < (left))

/* Parameters are shared with C, where they have no element type. */
template <class T>
DEVICE T *as(void *memory) {
  return static_cast<T *>(memory);
}

template <class T>
DEVICE const T *as(const void *memory) {
  return static_cast<const T *>(memory);
}

template <class W>
DEVICE bool is_finite(W x) {
  return fabs(x) < infinity<W>();
}

template <int N, class T>
DEVICE pack<wide<T>, N> load_wide(const T *from, int64_t left, int64_t stride = 1) {
  pack<T, N> run = load_run<N>(from, stride, left);
  pack<wide<T>, N> values;
  UNROLL
  for (int i = 0; i < N; i++) values.at[i] = widen(run.at[i]);
  return values;
}

template <int N, class T>
DEVICE void store_narrow(T *to, int64_t left, pack<wide<T>, N> values, int64_t stride = 1) {
  pack<T, N> run;
  UNROLL
  for (int i = 0; i < N; i++) run.at[i] = convert<T>(values.at[i]);
  store_run<N>(to, stride, left, run);
}

template <int N, class W>
DEVICE pack<W, N> repeated(W value) {
  pack<W, N> values;
  UNROLL
  for (int i = 0; i < N; i++) values.at[i] = value;
  return values;
}

/* A run of a weight or a bias, from item `first` on, or `absent` throughout if there is none. */
template <int N, class W>
DEVICE pack<W, N> load_optional(const void *from, int64_t first, int64_t left, W absent,
                                int64_t stride = 1) {
  return from ? load_run<N>(as<W>(from) + first, stride, left) : repeated<N>(absent);
}

/* Two sums that are gathered together. */
template <class W>
struct sum_pair {
  W first, second;
};

template <class W>
DEVICE sum_pair<W> operator+(sum_pair<W> a, sum_pair<W> b) {
  return {a.first + b.first, a.second + b.second};
}
