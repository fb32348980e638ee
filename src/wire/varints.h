// Varints: one at a time, and packed runs in bulk.

#ifndef TENWIRE_SRC_WIRE_VARINTS_H_
#define TENWIRE_SRC_WIRE_VARINTS_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tenwire::internal {

inline constexpr size_t kMaxVarintBytes = 10;

inline size_t VarintSize(uint64_t value) {
  return (640 - (9 * static_cast<size_t>(std::countl_zero(value | 1)))) / 64;
}

// Returns the end of what it wrote.
inline char* PutVarint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

// Reads a varint of at most `max_bytes` that ends before `end`, and returns its end; null if there
// is none. Bits past the 64th are dropped.
inline const char* ReadVarint(const char* at, const char* end, size_t max_bytes, uint64_t& value) {
  if (at != end && static_cast<uint8_t>(*at) < 0x80) [[likely]] {
    value = static_cast<uint8_t>(*at);
    return at + 1;
  }
  value = 0;
  for (size_t shift = 0; at != end && shift < 7 * max_bytes; shift += 7) {
    const auto byte = static_cast<uint8_t>(*at++);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return at;
  }
  return nullptr;
}

// Spreads the low 56 bits over the low 7 bits of each byte.
inline uint64_t SpreadVarint(uint64_t bits) {
  bits = (bits & 0x000000000FFFFFFF) | ((bits << 4) & 0x0FFFFFFF00000000);
  bits = (bits & 0x00003FFF00003FFF) | ((bits << 2) & 0x3FFF00003FFF0000);
  return (bits & 0x007F007F007F007F) | ((bits << 1) & 0x7F007F007F007F00);
}

// The reverse; the top bit of each byte is dropped.
inline uint64_t SqueezeVarint(uint64_t bytes) {
  bytes = (bytes & 0x007F007F007F007F) | ((bytes & 0x7F007F007F007F00) >> 1);
  bytes = (bytes & 0x00003FFF00003FFF) | ((bytes & 0x3FFF00003FFF0000) >> 2);
  return (bytes & 0x000000000FFFFFFF) | ((bytes & 0x0FFFFFFF00000000) >> 4);
}

// The bulk functions do not branch on each value's length, which real data makes unpredictable.

// The size of the packed run for `values`, which are little-endian int64.
uint64_t PackedSize(std::string_view values);

// Writes that run and returns its end. Needs room for kMaxVarintBytes for each value.
char* PutPacked(char* out, std::string_view values);

// The number of values in a packed run, or nullopt if one is cut short or too long.
std::optional<size_t> CountPacked(std::string_view run);

// Decodes up to `room` values of a run that CountPacked accepts, casting each to T, and returns
// how many. May overwrite the rest of the room. T is bool or an unsigned integer.
template <typename T>
size_t DecodePacked(std::string_view run, T* out, size_t room);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_WIRE_VARINTS_H_
