#include "random/philox.h"

#include "kernel.h"
#include "simd/vec.h"

/* Each lane works on one counter. Its words sit in the low halves of 64-bit lanes, where the
 * widening multiplication looks for them; the high halves hold rubbish until the end. */
typedef uint64_t lanes __attribute__((vector_size(VEC_BYTES)));

enum {
  COUNTERS = VEC_BYTES / sizeof(uint64_t),
  CHAINS = VEC_REGISTERS / 8, /* vectors in flight, to hide the multiplication's latency */
  BATCH = 4 * COUNTERS * CHAINS,
};

VEC_INLINE lanes multiply_low(lanes a, uint32_t factor) {
#if defined(__AVX512F__)
  return (lanes)_mm512_mul_epu32((__m512i)a, _mm512_set1_epi64(factor));
#elif defined(__AVX2__)
  return (lanes)_mm256_mul_epu32((__m256i)a, _mm256_set1_epi64x(factor));
#else
  return (lanes){(uint64_t)(uint32_t)a[0] * factor, (uint64_t)(uint32_t)a[1] * factor};
#endif
}

static void generate_batch(uint32_t *words, uint64_t seed, uint64_t offset, uint64_t block) {
  lanes a[CHAINS], b[CHAINS], c[CHAINS], d[CHAINS];
  static const uint64_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
  for (uint64_t k = 0; k < CHAINS; k++) {
    memcpy(&a[k], numbers, sizeof a[k]);
    a[k] += block + k * COUNTERS;
    b[k] = a[k] >> 32;
    c[k] = (lanes){0} + offset;
    d[k] = c[k] >> 32;
  }
  uint64_t key_low = seed, key_high = seed >> 32;
  for (int round = 0; round < 10; round++, key_low += 0x9E3779B9, key_high += 0xBB67AE85) {
    for (int k = 0; k < CHAINS; k++) {
      lanes first = multiply_low(a[k], 0xD2511F53), second = multiply_low(c[k], 0xCD9E8D57);
      a[k] = second >> 32 ^ b[k] ^ key_low;
      c[k] = first >> 32 ^ d[k] ^ key_high;
      b[k] = second;
      d[k] = first;
    }
  }
  uint64_t front[CHAINS * COUNTERS], back[CHAINS * COUNTERS], pairs[2 * CHAINS * COUNTERS];
  for (int k = 0; k < CHAINS; k++) {
    a[k] = (a[k] & UINT32_MAX) | b[k] << 32;
    c[k] = (c[k] & UINT32_MAX) | d[k] << 32;
  }
  memcpy(front, a, sizeof front);
  memcpy(back, c, sizeof back);
  for (size_t i = 0; i < sizeof front / sizeof *front; i++) {
    pairs[2 * i] = front[i];
    pairs[2 * i + 1] = back[i];
  }
  memcpy(words, pairs, sizeof pairs);
}

void CPU_VARIANT(cpu_philox_words)(uint32_t *words, const int64_t *state, int64_t first,
                                   int64_t count) {
  for (int64_t done = 0, length; done < count; done += length) {
    int64_t skipped = (first + done) % 4;
    length = cpu_min(BATCH - skipped, count - done);
    uint32_t batch[BATCH];
    generate_batch(length == BATCH ? words + done : batch, state[0], state[1], (first + done) / 4);
    if (length < BATCH) memcpy(words + done, batch + skipped, length * sizeof *words);
  }
}
