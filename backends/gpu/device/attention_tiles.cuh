/* The two products that attention is made of, on tiles of floats in shared memory.
 *
 * A tile has SIDE * R rows, of D features or of a score for each row of another tile. The block's
 * thread (y, x) has rows y, y + SIDE... of every result. Of scores it has the columns x, x +
 * SIDE... and of features the x-th run. So a row belongs to SIDE neighbouring threads. */
#pragma once

#include "attention.h"
#include "collective.cuh"
#include "runs.cuh"

template <class T, int D, int R>
struct tiling {
  static constexpr int SIDE = ATTENTION_SIDE, ROWS = SIDE * R, RUN = D / SIDE;
  static_assert(THREADS == SIDE * SIDE);

  using feature_tile = float[ROWS][D + ATTENTION_PADDING];
  using score_tile = float[ROWS][ROWS + ATTENTION_PADDING];
  using features = pack<float, RUN>[R];
  using scores = float[R][R];

  int64_t batch, head;

  static DEVICE int x() {
    return thread_index() % SIDE;
  }
  static DEVICE int row(int i) {
    return thread_index() / SIDE + i * SIDE;
  }
  static DEVICE int column(int j) {
    return x() + j * SIDE;
  }

  DEVICE T *row_of(const attention_operand &operand, int64_t index) const {
    return as<T>(operand.data) + batch * operand.batch_stride + head * operand.head_stride +
           index * operand.row_stride;
  }

  /* The thread's run of a row, with zeros for whatever lies outside the operand. */
  DEVICE pack<float, RUN> read(const attention_operand &operand, int64_t index) const {
    int64_t left = operand.width - x() * RUN;
    if (index >= operand.length || left <= 0) return {};
    auto run = load_wide<RUN>(row_of(operand, index) + x() * RUN, left);
    UNROLL
    for (int i = 1; i < RUN; i++) run.at[i] = i < left ? run.at[i] : 0;
    return run;
  }

  DEVICE void load(feature_tile &tile, const attention_operand &operand, int64_t first) const {
    features runs;
    UNROLL
    for (int i = 0; i < R; i++) runs[i] = read(operand, first + row(i));
    UNROLL
    for (int i = 0; i < R; i++) store_pack<RUN>(&tile[row(i)][x() * RUN], runs[i]);
  }

  DEVICE void store(const attention_operand &operand, int64_t first, const features &runs) const {
    int64_t left = operand.width - x() * RUN;
    UNROLL
    for (int i = 0; i < R; i++) {
      if (first + row(i) >= operand.length || left <= 0) continue;
      store_narrow<RUN>(row_of(operand, first + row(i)) + x() * RUN, left, runs[i]);
    }
  }

  /* products = a @ b^T */
  static DEVICE void compare(scores &products, const feature_tile &a, const feature_tile &b) {
    UNROLL
    for (int i = 0; i < R * R; i++) products[i / R][i % R] = 0;
    UNROLL_TWICE
    for (int d = 0; d < D; d += 4) {
      pack<float, 4> of_b[R];
      UNROLL
      for (int j = 0; j < R; j++) of_b[j] = load_pack<4>(&b[column(j)][d]);
      UNROLL
      for (int i = 0; i < R; i++) {
        auto of_a = load_pack<4>(&a[row(i)][d]);
        UNROLL
        for (int j = 0; j < R; j++) {
          UNROLL
          for (int k = 0; k < 4; k++) products[i][j] += of_a.at[k] * of_b[j].at[k];
        }
      }
    }
  }

  /* sums += weights @ b */
  static DEVICE void mix(features &sums, const score_tile &weights, const feature_tile &b) {
    UNROLL_TWICE
    for (int j = 0; j < ROWS; j += 4) {
      pack<float, 4> of_row[R];
      UNROLL
      for (int i = 0; i < R; i++) of_row[i] = load_pack<4>(&weights[row(i)][j]);
      UNROLL
      for (int k = 0; k < 4; k++) {
        auto of_b = load_pack<RUN>(&b[j + k][x() * RUN]);
        UNROLL
        for (int i = 0; i < R; i++) {
          UNROLL
          for (int c = 0; c < RUN; c++) sums[i].at[c] += of_row[i].at[k] * of_b.at[c];
        }
      }
    }
  }
};
