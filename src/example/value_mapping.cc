#include "tenwire/value_mapping.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "base/memory.h"
#include "base/text.h"
#include "tenwire/buffer.h"

namespace tenwire {
namespace {

using internal::Cat;
using internal::Load;
using internal::Store;

bool IsInteger(DType dtype) {
  switch (dtype) {
    case DType::kBool:
    case DType::kInt8:
    case DType::kInt16:
    case DType::kInt32:
    case DType::kInt64:
    case DType::kUInt8:
    case DType::kUInt16:
    case DType::kUInt32:
    case DType::kUInt64:
      return true;
    default:
      return false;
  }
}

bool IsReal(DType dtype) {
  return dtype == DType::kFloat || dtype == DType::kDouble || dtype == DType::kHalf ||
         dtype == DType::kBFloat16;
}

float WidenHalf(uint16_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16;
  const uint32_t rest = (bits & 0x7FFFU) << 13;
  if ((bits & 0x7C00) == 0x7C00) return std::bit_cast<float>(sign | 0x7F800000 | rest);
  return std::bit_cast<float>(sign | rest) * 0x1p112F;  // The difference of the exponent biases.
}

float WidenBFloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

template <typename From, typename To>
bool Overflows(From value, To converted) {
  if constexpr (std::is_same_v<From, double>) return std::isinf(converted) && !std::isinf(value);
  if constexpr (std::is_same_v<From, uint64_t>) return converted < 0;
  return false;
}

template <typename From, typename To, typename Widen = std::identity>
absl::Status ConvertEach(const char* from, absl::Span<char> out, Widen widen = {}) {
  for (size_t i = 0; i < out.size() / sizeof(To); ++i) {
    const auto value = Load<From>(from + (i * sizeof(From)));
    const auto converted = static_cast<To>(widen(value));  // NOLINT(bugprone-signed-char-misuse)
    if (Overflows(value, converted)) {
      return absl::OutOfRangeError(
          Cat(+value, " is out of the range of ", DTypeName(DTypeOf<To>())));
    }
    Store(out.data() + (i * sizeof(To)), converted);
  }
  return absl::OkStatus();
}

template <typename To>
absl::Status ConvertIntegers(DType dtype, const char* from, absl::Span<char> out) {
  switch (dtype) {
    case DType::kBool:
      return ConvertEach<uint8_t, To>(from, out, [](uint8_t byte) { return byte != 0; });
    case DType::kInt8:
      return ConvertEach<int8_t, To>(from, out);
    case DType::kInt16:
      return ConvertEach<int16_t, To>(from, out);
    case DType::kInt32:
      return ConvertEach<int32_t, To>(from, out);
    case DType::kUInt8:
      return ConvertEach<uint8_t, To>(from, out);
    case DType::kUInt16:
      return ConvertEach<uint16_t, To>(from, out);
    case DType::kUInt32:
      return ConvertEach<uint32_t, To>(from, out);
    case DType::kUInt64:
      return ConvertEach<uint64_t, To>(from, out);
    default:
      return ConvertEach<int64_t, To>(from, out);
  }
}

}  // namespace

std::optional<DType> ListTypeFor(DType dtype, size_t rank) {
  if (rank > 1) return std::nullopt;
  if (dtype == DType::kString || dtype == DType::kFloat) return dtype;
  // An array of uint8 is an image or a blob, which as varints would grow by half.
  if (dtype == DType::kUInt64 || (dtype == DType::kUInt8 && rank == 1)) return std::nullopt;
  return IsInteger(dtype) ? std::optional(DType::kInt64) : std::nullopt;
}

absl::Status CheckFitsList(DType from, DType list) {
  const bool fits = list == DType::kString
                        ? from == DType::kString
                        : IsInteger(from) || (list == DType::kFloat && IsReal(from));
  if (fits && ListTypeFor(list, 1) == list) return absl::OkStatus();
  return absl::InvalidArgumentError(
      Cat("expected values for a list of ", DTypeName(list), ", but found ", DTypeName(from)));
}

absl::Status ConvertForList(const TensorView& values, DType list, absl::Span<char> out) {
  const DType dtype = values.dtype();
  TENWIRE_RETURN_IF_ERROR(CheckFitsList(dtype, list));
  if (dtype == list) return values.CopyBytesTo(out);
  if (out.size() != values.num_elements() * ElementSize(list)) {
    return absl::InvalidArgumentError(
        Cat("a buffer of ", out.size(), " bytes does not fit ", values.Describe()));
  }
  Tensor plain;
  if (!values.bytes()) {
    TENWIRE_ASSIGN_OR_RETURN(plain, Tensor::CopyOf(values));
  }
  const char* from = (values.bytes() ? values : plain.view()).bytes()->data();
  if (list == DType::kInt64) return ConvertIntegers<int64_t>(dtype, from, out);
  if (dtype == DType::kDouble) return ConvertEach<double, float>(from, out);
  if (dtype == DType::kHalf) return ConvertEach<uint16_t, float>(from, out, WidenHalf);
  if (dtype == DType::kBFloat16) return ConvertEach<uint16_t, float>(from, out, WidenBFloat16);
  return ConvertIntegers<float>(dtype, from, out);
}

}  // namespace tenwire
