#include "record/frame.h"

#include <array>
#include <bit>

#include "io/inflater.h"

namespace tenwire::internal {

uint64_t LengthFromChecksum(const char* header) {
  return Crc32c::Invert(Load<uint32_t>(header + 8));
}

int BitsOff(const char* header, uint64_t length) {
  std::array<char, kHeaderSize> intact{};
  PutFrameHeader(intact.data(), length);
  return std::popcount(length ^ FrameLength(header)) +
         std::popcount(Load<uint32_t>(intact.data() + 8) ^ Load<uint32_t>(header + 8));
}

bool MayBeHeaderOf(const char* header, uint64_t length) {
  return FrameLength(header) == length ||
         (!HeaderIsIntact(header) && LengthFromChecksum(header) == length);
}

}  // namespace tenwire::internal

// The length's checksum comes first, because a plain file can start with either magic number.
tenwire::Compression tenwire::DetectCompression(std::string_view start) {
  // One flipped bit must not turn a plain file into a compressed one, or salvage would lose it all.
  const char* header = start.data();
  if (start.size() >= internal::kHeaderSize &&
      (internal::BitsOff(header, internal::FrameLength(header)) <= 1 ||
       internal::BitsOff(header, internal::LengthFromChecksum(header)) <= 1)) {
    return Compression::kNone;
  }
  return internal::CompressionByMagic(start);
}
