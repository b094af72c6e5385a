/* Values that threads compute together. Every thread of the block makes each call. */
#pragma once

/* Applies a shuffle of words to a value of any size. */
template <class T, class Shuffle>
DEVICE T shuffle_words(T value, Shuffle shuffle_one) {
  uint32_t words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof value);
  UNROLL
  for (uint32_t &word : words) word = shuffle_one(word);
  memcpy(&value, words, sizeof value);
  return value;
}

template <class T>
DEVICE T shuffle(T value, int lane) {
  return shuffle_words(value, [=](uint32_t word) { return shuffle_word(word, lane); });
}

template <class T>
DEVICE T shuffle_xor(T value, int mask) {
  return shuffle_words(value, [=](uint32_t word) { return shuffle_word_xor(word, mask); });
}

/* Combines the values of each `width` neighbouring threads, and gives all of them the result.
 * `width` is a power of two, up to THREADS. */
template <class T, class Combine>
DEVICE T group_reduce(T value, int width, Combine combine) {
  UNROLL
  for (int mask = 1; mask < LANES; mask *= 2) {
    if (mask < width) value = combine(value, shuffle_xor(value, mask));
  }
  if (width <= LANES) return value;

  SHARED T of_warp[THREADS / LANES];
  if (thread_index() % LANES == 0) of_warp[thread_index() / LANES] = value;
  sync_block();
  int warps = width / LANES, first = thread_index() / LANES & -warps;
  value = of_warp[first + (thread_index() & (warps - 1))];
  for (int mask = 1; mask < warps; mask *= 2) value = combine(value, shuffle_xor(value, mask));
  sync_block();
  return value;
}

template <class T>
DEVICE T group_sum(T value, int width) {
  return group_reduce(value, width, [](T a, T b) { return a + b; });
}

/* True in the last of `blocks` blocks to arrive with this ticket, which may then read what the
 * others wrote before arriving. That saves a second launch. The ticket is 0 again afterwards. */
DEVICE bool is_last_block(uint32_t *ticket, uint32_t blocks) {
  SHARED bool is_last;
  fence_device();
  sync_block();
  if (thread_index() == 0) {
    is_last = atomic_add(ticket, 1u) == blocks - 1;
    if (is_last) *ticket = 0;
  }
  sync_block();
  if (is_last) fence_device();
  return is_last;
}
