#include "elementwise.h"
#include "operations.cuh"

/* A run of N elements of an input, as the type `As`. */
template <class As, class T, int N>
DEVICE pack<As, N> read_input(const map_params &p, int operand, int64_t offset, int64_t count) {
  pack<As, N> values;
  if (p.data[operand]) {
    auto run =
        load_run<N>(static_cast<const T *>(p.data[operand]) + offset, p.steps[operand], count);
    UNROLL
    for (int i = 0; i < N; i++) values.at[i] = convert<As>(run.at[i]);
  } else {
    wide<T> immediate;
    memcpy(&immediate, &p.immediates[operand], sizeof immediate);
    UNROLL
    for (int i = 0; i < N; i++) values.at[i] = convert<As>(immediate);
  }
  return values;
}

/* One compilation serves every layout, since load_run finds out for itself what it can move at
 * once. */
template <class Op, int INPUTS, int N, class Out, class In>
KERNEL void map(const map_params &p) {
  /* What only moves elements keeps their bits, a NaN's included. */
  constexpr bool selects = is_same<Op, op::where>;
  using Value = either<selects || is_same<Op, op::copy>, In, wide<In>>;
  constexpr bool needs_divisor =
      !is_floating<In> && (is_same<Op, op::div> || is_same<Op, op::fmod>);

  FOR_EACH_ITEM (run, p.run_count) {
    division place = p.rows.ndim ? divide(run, p.runs_in_row) : division{0, run};
    auto at = locate<INPUTS + 1>(p.rows, place.quotient);
    int64_t column = place.remainder * N, count = p.row_length - column;
    UNROLL
    for (int i = 0; i <= INPUTS; i++) at.of[i] += column * p.steps[i];

    auto a = read_input<either<selects, bool, Value>, either<selects, bool, In>, N>(p, 1, at.of[1],
                                                                                    count);
    pack<Value, N> b, c;
    if constexpr (INPUTS > 1) b = read_input<Value, In, N>(p, 2, at.of[2], count);
    if constexpr (INPUTS > 2) c = read_input<Value, In, N>(p, 3, at.of[3], count);

    pack<Out, N> results;
    bool divided_by_zero = false;
    UNROLL
    for (int i = 0; i < N; i++) {
      if constexpr (INPUTS == 1) results.at[i] = convert<Out>(Op::apply(a.at[i]));
      if constexpr (INPUTS == 2) results.at[i] = convert<Out>(Op::apply(a.at[i], b.at[i]));
      if constexpr (INPUTS == 3) results.at[i] = convert<Out>(Op::apply(a.at[i], b.at[i], c.at[i]));
      if constexpr (needs_divisor) divided_by_zero |= b.at[i] == 0;
    }
    if (divided_by_zero) report_fault(p.faults, FAULT_ZERO_DIVISION);
    store_run<N>(static_cast<Out *>(p.data[0]) + at.of[0], p.steps[0], count, results);
  }
}

KERNEL void check(const check_params &p) {
  FOR_EACH_ITEM (item, p.count) {
    auto *condition = static_cast<const bool *>(p.condition);
    if (condition && condition[locate<1>(p.layout, item).of[0]]) continue;
    return report_fault(p.faults, FAULT_CHECK, p.reason);
  }
}
