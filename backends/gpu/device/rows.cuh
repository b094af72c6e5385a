/* Kernels that pass over each row a few times. All passes but the first find it in the cache. */
#pragma once

#include "collective.cuh"
#include "rows.h"
#include "runs.cuh"

/* A thread's part in a row. Past the last row, a team still joins in the collectives: it is given
 * row 0, with a length of 0. */
struct row_share {
  int64_t index, length;
  int member, team;

  DEVICE bool leads() const {
    return length > 0 && member == 0;
  }

  template <class T>
  DEVICE T sum(T value) const {
    return group_sum(value, team);
  }
};

template <class Visit>
DEVICE void for_each_row(const gpu_rows &rows, Visit visit) {
  for (int64_t first = int64_t(block_index()) * rows.rows_in_block; first < rows.count;
       first += int64_t(block_count()) * rows.rows_in_block) {
    int64_t row = first + thread_index() / rows.team;
    bool exists = row < rows.count;
    visit(row_share{exists ? row : 0, exists ? rows.length : 0, thread_index() & (rows.team - 1),
                    rows.team});
  }
}

/* Visits the thread's runs of a row: each starts at `column`, `left` before the end. */
#define FOR_EACH_RUN(column, left, row)                                           \
  for (int64_t column = (row).member * N, left = (row).length - column; left > 0; \
       column += (row).team * N, left -= (row).team * N)

/* A row's largest element, and the sum of exp(x - largest). A NaN shows in the sum. */
template <class W>
struct exponentials {
  W largest, sum;
};

template <class T>
DEVICE exponentials<wide<T>> sum_exponentials(const row_share &row, const T *x, int64_t stride) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  W largest = -infinity<W>(), sum = 0;
  FOR_EACH_RUN (column, left, row) {
    auto run = load_wide<N>(x + column * stride, left, stride);
    UNROLL
    for (W value : run.at) largest = greater(largest, value);
  }
  largest = group_reduce(largest, row.team, [](W a, W b) { return greater(a, b); });
  FOR_EACH_RUN (column, left, row) {
    auto run = load_wide<N>(x + column * stride, left, stride);
    FOR_EACH_PLACE (i, left) sum += exp(run.at[i] - largest);
  }
  return {largest, row.sum(sum)};
}
