#ifndef TENWIRE_SRC_RECORD_CRC32C_H_
#define TENWIRE_SRC_RECORD_CRC32C_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/cpu.h"
#include "base/memory.h"

namespace tenwire::internal {

// A running CRC-32C.
class Crc32c {
 public:
  [[gnu::always_inline]] Crc32c& Extend(std::string_view bytes) {
#if defined(__x86_64__)
    // For a header or a small record, a call into ISA-L costs more than the work. The processor's
    // instruction computes the same function.
    if (bytes.size() <= kShort && kCpu.crc32c) {
      ExtendShort(bytes.data(), bytes.size());
      return *this;
    }
#endif
    state_ = ExtendLong(state_, bytes);
    return *this;
  }

  // The checksum as TFRecord stores it: rotated and offset, so that data which itself holds
  // checksums is not a weak spot.
  uint32_t masked() const { return std::rotr(~state_, 15) + kMaskOffset; }

  // The 4 bytes that, followed by 4 zero bytes, have this checksum.
  static uint32_t Invert(uint32_t masked);

 private:
  static constexpr uint32_t kMaskOffset = 0xA282EAD8;
  static constexpr size_t kShort = 128;

  static uint32_t ExtendLong(uint32_t state, std::string_view bytes);

#if defined(__x86_64__)
  // Assembly, because the intrinsics would need SSE 4.2 turned on for every caller.
  [[gnu::always_inline]] void ExtendShort(const char* data, size_t size) {
    uint64_t wide = state_;
    for (; size >= 8; size -= 8, data += 8) {
      asm volatile("crc32q %1, %0" : "+r"(wide) : "r"(Load<uint64_t>(data)));
    }
    auto state = static_cast<uint32_t>(wide);
    if ((size & 4) != 0) {
      asm volatile("crc32l %1, %0" : "+r"(state) : "r"(Load<uint32_t>(data)));
    }
    if ((size & 2) != 0) {
      asm volatile("crc32w %1, %0" : "+r"(state) : "r"(Load<uint16_t>(data + (size & 4))));
    }
    if ((size & 1) != 0) {
      asm volatile("crc32b %1, %0" : "+r"(state) : "r"(Load<uint8_t>(data + size - 1)));
    }
    state_ = state;
  }
#endif

  uint32_t state_ = 0xFFFFFFFF;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_CRC32C_H_
