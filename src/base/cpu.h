// Choosing instructions at run time, so that one binary runs on every processor.

#ifndef TENWIRE_SRC_BASE_CPU_H_
#define TENWIRE_SRC_BASE_CPU_H_

namespace tenwire::internal {

#if defined(__x86_64__)
struct CpuFeatures {
  bool crc32c;
  bool avx2;  // With BMI1, BMI2, LZCNT and POPCNT.
};

// All false until static initialization has reached it, which only costs speed.
extern const CpuFeatures kCpu;

template <typename Loop>
[[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt"), gnu::flatten]] auto RunWithAvx2(Loop loop) {
  return loop();
}
#endif

// Runs portable code, compiled a second time for newer processors. Clang takes in only the calls
// that `loop` itself makes, so every longer function below it must be always_inline.
template <typename Loop>
auto RunTuned(Loop loop) {
#if defined(__x86_64__)
  if (kCpu.avx2) return RunWithAvx2(loop);
#endif
  return loop();
}

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_BASE_CPU_H_
