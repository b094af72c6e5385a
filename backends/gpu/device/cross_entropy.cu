/* Cross-entropy from logits. The probabilities are never stored: the backward pass rebuilds them
 * from two statistics for each row. */
#include "cross_entropy.h"
#include "rows.cuh"

DEVICE bool counts(const cross_entropy_params &p, int64_t target) {
  return target != p.ignore_index && check_index(p.faults, target, p.rows.length);
}

template <class W>
DEVICE W class_weight(const cross_entropy_params &p, int64_t target) {
  return p.weight ? as<W>(p.weight)[target] : W(1);
}

/* Adds up the threads' losses and weights, in a fixed order, and writes the results. */
template <class W>
DEVICE void write_totals(const cross_entropy_params &p, sum_pair<double> totals) {
  totals = group_sum(totals, THREADS);
  if (block_count() > 1) {
    auto *partial_sums = as<sum_pair<double>>(p.partial_sums);
    if (thread_index() == 0) partial_sums[block_index()] = totals;
    if (!is_last_block(p.ticket, block_count())) return;
    totals = {};
    for (int i = thread_index(); i < block_count(); i += THREADS) totals = totals + partial_sums[i];
    totals = group_sum(totals, THREADS);
  }
  if (thread_index() != 0) return;
  auto [loss, weight] = totals;
  *as<W>(p.total_weight) = W(weight);
  if (p.reduces) *as<W>(p.loss) = W(p.averages ? loss / weight : loss);
}

template <class T>
KERNEL void cross_entropy(const cross_entropy_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  W smoothing = W(p.smoothing);
  sum_pair<double> totals = {};
  for_each_row(p.rows, [&](row_share row) {
    const T *x = as<T>(p.input) + row.index * p.rows.length;
    auto [largest, sum] = sum_exponentials(row, x, 1);
    W log_sum = log(sum), of_all_classes = 0;
    if (smoothing != 0) {
      FOR_EACH_RUN (column, left, row) {
        auto run = load_wide<N>(x + column, left);
        auto weights = load_optional<N>(p.weight, column, left, W(1));
        FOR_EACH_PLACE (i, left)
          of_all_classes += weights.at[i] * (log_sum - (run.at[i] - largest));
      }
      of_all_classes = row.sum(of_all_classes);
    }
    if (!row.leads()) return;

    int64_t target = p.target[row.index];
    W loss = 0, weight = 0;
    if (counts(p, target)) {
      weight = class_weight<W>(p, target);
      loss = (1 - smoothing) * weight * (log_sum - (widen(x[target]) - largest)) +
             smoothing * of_all_classes / W(p.rows.length);
    }
    as<W>(p.statistics)[2 * row.index] = largest;
    as<W>(p.statistics)[2 * row.index + 1] = log_sum;
    if (!p.reduces) as<W>(p.loss)[row.index] = loss;
    totals = totals + sum_pair<double>{loss, weight};
  });
  write_totals<W>(p, totals);
}

/* The loss is -sum(share * log_softmax), where the target and the smoothing each give the classes a
 * share. Its gradient is softmax * sum(share) - share. */
template <class T>
KERNEL void cross_entropy_backward(const cross_entropy_params &p) {
  using W = wide<T>;
  constexpr int N = pack_size<T>;
  W smoothing = W(p.smoothing);
  for_each_row(p.rows, [&](row_share row) {
    W all_weights = 0;
    if (smoothing != 0) {
      FOR_EACH_RUN (column, left, row) {
        auto weights = load_optional<N>(p.weight, column, left, W(1));
        FOR_EACH_PLACE (i, left) all_weights += weights.at[i];
      }
      all_weights = row.sum(all_weights);
    }
    int64_t target = p.target[row.index], start = row.index * p.rows.length;
    bool is_counted = counts(p, target);
    W largest = as<W>(p.statistics)[2 * row.index],
      log_sum = as<W>(p.statistics)[2 * row.index + 1];
    W grad = as<W>(p.loss)[p.reduces ? 0 : row.index];
    if (p.averages) grad /= *as<W>(p.total_weight);
    W target_share = is_counted ? grad * (1 - smoothing) * class_weight<W>(p, target) : 0;
    W even_share = smoothing != 0 ? grad * smoothing / W(p.rows.length) : 0;
    W all_shares = target_share + even_share * all_weights;

    FOR_EACH_RUN (column, left, row) {
      auto run = load_wide<N>(as<T>(p.input) + start + column, left);
      auto weights = load_optional<N>(smoothing != 0 ? p.weight : nullptr, column, left, W(1));
      UNROLL
      for (int i = 0; i < N; i++) {
        W share = (column + i == target ? target_share : 0) + even_share * weights.at[i];
        run.at[i] = is_counted ? exp(run.at[i] - largest - log_sum) * all_shares - share : 0;
      }
      store_narrow<N>(as<T>(p.grad_input) + start + column, left, run);
    }
  });
}
