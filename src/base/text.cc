#include "base/text.h"

#include <cstddef>
#include <cstdint>

#include "absl/strings/escaping.h"
#include "base/memory.h"

namespace tenwire::internal {
namespace {

// Returns the size of the multi-byte character at the start of `text`, or 0 if it is malformed.
size_t CharacterSize(std::string_view text) {
  const auto byte = [&](size_t index) { return static_cast<uint8_t>(text[index]); };
  const uint8_t lead = byte(0);
  const size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < size) return 0;
  const uint8_t lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const uint8_t highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < lowest || byte(1) > highest) return 0;
  for (size_t i = 2; i < size; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  return size;
}

absl::Status Reworded(const absl::Status& status, const std::string& message) {
  absl::Status reworded(status.code(), message);
  status.ForEachPayload(
      [&](absl::string_view type, const absl::Cord& value) { reworded.SetPayload(type, value); });
  return reworded;
}

}  // namespace

absl::Status At(std::string_view place, const absl::Status& status) {
  return Reworded(status, Cat(place, ": ", status.message()));
}

absl::Status Adding(const absl::Status& status, std::string_view more) {
  return Reworded(status, Cat(status.message(), "; ", more));
}

std::string Quote(std::string_view text) {
  constexpr size_t kLongest = 100;
  const std::string_view shown = text.substr(0, kLongest);
  return Cat(
      "\"",
      IsUtf8(shown) ? absl::Utf8SafeCHexEscape(ToAbsl(shown)) : absl::CHexEscape(ToAbsl(shown)),
      text.size() > kLongest ? "\"..." : "\"");
}

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    size_t step = 1;
    if (text.size() >= 8 && (Load<uint64_t>(text.data()) & kHighBits) == 0) {
      step = 8;
    } else if (static_cast<uint8_t>(text[0]) >= 0x80) {
      step = CharacterSize(text);
      if (step == 0) return false;
    }
    text.remove_prefix(step);
  }
  return true;
}

}  // namespace tenwire::internal
