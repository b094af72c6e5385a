#include "indexing.h"
#include "operations.cuh"

KERNEL void arange(const arange_params &p) {
  FOR_EACH_ITEM (i, p.count) p.output[i] = int64_t(p.start + uint64_t(i) * p.step);
}

/* Gathers or scatters. An item is only bits here, and may be several neighbouring elements. */
template <class Item, bool GATHERS>
KERNEL void move_items(const indexing_params &p) {
  FOR_EACH_ITEM (item, p.count) {
    auto at = locate<3>(p.layout, item);
    int64_t index = p.index[at.of[INDEX]];
    if (!check_index(p.faults, index, p.limit)) continue;
    Item &indexed = static_cast<Item *>(p.indexed)[at.of[INDEXED] + index * p.indexed_step];
    Item &walked = static_cast<Item *>(p.walked)[at.of[WALKED]];
    (GATHERS ? walked : indexed) = GATHERS ? indexed : walked;
  }
}

/* T has four or eight bytes. */
template <class Op, class T>
DEVICE void atomic_combine(T *at, T value) {
  using Bits = either<sizeof(T) == 8, uint64_t, uint32_t>;
  if constexpr (is_same<Op, op::add>) {
    atomic_add(reinterpret_cast<op::wrapping<T> *>(at), op::wrapping<T>(value));
  } else {
    Bits *bits = reinterpret_cast<Bits *>(at);
    for (Bits seen = *bits, expected = ~seen; seen != expected;) {
      expected = seen;
      seen = atomic_cas(bits, expected, bit_cast<Bits>(Op::apply(bit_cast<T>(expected), value)));
    }
  }
}

template <class Op, class Out, class T>
KERNEL void scatter_at_once(const indexing_params &p) {
  FOR_EACH_ITEM (item, p.count) {
    auto at = locate<3>(p.layout, item);
    int64_t index = p.index[at.of[INDEX]];
    if (!check_index(p.faults, index, p.limit)) continue;
    atomic_combine<Op>(static_cast<Out *>(p.indexed) + at.of[INDEXED] + index * p.indexed_step,
                       convert<Out>(static_cast<const T *>(p.walked)[at.of[WALKED]]));
  }
}

/* The thread at the first of equal indices takes all of them, in the source's order. `Op` is void
 * for a scatter that replaces. */
template <class Op, class T>
KERNEL void scatter_in_order(const indexing_params &p) {
  FOR_EACH_ITEM (item, p.count) {
    auto at = locate<4>(p.layout, item);
    const sort_entry *entry = p.entries + at.of[INDEX], *end = entry + (p.length - at.of[RANK]);
    uint64_t key = entry->key;
    if (at.of[RANK] > 0 && entry[-1].key == key) continue;
    int64_t index = int64_t(key ^ uint64_t(1) << 63);
    if (!check_index(p.faults, index, p.limit)) continue;

    T &output = static_cast<T *>(p.indexed)[at.of[INDEXED] + index * p.indexed_step];
    const T *source = static_cast<const T *>(p.walked) + at.of[WALKED];
    if constexpr (is_same<Op, void>) {
      while (entry + 1 < end && entry[1].key == key) entry++;
      output = source[entry->position * p.walked_step];
    } else {
      wide<T> result = widen(output);
      for (; entry < end && entry->key == key; entry++) {
        result = Op::apply(result, widen(source[entry->position * p.walked_step]));
      }
      output = convert<T>(result);
    }
  }
}
