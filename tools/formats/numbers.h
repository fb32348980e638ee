// Numbers as CSV and JSON write them.

#ifndef TENWIRE_TOOLS_FORMATS_NUMBERS_H_
#define TENWIRE_TOOLS_FORMATS_NUMBERS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "formats/json_value.h"
#include "tenwire/dtype.h"

namespace tenwire::tool {

struct Number {
  enum class Kind : uint8_t {
    kNone,
    kBool,
    kInteger,
    kLongInteger,  // Beyond int64.
    kDecimal,
    kNotFinite,  // Spelled as a word.
    kOverflow,   // Beyond float64.
  };

  // Whether float32 would lose whole units of it, as it does of timestamps.
  bool needs_float64() const;

  // Whether it is an int64 that float64 would round, as it does most 64-bit identifiers.
  bool is_beyond_float64() const {
    return kind == Kind::kInteger && (real >= 0x1p63 || static_cast<int64_t>(real) != integer);
  }

  std::string_view text;
  Kind kind = Kind::kNone;
  bool padded = false;  // With a plus or zeros before it, as codes and phone numbers have.
  int64_t integer = 0;
  double real = 0;
};

// Ignores spaces around it, and the letter case of words.
Number ReadNumber(std::string_view text);

// Whether AppendNumber can make this dtype: bool, the plain integers, float32 and float64.
bool HoldsNumbers(DType dtype);

// Appends one little-endian element. Floats are rounded; any other change is an error.
absl::Status AppendNumber(const Number& number, DType dtype, std::string& out);

// The member `key` of `object`, which must be a list of sizes.
absl::StatusOr<std::vector<int64_t>> ReadSizes(const JsonValue& object, std::string_view key);

}  // namespace tenwire::tool

#endif  // TENWIRE_TOOLS_FORMATS_NUMBERS_H_
