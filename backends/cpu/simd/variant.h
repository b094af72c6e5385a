/* One source, compiled several times, with the variant chosen at run time.
 *
 * A file named *.simd.c is compiled once for each instruction set, with `real` as float. A file
 * named *.real.c is also compiled for the baseline with `real` as double. Such a file exports its
 * functions or tables as CPU_VARIANT(name). A header declares them with CPU_DECLARE_SIMD or
 * CPU_DECLARE_REAL, and CPU_CHOOSE or CPU_CHOOSE_REAL gives the address of the one to use:
 *
 *   CPU_DECLARE_REAL(cpu_kernel, cpu_softmax);                            in a header
 *   tn_status CPU_VARIANT(cpu_softmax)(const tn_launch *, const void *)   in softmax.real.c
 *   CPU_CHOOSE_REAL(cpu_softmax, dtype)(launch, arguments)                anywhere
 *
 * The baseline is SSE2 on x86-64 and NEON on Arm. */
#ifndef TENON_CPU_SIMD_VARIANT_H
#define TENON_CPU_SIMD_VARIANT_H

#include <tenon/base.h>

typedef enum { CPU_BASELINE, CPU_AVX2, CPU_AVX512 } cpu_instruction_set;

/* Fixed when the plugin is initialized. */
extern cpu_instruction_set cpu_isa;

/* Sets cpu_isa to the best that the machine has, up to the one that `cap` names. False if `cap`
 * is neither NULL nor a known name; it then caps nothing. */
bool cpu_choose_isa(const char *cap);

const char *cpu_isa_name(void);

#define CPU_JOIN_EXPANDED(a, b) a##_##b
#define CPU_JOIN(a, b) CPU_JOIN_EXPANDED(a, b)
#define CPU_VARIANT(name) CPU_JOIN(name, CPU_VARIANT_NAME)

/* Goes before a plain loop whose iterations do not depend on each other, though its output may be
 * one of its inputs, so that the compiler vectorizes it without testing for overlap. */
#ifdef __clang__
#define CPU_INDEPENDENT /* its pragma warns about each loop that it cannot vectorize */
#else
#define CPU_INDEPENDENT _Pragma("GCC ivdep")
#endif

#ifdef __x86_64__
#define CPU_DECLARE_SIMD(type, name) extern type name##_baseline, name##_avx2, name##_avx512
#define CPU_CHOOSE(name) \
  (cpu_isa == CPU_AVX512 ? &name##_avx512 : cpu_isa == CPU_AVX2 ? &name##_avx2 : &name##_baseline)
#else
#define CPU_DECLARE_SIMD(type, name) extern type name##_baseline
#define CPU_CHOOSE(name) (&name##_baseline)
#endif

#define CPU_DECLARE_REAL(type, name) CPU_DECLARE_SIMD(type, name), name##_float64
#define CPU_CHOOSE_REAL(name, dtype) ((dtype) == TN_FLOAT64 ? &name##_float64 : CPU_CHOOSE(name))

#endif
