#include "simd/variant.h"

#include <strings.h>

static const char *const names[] = {"baseline", "avx2", "avx512"};

cpu_instruction_set cpu_isa;

static cpu_instruction_set best_supported(void) {
#ifdef __x86_64__
#define HAS __builtin_cpu_supports
  /* Every processor with these three has F16C too, which not every compiler can ask about. */
  if (!HAS("avx2") || !HAS("fma") || !HAS("bmi2")) return CPU_BASELINE;
  if (!HAS("avx512f") || !HAS("avx512bw") || !HAS("avx512dq") || !HAS("avx512vl")) return CPU_AVX2;
  return CPU_AVX512;
#else
  return CPU_BASELINE;
#endif
}

bool cpu_choose_isa(const char *cap) {
  cpu_isa = best_supported();
  if (!cap) return true;
  for (cpu_instruction_set isa = CPU_BASELINE; isa <= CPU_AVX512; isa++) {
    if (strcasecmp(cap, names[isa]) != 0) continue;
    if (isa < cpu_isa) cpu_isa = isa;
    return true;
  }
  return false;
}

const char *cpu_isa_name(void) {
#ifdef __aarch64__
  return "neon";
#else
  return names[cpu_isa];
#endif
}
