/* NVIDIA's spelling of the primitives that prelude.cuh lists. */
#pragma once

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

#define DEVICE __device__ __forceinline__
#define SHARED __shared__

/* Without __grid_constant__, indexing an array of the parameters would copy them to each thread. */
#define GPU_ENTRY(name, Params, ...)                    \
  extern "C" __global__ void __launch_bounds__(THREADS) \
      name(const __grid_constant__ Params params) {     \
    __VA_ARGS__(params);                                \
  }

DEVICE void *dynamic_shared() {
  extern __shared__ __align__(16) char memory[];
  return memory;
}

DEVICE int thread_index() {
  __builtin_assume(threadIdx.x < THREADS);
  return threadIdx.x;
}

DEVICE int block_index() {
  return blockIdx.x;
}

DEVICE int block_index_y() {
  return blockIdx.y;
}

DEVICE int block_index_z() {
  return blockIdx.z;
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

DEVICE uint32_t shuffle_word(uint32_t word, int lane) {
  return __shfl_sync(~0u, word, lane);
}

DEVICE uint32_t shuffle_word_xor(uint32_t word, int mask) {
  return __shfl_xor_sync(~0u, word, mask);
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
  return __umulhi(a, b);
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
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}

DEVICE uint16_t float_to_float16(float x) {
  uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}

DEVICE uint16_t float_to_bfloat16(float x) {
#if __CUDA_ARCH__ >= 800
  uint16_t bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
#else
  uint32_t word = __float_as_uint(x);
  return x != x ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
#endif
}
