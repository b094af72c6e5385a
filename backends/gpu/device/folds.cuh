/* What each reduction does to elements of type T. A fold has a State that starts as `none`, makes
 * one `of` an element, can `combine` two in either order, and can `finish`. */
#pragma once

#include "operations.cuh"

namespace fold {

template <class T>
DEVICE T highest() {
  if constexpr (is_floating<T>) {
    return infinity<T>();
  } else {
    return int64_t(T(-1)) < 0 ? T(~uint64_t(0) >> (65 - 8 * sizeof(T))) : T(-1);
  }
}

template <class T>
DEVICE T lowest() {
  if constexpr (is_floating<T>) {
    return -infinity<T>();
  } else {
    return int64_t(T(-1)) < 0 ? T(~int64_t(highest<T>())) : T(0);
  }
}

template <class Op, class Value>
struct by_operation {
  using State = Value;
  static DEVICE State of(Value x, int64_t) {
    return x;
  }
  static DEVICE State combine(State a, State b) {
    return Op::apply(a, b);
  }
  static DEVICE State finish(State state, int64_t) {
    return state;
  }
};

template <class T>
using total = either<is_floating<T>, wide<T>, int64_t>;

template <class T>
struct sum : by_operation<op::add, total<T>> {
  static DEVICE total<T> none() {
    return 0;
  }
};

template <class T>
struct mean : sum<T> {
  static DEVICE total<T> finish(total<T> state, int64_t count) {
    return state / count;
  }
};

template <class T>
struct prod : by_operation<op::mul, total<T>> {
  static DEVICE total<T> none() {
    return 1;
  }
};

template <class T>
struct amax : by_operation<op::maximum, wide<T>> {
  static DEVICE wide<T> none() {
    return lowest<wide<T>>();
  }
};

template <class T>
struct amin : by_operation<op::minimum, wide<T>> {
  static DEVICE wide<T> none() {
    return highest<wide<T>>();
  }
};

template <class Value, bool LARGEST>
struct by_rank {
  struct State {
    Value value;
    int64_t position;
  };
  static DEVICE bool beats(Value a, Value b) {
    return b == b && (a != a || (LARGEST ? a > b : a < b));
  }
  static DEVICE State none() {
    return {LARGEST ? lowest<Value>() : highest<Value>(), highest<int64_t>()};
  }
  static DEVICE State of(Value x, int64_t position) {
    return {x, position};
  }
  static DEVICE State combine(State a, State b) {
    return beats(b.value, a.value) || (!beats(a.value, b.value) && b.position < a.position) ? b : a;
  }
  static DEVICE int64_t finish(State state, int64_t) {
    return state.position;
  }
};

template <class T>
using argmax = by_rank<wide<T>, true>;
template <class T>
using argmin = by_rank<wide<T>, false>;

} // namespace fold
