#include "formats/numbers.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "shell/text.h"
#include "tenwire/value_mapping.h"

namespace tenwire::tool {
namespace {

using Kind = Number::Kind;

bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }

Number ReadWord(Number number, std::string_view unsigned_part) {
  const auto is = [&](const char* word) {
    return absl::EqualsIgnoreCase(ToAbsl(unsigned_part), word);
  };
  if (is("nan") || is("inf") || is("infinity")) {
    number.kind = Kind::kNotFinite;
    number.real = is("nan") ? std::numeric_limits<double>::quiet_NaN()
                            : std::numeric_limits<double>::infinity();
    if (number.text[0] == '-') number.real = -number.real;
  } else if (unsigned_part == number.text && (is("true") || is("false"))) {
    number.kind = Kind::kBool;
    number.real = static_cast<double>(number.integer = is("true") ? 1 : 0);
  }
  return number;
}

// The fast path: up to 15 digits with at most one point between them. Their integer and the power
// of ten are then exact as doubles, so one division rounds as from_chars does.
inline bool ReadShort(std::string_view digits, Number& number) {
  static constexpr std::array<double, 15> kPowers = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  if (digits.size() > kPowers.size()) return false;
  int64_t value = 0;
  const char* at = digits.begin();
  const auto read = [&] {
    for (; at != digits.end() && IsDigit(*at); ++at) value = (10 * value) + (*at - '0');
  };
  read();
  const bool negative = number.text[0] == '-';
  if (at == digits.end()) {
    number.kind = Kind::kInteger;
    number.integer = negative ? -value : value;
    number.real = static_cast<double>(value);
  } else {
    const char* point = at++;
    read();
    if (*point != '.' || at != digits.end() || digits.size() == 1) return false;
    number.kind = Kind::kDecimal;
    number.real = static_cast<double>(value) / kPowers[static_cast<size_t>(at - point - 1)];
  }
  number.real = std::copysign(number.real, negative ? -1 : 1);
  return true;
}

Number ReadLong(Number number, const char* start) {
  const char* stop = number.text.end();
  const auto [integer_end, integer_error] = std::from_chars(start, stop, number.integer);
  const auto [end, error] = std::from_chars(start, stop, number.real);
  if (end != stop || error == std::errc::invalid_argument) return number;
  if (error != std::errc()) number.real = std::strtod(std::string(number.text).c_str(), nullptr);
  if (integer_end == stop) {
    number.kind = integer_error == std::errc() ? Kind::kInteger : Kind::kLongInteger;
  } else {
    number.kind = std::isinf(number.real) ? Kind::kOverflow : Kind::kDecimal;
  }
  return number;
}

template <typename T>
absl::Status Append(T value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(value));
  return absl::OkStatus();
}

absl::Status OutOfRange(const Number& number, DType dtype) {
  return Bad(Quoted(number.text), " is out of the range of ", DTypeName(dtype));
}

template <typename T>
absl::Status AppendInteger(const Number& number, DType dtype, std::string& out) {
  constexpr double kExact = 0x1p53;
  int64_t value = number.integer;
  if (uint64_t large = 0; number.kind == Kind::kLongInteger) {
    const auto [end, error] = std::from_chars(number.text.begin(), number.text.end(), large);
    return error == std::errc() && dtype == DType::kUInt64 ? Append(large, out)
                                                           : OutOfRange(number, dtype);
  }
  if (number.kind != Kind::kInteger && number.kind != Kind::kBool) {
    // Programs write 3.0 for an integer in a column that has gaps.
    if (!(std::abs(number.real) < kExact) || number.real != std::trunc(number.real)) {
      return Bad(Quoted(number.text), " is not an integer");
    }
    value = static_cast<int64_t>(number.real);
  }
  if (!std::in_range<T>(value) || (dtype == DType::kBool && value > 1))
    return OutOfRange(number, dtype);
  return Append(static_cast<T>(value), out);
}

}  // namespace

bool Number::needs_float64() const { return kind == Kind::kOverflow || NeedsFloat64(real); }

Number ReadNumber(std::string_view text) {
  if (text.starts_with(' ') || text.ends_with(' '))
    text = ToStd(absl::StripAsciiWhitespace(ToAbsl(text)));
  Number number = {.text = text};
  if (text.empty()) return number;
  const size_t sign = static_cast<size_t>(text[0] == '-') + static_cast<size_t>(text[0] == '+');
  const std::string_view digits(text.data() + sign, text.size() - sign);
  if (digits.empty()) return number;
  if (!IsDigit(digits[0]) && digits[0] != '.') return ReadWord(number, digits);
  if (!ReadShort(digits, number))
    number = ReadLong(number, text[0] == '+' ? digits.data() : text.data());
  number.padded = (digits.size() > 1 && digits[0] == '0' && IsDigit(digits[1])) ||
                  (text[0] == '+' && number.kind == Kind::kInteger);
  return number;
}

bool HoldsNumbers(DType dtype) {
  std::string unused;
  return AppendNumber({.text = "0", .kind = Kind::kInteger}, dtype, unused).ok();
}

absl::Status AppendNumber(const Number& number, DType dtype, std::string& out) {
  if (number.kind == Kind::kNone) return Bad(Quoted(number.text), " is not a number");
  const auto overflows = [&](double value) {
    return std::isinf(value) && number.kind != Kind::kNotFinite;
  };
  switch (dtype) {
    case DType::kFloat: {
      const auto value = static_cast<float>(number.real);
      return overflows(value) ? OutOfRange(number, dtype) : Append(value, out);
    }
    case DType::kDouble:
      return overflows(number.real) ? OutOfRange(number, dtype) : Append(number.real, out);
    case DType::kInt64:
      return AppendInteger<int64_t>(number, dtype, out);
    case DType::kInt32:
      return AppendInteger<int32_t>(number, dtype, out);
    case DType::kInt16:
      return AppendInteger<int16_t>(number, dtype, out);
    case DType::kInt8:
      return AppendInteger<int8_t>(number, dtype, out);
    case DType::kUInt64:
      return AppendInteger<uint64_t>(number, dtype, out);
    case DType::kUInt32:
      return AppendInteger<uint32_t>(number, dtype, out);
    case DType::kUInt16:
      return AppendInteger<uint16_t>(number, dtype, out);
    case DType::kUInt8:
    case DType::kBool:
      return AppendInteger<uint8_t>(number, dtype, out);
    default:
      return Bad("the elements of ", DTypeName(dtype), " cannot be given as numbers");
  }
}

absl::StatusOr<std::vector<int64_t>> ReadSizes(const JsonValue& object, std::string_view key) {
  const JsonValue* list = object.Find(key);
  if (list == nullptr || list->type != JsonValue::Type::kArray)
    return Bad("it has no list ", Quoted(key));
  std::vector<int64_t> sizes;
  for (const JsonValue& item : list->children()) {
    const Number number = ReadNumber(item.text);
    if (item.type != JsonValue::Type::kWord || number.kind != Kind::kInteger ||
        number.integer < 0) {
      return Bad(Quoted(key), " holds ", Quoted(item.text), ", which is not a size");
    }
    sizes.push_back(number.integer);
  }
  return sizes;
}

}  // namespace tenwire::tool
