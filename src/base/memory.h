// Loading, storing and copying bytes at any alignment.

#ifndef TENWIRE_SRC_BASE_MEMORY_H_
#define TENWIRE_SRC_BASE_MEMORY_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tenwire::internal {

static_assert(std::endian::native == std::endian::little, "the formats are stored as in memory");
static_assert(sizeof(size_t) == 8, "sizes in files are used as sizes in memory");

// More bytes or elements than any memory holds. Sizes stop here, so that their sums cannot wrap.
inline constexpr uint64_t kHugeSize = uint64_t{1} << 56;

// The top bit of each byte of a word.
inline constexpr uint64_t kHighBits = 0x8080808080808080;

template <typename T>
T Load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
void Store(char* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

// Whether the processor's string-copy instruction may crawl between these addresses or file
// offsets. On AMD Zen 3 it is 5 to 25 times slower when the target lies a few bytes past the source
// within a page, which is just where a short header puts a payload. Both glibc's memcpy and the
// kernel's read and write use that instruction.
inline bool StringCopyCrawls(uint64_t to, uint64_t from) {
  const uint64_t distance = (to - from) % 4096;
  return distance > 0 && distance < 32;
}

// Where in `buffer` to put the bytes at a file's `offset`, so that the kernel's copy does not
// crawl. The buffer needs kFileAlignment bytes to spare.
inline constexpr size_t kFileAlignment = 64;
inline char* AlignWithFile(char* buffer, uint64_t offset) {
  return buffer + ((offset - reinterpret_cast<uintptr_t>(buffer)) % kFileAlignment);
}

void CopyLong(char* to, const char* from, size_t size);

// memcpy without the slow case above, and with short copies inline. Null is fine with size 0.
// Copies of 32 MiB or more are shared between threads that end before this returns.
inline void Copy(char* to, const char* from, size_t size) {
  if (size > 32) {
    if (size >= 2048) return CopyLong(to, from, size);
    std::memcpy(to, from, size);
  } else if (size >= 16) {
    std::memcpy(to, from, 16);
    std::memcpy(to + size - 16, from + size - 16, 16);
  } else if (size >= 8) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(to, from, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

// Reverses the bytes of each `width`-byte number in place.
void SwapBytes(char* data, size_t size, size_t width);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_BASE_MEMORY_H_
