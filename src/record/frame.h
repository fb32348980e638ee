// A record in a file: u64 length, u32 checksum of the length, payload, u32 checksum of the payload.

#ifndef TENWIRE_SRC_RECORD_FRAME_H_
#define TENWIRE_SRC_RECORD_FRAME_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/memory.h"
#include "record/crc32c.h"
#include "tenwire/compression.h"

namespace tenwire::internal {

inline constexpr size_t kHeaderSize = 12;
inline constexpr size_t kFooterSize = 4;
inline constexpr size_t kFrameOverhead = kHeaderSize + kFooterSize;

// No record is longer, and sums of such lengths cannot wrap.
inline constexpr uint64_t kLongestRecord = uint64_t{1} << 62;

inline char* PutFrameHeader(char* out, uint64_t length) {
  Store(out, length);
  Store(out + 8, Crc32c().Extend({out, 8}).masked());
  return out + kHeaderSize;
}

inline uint64_t FrameLength(const char* header) { return Load<uint64_t>(header); }

inline bool HeaderIsIntact(const char* header) {
  return Crc32c().Extend({header, 8}).masked() == Load<uint32_t>(header + 8);
}

// The only length below 2^32 that has the checksum in `header`: what the length was, if the damage
// spared the checksum.
uint64_t LengthFromChecksum(const char* header);

// The number of bits in which `header` differs from the intact one for `length`.
int BitsOff(const char* header, uint64_t length);

// Whether `header` is the one for `length`, or is damaged and has one half of that one.
bool MayBeHeaderOf(const char* header, uint64_t length);

// Whether the footer after the `length` bytes at `payload` matches them.
[[gnu::always_inline]] inline bool PayloadIsIntact(const char* payload, size_t length) {
  return Crc32c().Extend({payload, length}).masked() == Load<uint32_t>(payload + length);
}

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_FRAME_H_
