#include "base/cpu.h"

#if defined(__x86_64__)
#include <cpuid.h>

namespace tenwire::internal {
namespace {

// __builtin_cpu_supports would do, but it needs a support library that not every toolchain has.
CpuFeatures DetectCpu() noexcept {
  unsigned a = 0, b = 0, c = 0, d = 0;
  __get_cpuid(1, &a, &b, &c, &d);
  CpuFeatures features = {.crc32c = (c & bit_SSE4_2) != 0, .avx2 = false};
  if ((c & bit_OSXSAVE) == 0 || (c & bit_POPCNT) == 0) return features;

  constexpr unsigned kSystemSavesAvx = 0b110;
  asm volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  constexpr unsigned kWanted = bit_AVX2 | bit_BMI | bit_BMI2;
  features.avx2 = (a & kSystemSavesAvx) == kSystemSavesAvx &&
                  __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (b & kWanted) == kWanted &&
                  __get_cpuid(0x80000001, &a, &b, &c, &d) != 0 && (c & bit_LZCNT) != 0;
  return features;
}

}  // namespace

const CpuFeatures kCpu = DetectCpu();

}  // namespace tenwire::internal
#endif
