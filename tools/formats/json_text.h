#ifndef TENWIRE_TOOLS_FORMATS_JSON_TEXT_H_
#define TENWIRE_TOOLS_FORMATS_JSON_TEXT_H_

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

namespace tenwire::tool {

// Writes JSON, and puts the commas in. Control characters are always escaped, so the text is safe
// on a terminal.
class JsonText {
 public:
  // With `pretty`, for people: in colour, with spaces, and with lines where Open asks for them.
  explicit JsonText(bool pretty = false) : pretty_(pretty) {}

  bool pretty() const { return pretty_; }
  std::string_view text() const { return text_; }
  void Clear() { text_.clear(); }

  JsonText& Open(char bracket, bool lines = false);
  JsonText& Close(char bracket);
  JsonText& Key(std::string_view key);
  JsonText& EndLine();

  // Values. Bytes that are not UTF-8 make Text write what Base64 does.
  JsonText& Text(std::string_view text);
  JsonText& Base64(std::string_view bytes);     // {"$base64": "..."}
  JsonText& RawBase64(std::string_view bytes);  // The string alone.
  JsonText& Word(std::string_view word);
  JsonText& Bool(bool value) { return Word(value ? "true" : "false"); }

  template <std::integral Number>
  JsonText& Integer(Number value) {
    std::array<char, 24> digits;
    return Word({digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr});
  }

  // A finite one has a point or an exponent, and `tenwire write` reads it back exactly. Any other
  // is a string: "Infinity", "-Infinity", "NaN", or the bits of another NaN.
  JsonText& Real(float value);
  JsonText& Real(double value);

  // In place of a value, what is no JSON: a remark for people.
  JsonText& Remark(std::string_view remark);

 private:
  void Separate();
  void BreakLine();
  void AppendString(std::string_view utf8);
  JsonText& Decimal(char* start, char* end);

  bool pretty_;
  std::string text_;
  std::string open_;  // For each open bracket, whether its items are on lines.
  bool first_ = true;
  bool after_key_ = false;
};

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_JSON_TEXT_H_
