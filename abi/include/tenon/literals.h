/* Conveniences for writing arguments in C and C++. They are not part of the ABI.
 *
 *     tn_zeros(cx, TN_INTS(2, 3), TN_DTYPE_DEFAULT, NULL)
 *     tn_cat(cx, TN_TENSORS(a, b), 0)
 *     tn_sum(cx, x, TN_NONE, false, TN_DTYPE_DEFAULT)
 *     tn_argmax(cx, x, TN_SOME_INT(1), false)
 *     tn_getitem(cx, x, TN_INTS(TN_AT(-1), TN_ELLIPSIS, TN_BY(0)), TN_TENSORS(mask)) */
#ifndef TENON_LITERALS_H
#define TENON_LITERALS_H

#include <tenon/module.h>
#include <tenon/shape_modes.h>
#include <tenon/tensor.h>

/* An array, and the number of its items, which are evaluated once. It lasts for the statement. */
#ifdef __cplusplus
#include <initializer_list>
#define TN_ARRAY(type, ...) std::initializer_list<type>{__VA_ARGS__}.begin()
#define TN_COUNT(type, ...) static_cast<int64_t>(sizeof(tn_count_of<type>({__VA_ARGS__})))
template <typename T, size_t count>
auto tn_count_of(const T (&items)[count]) -> char (&)[count];
#else
#define TN_ARRAY(type, ...) ((type const[]){__VA_ARGS__})
#define TN_COUNT(type, ...) ((int64_t)(sizeof(TN_ARRAY(type, __VA_ARGS__)) / sizeof(type)))
#endif

/* A list: a pointer and a count. */
#define TN_INTS(...) TN_ARRAY(int64_t, __VA_ARGS__), TN_COUNT(int64_t, __VA_ARGS__)
#define TN_FLOATS(...) TN_ARRAY(double, __VA_ARGS__), TN_COUNT(double, __VA_ARGS__)
#define TN_TENSORS(...) TN_ARRAY(tn_tensor *, __VA_ARGS__), TN_COUNT(tn_tensor *, __VA_ARGS__)
#define TN_MODULES(...) TN_ARRAY(tn_module *, __VA_ARGS__), TN_COUNT(tn_module *, __VA_ARGS__)
#define TN_EMPTY NULL, 0
#define TN_NONE NULL, -1

/* An optional number that is there. One that is not is NULL. */
#define TN_SOME_INT(value) TN_ARRAY(int64_t, value)
#define TN_SOME_FLOAT(value) TN_ARRAY(double, value)

/* The items of a subscript, for TN_INTS. */
#define TN_AT(index) TN_SUBSCRIPT_INDEX, (index), 0, 0
#define TN_SLICE(start, stop, step) TN_SUBSCRIPT_SLICE, (start), (stop), (step)
#define TN_ALL TN_SLICE(0, INT64_MAX, 1)
#define TN_NEW_DIM TN_SUBSCRIPT_NEW_DIM, 0, 0, 0
#define TN_ELLIPSIS TN_SUBSCRIPT_ELLIPSIS, 0, 0, 0
#define TN_BY(which) TN_SUBSCRIPT_TENSOR, (which), 0, 0

#endif
