#include "formats/json_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <format>
#include <iterator>
#include <limits>
#include <utility>

#include "absl/strings/escaping.h"
#include "formats/json_value.h"
#include "shell/terminal.h"

namespace tenwire::tool {
namespace {

// 0xC2 starts the C1 controls, among others.
bool MayNeedEscape(char letter) {
  return static_cast<uint8_t>(letter) < 0x20 || letter == '"' || letter == '\\' || letter == 0x7F ||
         static_cast<uint8_t>(letter) == 0xC2;
}

template <typename Bits, typename Number>
std::string NameOf(Number value) {
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const auto bits = std::bit_cast<Bits>(value);
  return bits == std::bit_cast<Bits>(std::numeric_limits<Number>::quiet_NaN())
             ? "NaN"
             : Join("0x", absl::Hex(bits));
}

}  // namespace

void JsonText::BreakLine() {
  text_.append("\n").append(2 * static_cast<size_t>(std::ranges::count(open_, 1)), ' ');
}

void JsonText::Separate() {
  if (std::exchange(after_key_, false)) return;
  if (!first_) text_ += ',';
  if (pretty_ && open_.ends_with(1)) {
    BreakLine();
  } else if (pretty_ && !first_) {
    text_ += ' ';
  }
  first_ = false;
}

JsonText& JsonText::Open(char bracket, bool lines) {
  Separate();
  text_ += bracket;
  open_ += lines ? '\1' : '\0';
  first_ = true;
  return *this;
}

JsonText& JsonText::Close(char bracket) {
  const bool lines = open_.ends_with(1);
  open_.pop_back();
  if (pretty_ && lines && !first_) BreakLine();
  text_ += bracket;
  first_ = false;
  return *this;
}

JsonText& JsonText::Key(std::string_view key) {
  Separate();
  const size_t start = text_.size();
  AppendString(key);
  if (pretty_)
    text_.replace(start, std::string::npos,
                  Paint(Stream::kOutput, Colour::kCyan, text_.substr(start)));
  text_ += ':';
  if (pretty_) text_ += ' ';
  after_key_ = true;
  return *this;
}

JsonText& JsonText::EndLine() {
  text_ += '\n';
  first_ = true;
  return *this;
}

void JsonText::AppendString(std::string_view utf8) {
  text_ += '"';
  while (true) {
    const auto plain =
        static_cast<size_t>(std::ranges::find_if(utf8, MayNeedEscape) - utf8.begin());
    text_.append(utf8.data(), plain);
    if (plain == utf8.size()) break;
    const auto byte = static_cast<uint8_t>(utf8[plain]);
    const auto next = static_cast<uint8_t>(byte == 0xC2 ? utf8[plain + 1] : 0);
    if (byte == '"' || byte == '\\' || byte == '\n' || byte == '\t') {
      text_.append({'\\', byte == '\n' ? 'n' : byte == '\t' ? 't' : utf8[plain]});
    } else if (next >= 0xA0) {
      text_.append(utf8, plain, 2);
    } else {
      std::format_to(std::back_inserter(text_), "\\u{:04x}", next == 0 ? byte : next);
    }
    utf8.remove_prefix(plain + (next == 0 ? 1 : 2));
  }
  text_ += '"';
}

JsonText& JsonText::Text(std::string_view text) {
  if (!IsUtf8(text)) return Base64(text);
  Separate();
  AppendString(text);
  return *this;
}

JsonText& JsonText::Base64(std::string_view bytes) {
  return Open('{').Key("$base64").RawBase64(bytes).Close('}');
}

JsonText& JsonText::RawBase64(std::string_view bytes) {
  constexpr size_t kPiece = size_t{3} << 12;
  Word("\"");
  std::string encoded;
  for (size_t at = 0; at < bytes.size(); at += kPiece) {
    absl::Base64Escape(ToAbsl(bytes.substr(at, kPiece)), &encoded);
    text_ += encoded;
  }
  text_ += '"';
  return *this;
}

JsonText& JsonText::Word(std::string_view word) {
  Separate();
  text_ += word;
  return *this;
}

JsonText& JsonText::Decimal(char* start, char* end) {
  Word({start, end});
  if (std::none_of(start, end, [](char letter) { return letter == '.' || letter == 'e'; }))
    text_ += ".0";
  return *this;
}

JsonText& JsonText::Real(float value) {
  if (!std::isfinite(value)) return Text(NameOf<uint32_t>(value));
  // Fewer digits of a large one would look like a number that needs float64. And of all floats,
  // only the shortest form of this small one changes when it is read as a double first.
  if (!pretty_ && (std::abs(value) > 0x1p24F || std::abs(value) == 7.038531e-26F))
    return Real(double{value});
  std::array<char, 32> digits;
  return Decimal(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

JsonText& JsonText::Real(double value) {
  if (!std::isfinite(value)) return Text(NameOf<uint64_t>(value));
  std::array<char, 32> digits;
  return Decimal(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

JsonText& JsonText::Remark(std::string_view remark) {
  return Word(Paint(Stream::kOutput, Colour::kFaint, Printable(remark)));
}

}  // namespace tenwire::tool
