/* AMD's spelling of the primitives that prelude.cuh lists. */
#pragma once

/* Which of these hipRTC declares depends on its version, but it spells them the same way. */
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

#define DEVICE __device__ inline __attribute__((always_inline))
#define SHARED __shared__

#define GPU_ENTRY(name, Params, ...)                                                \
  extern "C" __global__ void __launch_bounds__(THREADS) name(const Params params) { \
    __VA_ARGS__(params);                                                            \
  }

DEVICE void *dynamic_shared() {
  extern __shared__ __attribute__((aligned(16))) char memory[];
  return memory;
}

DEVICE int thread_index() {
  return __builtin_amdgcn_workitem_id_x();
}

DEVICE int block_index() {
  return __builtin_amdgcn_workgroup_id_x();
}

DEVICE int block_index_y() {
  return __builtin_amdgcn_workgroup_id_y();
}

DEVICE int block_index_z() {
  return __builtin_amdgcn_workgroup_id_z();
}

DEVICE int block_count() {
  return gridDim.x;
}

DEVICE void sync_block() {
  __syncthreads();
}

DEVICE void fence_device() {
  __threadfence();
}

/* The instruction takes a lane's address in bytes. */
DEVICE uint32_t shuffle_word(uint32_t word, int lane) {
  return __builtin_amdgcn_ds_bpermute((lane & (LANES - 1)) * 4, word);
}

DEVICE uint32_t shuffle_word_xor(uint32_t word, int mask) {
  return shuffle_word(word, thread_index() ^ mask);
}

template <class T>
DEVICE T atomic_add(T *at, T value) {
  return atomicAdd(at, value);
}

template <class T>
DEVICE T atomic_cas(T *at, T expected, T value) {
  return atomicCAS(at, expected, value);
}

DEVICE uint32_t multiply_high(uint32_t a, uint32_t b) {
  return uint64_t(a) * b >> 32;
}

DEVICE uint64_t multiply_high(uint64_t a, uint64_t b) {
  return __umul64hi(a, b);
}

DEVICE float reciprocal_sqrt(float x) {
  return rsqrtf(x);
}

DEVICE double reciprocal_sqrt(double x) {
  return rsqrt(x);
}

DEVICE float sin_pi(float x) {
  return sinpif(x);
}

DEVICE double sin_pi(double x) {
  return sinpi(x);
}

DEVICE float cos_pi(float x) {
  return cospif(x);
}

DEVICE double cos_pi(double x) {
  return cospi(x);
}

DEVICE float float16_to_float(uint16_t bits) {
  return __builtin_bit_cast(_Float16, bits);
}

DEVICE uint16_t float_to_float16(float x) {
  return __builtin_bit_cast(uint16_t, _Float16(x));
}

/* To nearest, with ties to even. */
DEVICE uint16_t float_to_bfloat16(float x) {
  uint32_t word = __builtin_bit_cast(uint32_t, x);
  return x != x ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
}
