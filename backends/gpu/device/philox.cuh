/* The words of a draw, as abi/random.md specifies them. */
#pragma once

struct draw {
  uint64_t seed, offset;
};

DEVICE draw draw_of(const gpu_control &state) {
  return {uint64_t(read_control<int64_t>(state, 0)), uint64_t(read_control<int64_t>(state, 1))};
}

/* Words 4 * block to 4 * block + 3. */
DEVICE pack<uint32_t, 4> philox(draw from, uint64_t block) {
  pack<uint32_t, 4> x = {
      {uint32_t(block), uint32_t(block >> 32), uint32_t(from.offset), uint32_t(from.offset >> 32)}};
  uint32_t key_low = uint32_t(from.seed), key_high = uint32_t(from.seed >> 32);
  UNROLL
  for (int pass = 0; pass < 10; pass++) {
    uint64_t first = uint64_t(0xD2511F53u) * x.at[0], second = uint64_t(0xCD9E8D57u) * x.at[2];
    x = {{uint32_t(second >> 32) ^ x.at[1] ^ key_low, uint32_t(second),
          uint32_t(first >> 32) ^ x.at[3] ^ key_high, uint32_t(first)}};
    key_low += 0x9E3779B9u;
    key_high += 0xBB67AE85u;
  }
  return x;
}

/* A uniform on [0, 1) from the top BITS bits of a word; 24 make the float32 uniform. */
template <int BITS = 24>
DEVICE float uniform_from(uint32_t word) {
  return float(word >> (32 - BITS)) * (1.0f / (1 << BITS));
}
