#include "base/memory.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "base/cpu.h"
#include "base/parallel.h"

namespace tenwire::internal {
namespace {

// From here on the target outgrows the caches, so stores had better bypass them.
constexpr size_t kUncachedCopy = size_t{16} << 20;

#if defined(__x86_64__)
// Requires at least 32 bytes. The first and last 32 are copied apart, so that the loop's stores
// are aligned.
template <bool kBypassCache>
[[gnu::target("avx2")]] void CopyAvx2(char* to, const char* from, size_t size) {
  const auto load = [from](size_t at) __attribute__((target("avx2"))) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + at));
  };
  const auto store = [to](size_t at, __m256i value) __attribute__((target("avx2"))) {
    if constexpr (kBypassCache) {
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + at), value);
    } else {
      _mm256_store_si256(reinterpret_cast<__m256i*>(to + at), value);
    }
  };
  std::memcpy(to, from, 32);
  size_t at = -reinterpret_cast<uintptr_t>(to) % 32;
  for (; at + 128 <= size; at += 128) {
    const __m256i a = load(at), b = load(at + 32), c = load(at + 64), d = load(at + 96);
    store(at, a);
    store(at + 32, b);
    store(at + 64, c);
    store(at + 96, d);
  }
  for (; at + 32 <= size; at += 32) store(at, load(at));
  if constexpr (kBypassCache) _mm_sfence();
  std::memcpy(to + size - 32, from + size - 32, 32);
}
#endif

template <bool kBypassCache>
void CopyOnThisThread(char* to, const char* from, size_t size) {
#if defined(__x86_64__)
  if (kCpu.avx2) return CopyAvx2<kBypassCache>(to, from, size);
#endif
  std::memcpy(to, from, size);
}

template <typename Word>
void SwapEach(char* data, size_t size) {
  RunTuned([=] {
    for (size_t at = 0; at < size / sizeof(Word); ++at) {
      Store(data + (at * sizeof(Word)), std::byteswap(Load<Word>(data + (at * sizeof(Word)))));
    }
  });
}

}  // namespace

void CopyLong(char* to, const char* from, size_t size) {
  if (size < kUncachedCopy) return CopyOnThisThread<false>(to, from, size);
  ShareRange(size, kUncachedCopy, [&](size_t begin, size_t end) {
    CopyOnThisThread<true>(to + begin, from + begin, end - begin);
  });
}

void SwapBytes(char* data, size_t size, size_t width) {
  if (width == 2) SwapEach<uint16_t>(data, size);
  if (width == 4) SwapEach<uint32_t>(data, size);
  if (width == 8) SwapEach<uint64_t>(data, size);
}

}  // namespace tenwire::internal
