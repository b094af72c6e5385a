#include "collective.cuh"
#include "operations.cuh"
#include "scan.h"

/* Floats run in double, which keeps the error from growing with the length. */
template <class Op, class T>
KERNEL void scan(const scan_params &p) {
  using Total = either<is_floating<T>, double, int64_t>;
  constexpr Total none = is_same<Op, op::mul> ? Total(1) : -Total(0);
  int width = int(p.width), lane = thread_index() % LANES, member = lane & (width - 1);
  Total *totals = static_cast<Total *>(p.totals);

  FOR_EACH_BLOCK (tile, p.tiles) {
    int64_t chunk = tile * (THREADS / width) + thread_index() / width;
    bool exists = chunk < p.chunk_count;
    auto [row, inner] = divide(exists ? chunk : 0, p.inner);
    auto [outer, number] = divide(row, p.chunks);
    int64_t start = number * p.chunk_length;
    int64_t end = exists ? lesser(start + p.chunk_length, p.length) : 0;
    const T *input = static_cast<const T *>(p.input) + outer * p.strides[0] + inner * p.strides[2];
    Total carry = p.output && number > 0 ? totals[chunk - p.inner.value] : none;

    /* Every thread goes round equally often, since all of them shuffle. */
    for (int64_t done = 0; done < p.chunk_length; done += width * SCAN_RUN) {
      int64_t first = start + done + member * SCAN_RUN, count = end - first;
      pack<T, SCAN_RUN> values;
      if (count > 0) values = load_run<SCAN_RUN>(input + first * p.strides[1], p.strides[1], count);
      Total running[SCAN_RUN], own = none;
      UNROLL
      for (int i = 0; i < SCAN_RUN; i++) {
        if (i < count) own = Op::apply(own, convert<Total>(values.at[i]));
        running[i] = own;
      }
      for (int distance = 1; distance < width; distance *= 2) {
        Total earlier = shuffle(own, (lane - distance) & (LANES - 1));
        if (member >= distance) own = Op::apply(earlier, own);
      }
      Total before = shuffle(own, (lane - 1) & (LANES - 1));
      before = member > 0 ? Op::apply(carry, before) : carry;
      carry = Op::apply(carry, shuffle(own, lane | (width - 1)));

      if (!p.output || count <= 0) continue;
      UNROLL
      for (int i = 0; i < SCAN_RUN; i++) values.at[i] = convert<T>(Op::apply(before, running[i]));
      T *output = static_cast<T *>(p.output) + (outer * p.length + first) * p.inner.value + inner;
      store_run<SCAN_RUN>(output, p.inner.value, count, values);
    }
    if (!p.output && exists && member == 0) totals[chunk] = carry;
  }
}
