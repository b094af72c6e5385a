/* The portable matrix product. A block takes its tile's lines of both factors through shared memory
 * a slab at a time, and fetches the next slab while it multiplies this one. */
#include "matmul.h"
#include "operations.cuh"

constexpr int SLAB_DEPTH = 16, ACROSS = MATMUL_THREADS_ACROSS, QUAD = 4;

template <class Sum, int TILE>
struct alignas(GPU_PACK_BYTES) slab {
  Sum at[SLAB_DEPTH][TILE + QUAD]; /* the padding spreads a column over the banks */
};

/* One thread's share of moving a factor into slabs. Neighbouring threads read along whichever
 * dimension is closer in memory. */
template <class T, class Sum, int TILE>
struct slab_reader {
  static constexpr int COUNT = SLAB_DEPTH * TILE / (THREADS * QUAD);
  const matmul_factor &factor;
  const T *corner;
  int64_t lines_left;
  bool along_depth;
  pack<T, QUAD> fetched[COUNT];
  int valid[COUNT];

  DEVICE slab_reader(const matmul_factor &of, int64_t batch, int64_t first_line)
      : factor(of),
        corner(static_cast<const T *>(of.data) + batch * of.batch_stride +
               first_line * of.line_stride),
        lines_left(of.lines - first_line),
        along_depth(of.depth_stride < of.line_stride) {}

  DEVICE int line_of(int i) const {
    int quad = i * THREADS + thread_index();
    return along_depth ? quad / (SLAB_DEPTH / QUAD) : quad % (TILE / QUAD) * QUAD;
  }

  DEVICE int depth_of(int i) const {
    int quad = i * THREADS + thread_index();
    return along_depth ? quad % (SLAB_DEPTH / QUAD) * QUAD : quad / (TILE / QUAD);
  }

  DEVICE void fetch(int64_t first_depth, int64_t full_depth) {
    UNROLL
    for (int i = 0; i < COUNT; i++) {
      int64_t depth = first_depth + depth_of(i);
      int64_t lines = lines_left - line_of(i), depths = full_depth - depth;
      valid[i] =
          lines > 0 && depths > 0 ? int(lesser<int64_t>(along_depth ? depths : lines, QUAD)) : 0;
      if (valid[i] == 0) continue;
      fetched[i] =
          load_run<QUAD>(corner + line_of(i) * factor.line_stride + depth * factor.depth_stride,
                         along_depth ? factor.depth_stride : factor.line_stride, valid[i]);
    }
  }

  DEVICE void deposit(slab<Sum, TILE> &into) const {
    UNROLL
    for (int i = 0; i < COUNT; i++) {
      pack<Sum, QUAD> values;
      UNROLL
      for (int j = 0; j < QUAD; j++) values.at[j] = j < valid[i] ? Sum(widen(fetched[i].at[j])) : 0;
      if (along_depth) {
        UNROLL
        for (int j = 0; j < QUAD; j++) into.at[depth_of(i) + j][line_of(i)] = values.at[j];
      } else {
        store_pack<QUAD>(&into.at[depth_of(i)][line_of(i)], values);
      }
    }
  }
};

/* A thread's lines are QUADS groups of four, spaced so that neighbours read neighbouring packs. */
DEVICE int line_in_tile(int thread, int i) {
  return (i / QUAD * ACROSS + thread) * QUAD + i % QUAD;
}

template <class T, class Sum>
DEVICE void write_quad(const matmul_params &p, int64_t batch, int64_t row, int64_t column,
                       const Sum *sums) {
  int64_t count = p.right.lines - column;
  if (row >= p.left.lines || count <= 0) return;
  pack<T, QUAD> results;
  UNROLL
  for (int j = 0; j < QUAD; j++) results.at[j] = convert<T>(sums[j]);
  if constexpr (is_floating<T>) {
    if (p.addend) {
      const int64_t *strides = p.addend_strides;
      auto addend = load_run<QUAD>(static_cast<const T *>(p.addend) + batch * strides[0] +
                                       row * strides[1] + column * strides[2],
                                   strides[2], count);
      UNROLL
      for (int j = 0; j < QUAD; j++) {
        results.at[j] = convert<T>(Sum(p.beta) * widen(addend.at[j]) + Sum(p.alpha) * sums[j]);
      }
    }
  }
  T *output = static_cast<T *>(p.output) + (batch * p.left.lines + row) * p.right.lines + column;
  store_run<QUAD>(output, 1, count, results);
}

template <class T, int QUADS>
KERNEL void matmul(const matmul_params &p) {
  using Sum = op::wrapping<wide<T>>;
  constexpr int OWN = QUADS * QUAD, TILE = OWN * ACROSS;
  SHARED slab<Sum, TILE> left_slab, right_slab;
  int x = thread_index() % ACROSS, y = thread_index() / ACROSS;

  FOR_EACH_BLOCK (tile, p.tiles) {
    auto [strip, across] = divide(tile, p.tiles_across);
    auto [batch, down] = divide(strip, p.tiles_down);
    slab_reader<T, Sum, TILE> left(p.left, batch, down * TILE),
        right(p.right, batch, across * TILE);
    Sum sums[OWN][OWN] = {};

    for (int64_t depth = -SLAB_DEPTH; depth < p.depth; depth += SLAB_DEPTH) {
      left.fetch(depth + SLAB_DEPTH, p.depth);
      right.fetch(depth + SLAB_DEPTH, p.depth);
      if (depth >= 0) {
        _Pragma("unroll 4") for (int k = 0; k < SLAB_DEPTH; k++) {
          pack<Sum, QUAD> rows[QUADS], columns[QUADS];
          UNROLL
          for (int q = 0; q < QUADS; q++) {
            rows[q] = load_pack<QUAD>(&left_slab.at[k][line_in_tile(y, q * QUAD)]);
            columns[q] = load_pack<QUAD>(&right_slab.at[k][line_in_tile(x, q * QUAD)]);
          }
          UNROLL
          for (int i = 0; i < OWN; i++) {
            UNROLL
            for (int j = 0; j < OWN; j++) {
              sums[i][j] += rows[i / QUAD].at[i % QUAD] * columns[j / QUAD].at[j % QUAD];
            }
          }
        }
      }
      sync_block();
      left.deposit(left_slab);
      right.deposit(right_slab);
      sync_block();
    }

    UNROLL
    for (int i = 0; i < OWN; i++) {
      UNROLL
      for (int j = 0; j < OWN; j += QUAD) {
        write_quad<T>(p, batch, down * TILE + line_in_tile(y, i),
                      across * TILE + line_in_tile(x, j), &sums[i][j]);
      }
    }
  }
}
