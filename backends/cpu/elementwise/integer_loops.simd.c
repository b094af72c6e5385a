/* The element-wise functions of int64 and bool, written plainly for the compiler to vectorize.
 * Narrower integers pass through int64, and wrap when they are narrowed again. */
#include "elementwise/loops.h"

static inline int64_t power(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent & 1 ? base : 1) : 0;
  uint64_t result = 1;
  for (uint64_t factor = base; exponent; exponent >>= 1, factor *= factor) {
    if (exponent & 1) result *= factor;
  }
  return (int64_t)result;
}

/* Functions of a and b, with the output's type. What may overflow is done unsigned. The kernels
 * have made sure that no divisor is 0. */
/* clang-format off */
#define INT64_FUNCTIONS(X)                                               \
  X(neg, int64_t, -(uint64_t)a)                                          \
  X(abs, int64_t, a < 0 ? -(uint64_t)a : (uint64_t)a)                    \
  X(relu, int64_t, a < 0 ? 0 : a)                                        \
  X(add, int64_t, (uint64_t)a + b)                                       \
  X(sub, int64_t, (uint64_t)a - b)                                       \
  X(mul, int64_t, (uint64_t)a * b)                                       \
  X(div, int64_t, b == -1 ? (int64_t)-(uint64_t)a : a / b)               \
  X(fmod, int64_t, b == -1 ? 0 : a % b)                                  \
  X(pow, int64_t, power(a, b))                                           \
  X(maximum, int64_t, a > b ? a : b)                                     \
  X(minimum, int64_t, a < b ? a : b)                                     \
  X(bitwise_and, int64_t, a & b)                                         \
  X(bitwise_or, int64_t, a | b)                                          \
  X(bitwise_xor, int64_t, a ^ b)                                         \
  X(shift_left, int64_t, (uint64_t)b < 64 ? (uint64_t)a << b : 0)        \
  X(shift_right, int64_t, a >> ((uint64_t)b < 64 ? b : 63))              \
  X(eq, uint8_t, a == b)                                                 \
  X(ne, uint8_t, a != b)                                                 \
  X(lt, uint8_t, a < b)                                                  \
  X(le, uint8_t, a <= b)

#define BOOL_FUNCTIONS(X) X(both, a & b) X(either, a | b) X(differ, a ^ b) X(agree, a ^ b ^ 1)
/* clang-format on */

/* A unary function reads its input as b too, and ignores it. */
#define DEFINE(name, input_type, output_type, expression)                     \
  CPU_LOOP(name) {                                                            \
    if (!second) second = first;                                              \
    CPU_INDEPENDENT for (int64_t i = 0; i < count; i++) {                     \
      input_type a = ((const input_type *)first)[i];                          \
      __attribute__((unused)) input_type b = ((const input_type *)second)[i]; \
      ((output_type *)output)[i] = (output_type)(expression);                 \
    }                                                                         \
  }
#define DEFINE_INT64(name, output_type, expression) DEFINE(name, int64_t, output_type, expression)
#define DEFINE_BOOL(name, expression) DEFINE(name, uint8_t, uint8_t, expression)
INT64_FUNCTIONS(DEFINE_INT64)
BOOL_FUNCTIONS(DEFINE_BOOL)

CPU_LOOP(where) {
  CPU_INDEPENDENT for (int64_t i = 0; i < count; i++) {
    int64_t yes = ((const int64_t *)second)[i], no = ((const int64_t *)third)[i];
    ((int64_t *)output)[i] = ((const uint8_t *)first)[i] ? yes : no;
  }
}

#define ENTRY(name, ...) [CPU_FUNCTION_##name] = loop_##name,
const cpu_loop_table CPU_VARIANT(cpu_int64_loops) = {{INT64_FUNCTIONS(ENTRY) ENTRY(where, )}};

const cpu_loop_table CPU_VARIANT(cpu_bool_loops) = {{
    [CPU_FUNCTION_bitwise_and] = loop_both,
    [CPU_FUNCTION_mul] = loop_both,
    [CPU_FUNCTION_minimum] = loop_both,
    [CPU_FUNCTION_bitwise_or] = loop_either,
    [CPU_FUNCTION_add] = loop_either,
    [CPU_FUNCTION_maximum] = loop_either,
    [CPU_FUNCTION_bitwise_xor] = loop_differ,
    [CPU_FUNCTION_ne] = loop_differ,
    [CPU_FUNCTION_eq] = loop_agree,
}};
