// The vocabulary of the Protocol Buffers wire format.

#ifndef TENWIRE_SRC_WIRE_FORMAT_H_
#define TENWIRE_SRC_WIRE_FORMAT_H_

#include <cstdint>

namespace tenwire::internal {

enum class WireType : uint8_t {
  kVarint = 0,
  kFixed64 = 1,
  kBytes = 2,
  kStartGroup = 3,
  kEndGroup = 4,
  kFixed32 = 5,
};

constexpr uint32_t Tag(uint32_t number, WireType type) {
  return number << 3 | static_cast<uint32_t>(type);
}
constexpr uint32_t VarintTag(uint32_t number) { return Tag(number, WireType::kVarint); }
constexpr uint32_t BytesTag(uint32_t number) { return Tag(number, WireType::kBytes); }

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_WIRE_FORMAT_H_
