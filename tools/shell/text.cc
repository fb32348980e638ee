#include "shell/text.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <format>

namespace tenwire::tool {

absl::Status At(std::string_view place, const absl::Status& status) {
  return status.ok() ? status : absl::Status(status.code(), Join(place, ": ", status.message()));
}

absl::Status Advise(const absl::Status& status, std::string_view advice) {
  return status.ok() ? status : absl::Status(status.code(), Join(status.message(), "; ", advice));
}

absl::Status SystemError(const std::error_code& error, std::string_view action) {
  return absl::UnknownError(Join(action, ": ", error.default_error_condition().message()));
}

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

std::string Printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto byte = static_cast<uint8_t>(text[0]);
    std::string_view letter =
        text.substr(0, static_cast<size_t>(std::max(std::countl_one(byte), 1)));
    uint32_t code = byte & (0x7FU >> letter.size());
    for (const char next : letter.substr(1))
      code = (code << 6) | (static_cast<uint8_t>(next) & 0x3FU);
    if (byte < 0x20 || byte == 0x7F || !IsUtf8(letter)) {
      shown += std::format("\\x{:02x}", byte);
      letter = letter.substr(0, 1);
    } else if ((code >= 0x80 && code < 0xA0) || (code >= 0x202A && code <= 0x202E) ||
               (code >= 0x2066 && code <= 0x2069)) {
      shown += std::format("\\u{:04x}", code);  // The C1 controls, and those of direction.
    } else {
      shown += letter;
    }
    text.remove_prefix(letter.size());
  }
  return shown;
}

std::string_view Shortened(std::string_view text, size_t size) {
  if (text.size() <= size) return text;
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  return text.substr(0, size);
}

std::string Quoted(std::string_view text) {
  const std::string_view start = Shortened(text, 60);
  return Join("\"", start, start.size() < text.size() ? "...\"" : "\"");
}

std::string Plural(uint64_t count, const char* noun) {
  return Join(count, " ", noun, count == 1 ? "" : "s");
}

std::string HumanBytes(uint64_t bytes) {
  if (bytes < 1024) return Plural(bytes, "byte");
  auto value = static_cast<double>(bytes) / 1024;
  const char* prefix = "KMGTPE";
  for (; value >= 1024; ++prefix) value /= 1024;
  return std::format("{:.1f} {}iB", value, *prefix);
}

}  // namespace tenwire::tool
