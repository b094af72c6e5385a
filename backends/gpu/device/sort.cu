/* A bitonic sort of tiles, and then merges in which each entry finds its own place. */
#include "sort.h"

/* Unsigned keys in the elements' order, with 0 equal to -0 and NaN above all. */
template <class T>
DEVICE uint64_t key_of(T element) {
  constexpr uint64_t sign = uint64_t(1) << 63;
  if constexpr (is_floating<T>) {
    double x = widen(element);
    uint64_t bits = bit_cast<uint64_t>(x);
    return x != x ? ~uint64_t(0) : x == 0 ? sign : x < 0 ? ~bits : bits | sign;
  } else {
    return uint64_t(int64_t(element)) ^ sign;
  }
}

DEVICE bool precedes(sort_entry a, sort_entry b) {
  return a.key < b.key || (a.key == b.key && a.position < b.position);
}

template <class T>
DEVICE void write_result(const sort_params &p, int64_t lane, int64_t rank, int64_t position) {
  auto at = locate<2>(p.lanes, lane);
  int64_t place = at.of[1] + rank * p.output_step;
  static_cast<T *>(p.values)[place] =
      static_cast<const T *>(p.input)[at.of[0] + position * p.input_step];
  p.indices[place] = position;
}

/* Sorts each `run_length` neighbours, a power of two. */
DEVICE void bitonic_sort(sort_entry *tile, int run_length) {
  for (int size = 2; size <= run_length; size *= 2) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      sync_block();
      for (int pair = thread_index(); pair < SORT_TILE / 2; pair += THREADS) {
        int low = 2 * pair - (pair & (distance - 1));
        int high = 2 * distance == size ? low ^ (size - 1) : low + distance;
        sort_entry a = tile[low], b = tile[high];
        if (precedes(b, a)) tile[low] = b, tile[high] = a;
      }
    }
  }
  sync_block();
}

/* A tile holds a piece of a long lane, or several short lanes, each padded to `run_length`. */
template <class T>
KERNEL void sort_tiles(const sort_params &p) {
  SHARED sort_entry tile[SORT_TILE];
  int run_length = int(p.run_length);
  FOR_EACH_BLOCK (number, p.tiles) {
    auto place_of = [&](int slot) {
      division run = divide(number * (SORT_TILE / run_length) + slot / run_length, p.runs_in_lane);
      return division{run.quotient, run.remainder * run_length + (slot & (run_length - 1))};
    };
    NO_UNROLL
    for (int slot = thread_index(); slot < SORT_TILE; slot += THREADS) {
      auto [lane, position] = place_of(slot);
      uint64_t key = ~uint64_t(0); /* padding sorts last, as its positions are the highest */
      if (lane < p.lane_count && position < p.length.value) {
        int64_t offset = locate<1>(p.lanes, lane).of[0] + position * p.input_step;
        key = key_of(static_cast<const T *>(p.input)[offset]) ^ uint64_t(-p.descending);
      }
      tile[slot] = {key, position};
    }
    bitonic_sort(tile, run_length);
    NO_UNROLL
    for (int slot = thread_index(); slot < SORT_TILE; slot += THREADS) {
      auto [lane, rank] = place_of(slot);
      if (lane >= p.lane_count || rank >= p.length.value) continue;
      if (p.entries) {
        p.entries[lane * p.length.value + rank] = tile[slot];
      } else {
        write_result<T>(p, lane, rank, tile[slot].position);
      }
    }
  }
}

/* Merges each pair of runs: an entry moves by how many of the other run precede it. */
KERNEL void sort_merge(const sort_params &p) {
  FOR_EACH_ITEM (item, p.lane_count * p.length.value) {
    int64_t rank = divide(item, p.length).remainder, lane_start = item - rank;
    sort_entry entry = p.runs[item];
    int64_t other = (rank & -p.run_length) ^ p.run_length;
    int64_t low = other, high = lesser(other + p.run_length, p.length.value);
    while (low < high) {
      int64_t middle = (low + high) >> 1;
      if (precedes(p.runs[lane_start + middle], entry)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    p.entries[lane_start + (rank & ~p.run_length) + (low - other)] = entry;
  }
}

template <class T>
KERNEL void sort_results(const sort_params &p) {
  FOR_EACH_ITEM (item, p.lane_count * p.length.value) {
    auto [lane, rank] = divide(item, p.length);
    write_result<T>(p, lane, rank, p.entries[item].position);
  }
}
