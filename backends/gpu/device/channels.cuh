/* Sums over everything but the channel, in one launch and in a fixed order. */
#pragma once

#include "channels.h"
#include "collective.cuh"
#include "runs.cuh"

/* Where a run lies. Its place i is in channel + i * channel_step. */
struct channel_run {
  int64_t row, offset, left, channel, channel_step;
};

template <int N>
DEVICE channel_run locate_run(const gpu_channels &channels, int64_t run) {
  auto [row, run_in_row] = divide(run, channels.runs_in_row);
  int64_t column = run_in_row * N;
  bool interleaved = channels.inner == 1;
  return {row, row * channels.row_length + column, channels.row_length - column,
          interleaved ? column : divide(row, channels.count).remainder, interleaved};
}

/* Adds up the sums of threads that are a multiple of `abreast` apart. Thread t gets the total for
 * the tile's channel t, if it has that many. */
template <class Sum, int WIDTH>
DEVICE Sum total_in_block(Sum (&sums)[WIDTH], int abreast) {
  SHARED Sum of_warp[THREADS / LANES][GPU_MOST_ABREAST * WIDTH];
  int lane = thread_index() % LANES;
  for (int mask = abreast; mask < LANES; mask *= 2) {
    UNROLL
    for (Sum &sum : sums) sum = sum + shuffle_xor(sum, mask);
  }
  if (lane < abreast) {
    UNROLL
    for (int i = 0; i < WIDTH; i++) of_warp[thread_index() / LANES][lane * WIDTH + i] = sums[i];
  }
  sync_block();
  Sum total = {};
  if (thread_index() < abreast * WIDTH) {
    for (auto &warp : of_warp) total = total + warp[thread_index()];
  }
  return total;
}

template <class Sum, int N, bool INTERLEAVED, class Terms, class Finish>
DEVICE void sum_tile(const gpu_channels &channels, int64_t number, Terms terms, Finish finish) {
  constexpr int WIDTH = INTERLEAVED ? N : 1; /* the channels that a thread has */
  int abreast = channels.abreast, depth = THREADS / abreast, layer = thread_index() / abreast;
  int64_t count = channels.count.value, tile = number * abreast * WIDTH;
  int64_t channel = tile + (thread_index() & (abreast - 1)) * WIDTH;
  int64_t items = channels.outer * (INTERLEAVED ? 1 : channels.runs_in_row.value);

  Sum sums[WIDTH] = {};
  auto add = [&](channel_run run) {
    auto found = terms(run);
    FOR_EACH_PLACE (i, INTERLEAVED ? N : run.left) sums[i % WIDTH] = sums[i % WIDTH] + found.at[i];
  };
  UNROLL_TWICE
  for (int64_t item = block_index_y() * depth + layer; item < items && channel < count;
       item += channels.slices * depth) {
    if constexpr (INTERLEAVED) {
      add({item, item * count + channel, count - channel, channel, 1});
    } else {
      auto [image, run] = divide(item, channels.runs_in_row);
      int64_t row = image * count + channel, column = run * N;
      add({row, row * channels.inner + column, channels.inner - column, channel, 0});
    }
  }
  Sum total = total_in_block(sums, abreast);
  int64_t own = tile + thread_index();
  bool owns = thread_index() < abreast * WIDTH && own < count;

  if (channels.slices > 1) {
    Sum *partial_sums = as<Sum>(channels.partial_sums);
    if (owns) partial_sums[block_index_y() * count + own] = total;
    if (!is_last_block(channels.tickets + number, channels.slices)) return;
    UNROLL
    for (Sum &sum : sums) sum = {};
    for (int slice = layer; slice < channels.slices; slice += depth) {
      UNROLL
      for (int i = 0; i < WIDTH; i++) {
        if (channel + i < count) sums[i] = sums[i] + partial_sums[slice * count + channel + i];
      }
    }
    total = total_in_block(sums, abreast);
  }
  if (owns) finish(own, total);
}

/* terms(run) gives a Sum for each place of a run, of which those past its end are ignored.
 * finish(channel, Sum) is called once for each channel. */
template <class Sum, int N, bool INTERLEAVED, class Terms, class Finish>
DEVICE void sum_channels(const gpu_channels &channels, Terms terms, Finish finish) {
  FOR_EACH_BLOCK (tile, channels.tiles) {
    sum_tile<Sum, N, INTERLEAVED>(channels, tile, terms, finish);
    sync_block(); /* the next tile reuses the shared memory */
  }
}
