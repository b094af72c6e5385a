/* The part of CUDA that an application's own kernel may use, built on the primitives so that it is
 * the same for every vendor. docs/user-kernels.md lists it, and it is ABI: names are only added.
 *
 * The application's source goes in tenon::user. So its names hide these, which hide the vendor's
 * and the prelude's. Macros cannot be hidden, and are undefined at the end of user_entry.cuh. */
#pragma once

#include "prelude.cuh"
#include "user.h"

/* A compiler for the host knows none of these. */
#ifndef __device__
#define __device__
#define __host__
#define __shared__ SHARED
#define __forceinline__ inline
#endif

namespace tenon {

struct dim3 {
  unsigned x, y, z;
};

/* What any function may ask about its launch, though it cannot see the parameters. */
struct launch_facts {
  unsigned blocks_y, blocks_z;
  gpu_faults faults;
};

DEVICE launch_facts &facts() {
  SHARED launch_facts shared;
  return shared;
}

DEVICE dim3 thread_position() {
  unsigned thread = thread_index();
  return {thread % tenon_block_x, thread / tenon_block_x % tenon_block_y,
          thread / (tenon_block_x * tenon_block_y)};
}

DEVICE dim3 block_position() {
  return {unsigned(block_index()), unsigned(block_index_y()), unsigned(block_index_z())};
}

DEVICE dim3 grid_extents() {
  return {unsigned(block_count()), facts().blocks_y, facts().blocks_z};
}

/* A half type converts to and from float, in which all arithmetic happens. */
template <class Bits>
struct half_number {
  Bits stored;
  half_number() = default;
  __device__ half_number(float value) : stored(::convert<Bits>(value)) {}
  __device__ operator float() const {
    return ::widen(stored);
  }
};

using float16 = half_number<::float16>;
using bfloat16 = half_number<::bfloat16>;

template <class T>
using word_of = either<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
using itself = either<true, T, T>; /* keeps an argument from deciding T */

DEVICE void __syncthreads() {
  sync_block();
}

DEVICE void __threadfence() {
  fence_device();
}

template <class T>
DEVICE T __shfl_sync(uint64_t, T value, int lane) {
  uint64_t bits = bit_cast<word_of<T>>(value);
  uint64_t moved = shuffle_word(uint32_t(bits), lane & (LANES - 1));
  if constexpr (sizeof(T) == 8) {
    moved |= uint64_t(shuffle_word(uint32_t(bits >> 32), lane & (LANES - 1))) << 32;
  }
  return bit_cast<T>(word_of<T>(moved));
}

template <class T>
DEVICE T __shfl_xor_sync(uint64_t mask, T value, int lanes) {
  return tenon::__shfl_sync(mask, value, thread_index() ^ lanes);
}

template <class T>
DEVICE T __shfl_down_sync(uint64_t mask, T value, unsigned delta) {
  unsigned lane = thread_index() % LANES;
  return tenon::__shfl_sync(mask, value, int(delta < LANES - lane ? lane + delta : lane));
}

template <class T>
DEVICE T atomicAdd(T *at, itself<T> value) {
  static_assert(sizeof(T) >= 4, "atomicAdd takes float, double, and integers of 32 or 64 bits");
  if constexpr (is_floating<T>) {
    return atomic_add(at, value);
  } else {
    return T(atomic_add(reinterpret_cast<word_of<T> *>(at), word_of<T>(value)));
  }
}

template <class T>
DEVICE T atomicCAS(T *at, itself<T> expected, itself<T> value) {
  static_assert(sizeof(T) >= 4 && !is_floating<T>, "atomicCAS takes integers of 32 or 64 bits");
  using word = word_of<T>;
  return T(atomic_cas(reinterpret_cast<word *>(at), word(expected), word(value)));
}

template <class A, class B>
DEVICE auto min(A a, B b) -> decltype(a + b) {
  return b < a || a != a ? b : a;
}

template <class A, class B>
DEVICE auto max(A a, B b) -> decltype(a + b) {
  return b > a || a != a ? b : a;
}

DEVICE float rsqrtf(float x) {
  return reciprocal_sqrt(x);
}

DEVICE void *tn_dynamic_shared() {
  return dynamic_shared();
}

DEVICE bool tn_check_index(int64_t index, int64_t size) {
  return check_index(facts().faults, index, size);
}

} /* namespace tenon */
