/* A reduction's order depends only on its shape and the card, so it is always deterministic. */
#include "collective.cuh"
#include "folds.cuh"
#include "reduction.h"

/* N reductions side by side. */
template <class Fold, int N>
struct states {
  typename Fold::State at[N];

  static DEVICE states none() {
    states all;
    UNROLL
    for (auto &state : all.at) state = Fold::none();
    return all;
  }

  DEVICE void take(const states &others) {
    UNROLL
    for (int i = 0; i < N; i++) at[i] = Fold::combine(at[i], others.at[i]);
  }
};

/* Where a thread finds up to N elements. The first has `position` among those that are reduced. */
struct run {
  int64_t offset, count, position;
};

/* Folds the terms first, first + step, ... in batches, so that rounding errors grow slowly. */
template <class Fold, int N, bool ALONG_ROW, class T, class Find>
DEVICE states<Fold, N> fold_terms(const reduce_params &p, const T *input, int64_t first,
                                  int64_t step, Find find) {
  constexpr int IN_FLIGHT = 2, BATCH = 32;
  auto total = states<Fold, N>::none();
  for (int64_t term = first; term < p.terms;) {
    auto batch = states<Fold, N>::none();
    NO_UNROLL
    for (int b = 0; b < BATCH && term < p.terms; b++) {
      run runs[IN_FLIGHT];
      pack<T, N> values[IN_FLIGHT];
      UNROLL
      for (int j = 0; j < IN_FLIGHT; j++, term += step) {
        runs[j] = term < p.terms ? find(term) : run{};
        values[j] = load_run<N>(input + runs[j].offset, p.input_step, runs[j].count);
      }
      UNROLL
      for (int j = 0; j < IN_FLIGHT; j++) {
        int count = int(lesser<int64_t>(runs[j].count, N));
        UNROLL
        for (int i = 0; i < N; i++) {
          auto state = Fold::of(widen(values[j].at[i]), runs[j].position + (ALONG_ROW ? i : 0));
          if (i < count) batch.at[i] = Fold::combine(batch.at[i], state);
        }
      }
    }
    total.take(batch);
  }
  return total;
}

/* `width` threads make one result. If it is split, they are the whole block. */
template <template <class> class Kind, int N, class Out, class T>
KERNEL void reduce_rows(const reduce_params &p) {
  using Fold = Kind<T>;
  using State = typename Fold::State;
  auto combine = [](State a, State b) { return Fold::combine(a, b); };
  int member = thread_index() & (p.width - 1);

  FOR_EACH_BLOCK (tile, p.tiles) {
    int64_t result = tile * (THREADS / p.width) + thread_index() / p.width;
    bool exists = result < p.results;
    auto at = locate<2>(p.kept, exists ? result : 0);
    auto own = fold_terms<Fold, N, true>(
        p, static_cast<const T *>(p.input) + at.of[0],
        exists ? block_index_y() * p.width + member : p.terms, p.splits * p.width,
        [&](int64_t term) {
          division place = p.reduced.ndim ? divide(term, p.runs_in_row) : division{0, term};
          int64_t column = place.remainder * N;
          return run{locate<1>(p.reduced, place.quotient).of[0] + column * p.input_step,
                     p.row_length - column, column};
        });
    State state = own.at[0];
    UNROLL
    for (int i = 1; i < N; i++) state = combine(state, own.at[i]);
    state = group_reduce(state, p.width, combine);

    if (p.splits > 1) {
      State *partials = static_cast<State *>(p.partials) + tile * p.splits;
      if (member == 0) partials[block_index_y()] = state;
      if (!is_last_block(&p.tickets[tile], p.splits)) return;
      state = Fold::none();
      NO_UNROLL
      for (int i = member; i < p.splits; i += THREADS) state = combine(state, partials[i]);
      state = group_reduce(state, THREADS, combine);
    }
    if (exists && member == 0) {
      static_cast<Out *>(p.output)[at.of[1]] = convert<Out>(Fold::finish(state, p.count));
    }
  }
}

/* Gives the first `width` threads what all the threads below each of them hold. */
template <class States>
DEVICE void combine_down_columns(States &own, int width) {
  SHARED States all[THREADS];
  NO_UNROLL
  for (int half = THREADS / 2; half >= width; half /= 2) {
    if (thread_index() >= half && thread_index() < 2 * half) all[thread_index()] = own;
    sync_block();
    if (thread_index() < half) own.take(all[thread_index() + half]);
  }
  sync_block();
}

/* A block is `width` results wide, and the threads below each other share a result's terms. */
template <template <class> class Kind, int N, class Out, class T>
KERNEL void reduce_columns(const reduce_params &p) {
  using Fold = Kind<T>;
  using States = states<Fold, N>;
  int x = thread_index() & (p.width - 1), y = thread_index() / p.width, height = THREADS / p.width;

  FOR_EACH_BLOCK (tile, p.tiles) {
    int64_t result = tile * p.width + x;
    bool exists = result < p.results;
    division place = divide(exists ? result : 0, p.runs_in_row);
    int64_t column = place.remainder * N, count = p.row_length - column;
    auto at = locate<2>(p.kept, place.quotient);
    States own = fold_terms<Fold, N, false>(
        p, static_cast<const T *>(p.input) + at.of[0] + column * p.input_step,
        exists ? block_index_y() * height + y : p.terms, p.splits * height,
        [&](int64_t term) { return run{locate<1>(p.reduced, term).of[0], count, term}; });
    combine_down_columns(own, p.width);

    if (p.splits > 1) {
      States *partials = static_cast<States *>(p.partials) + tile * p.splits * p.width + x;
      if (y == 0) partials[block_index_y() * p.width] = own;
      if (!is_last_block(&p.tickets[tile], p.splits)) return;
      own = States::none();
      NO_UNROLL
      for (int i = y; i < p.splits; i += height) own.take(partials[i * p.width]);
      combine_down_columns(own, p.width);
    }
    if (exists && y == 0) {
      pack<Out, N> results;
      UNROLL
      for (int i = 0; i < N; i++) results.at[i] = convert<Out>(Fold::finish(own.at[i], p.count));
      store_run<N>(static_cast<Out *>(p.output) + at.of[1] + column * p.output_step, p.output_step,
                   count, results);
    }
  }
}
