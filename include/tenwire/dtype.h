#ifndef TENWIRE_DTYPE_H_
#define TENWIRE_DTYPE_H_

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "absl/status/statusor.h"

namespace tenwire {

// The element types, numbered as TensorFlow's DataType. Resource (20) and variant (21) are
// missing: they describe objects inside a running TensorFlow, not data.
enum class DType : uint8_t {
  kFloat = 1,
  kDouble = 2,
  kInt32 = 3,
  kUInt8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kString = 7,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kQInt8 = 11,
  kQUInt8 = 12,
  kQInt32 = 13,
  kBFloat16 = 14,
  kQInt16 = 15,
  kQUInt16 = 16,
  kUInt16 = 17,
  kComplex128 = 18,
  kHalf = 19,
  kUInt32 = 22,
  kUInt64 = 23,
  kFloat8E5M2 = 24,
  kFloat8E4M3FN = 25,
  kFloat8E4M3FNUZ = 26,
  kFloat8E4M3B11FNUZ = 27,
  kFloat8E5M2FNUZ = 28,
  // The sub-byte dtypes store one element per byte, in the low bits. See tenwire/packed.h.
  kInt4 = 29,
  kUInt4 = 30,
  kInt2 = 31,
  kUInt2 = 32,
  kFloat4E2M1FN = 33,
};

// The dtype with TensorFlow's DataType `number`, or why there is none.
absl::StatusOr<DType> DTypeFromNumber(int number);

// The dtype that DTypeName calls `name`, in any letter case.
absl::StatusOr<DType> DTypeFromName(std::string_view name);

// The name in TensorFlow's Python API, such as "float32".
std::string_view DTypeName(DType dtype);

// Bytes in one element; 0 for kString.
size_t ElementSize(DType dtype);

// Bits in the value of one element: 2 or 4 for a sub-byte dtype, otherwise 8 * ElementSize(dtype).
size_t ElementBits(DType dtype);

// Bytes in one number, the unit that has a byte order: half the element for complex types.
size_t ComponentSize(DType dtype);

// The dtype of the C++ type T. Types that C++ lacks, such as bfloat16, are handled as bytes.
template <typename T>
consteval DType DTypeOf() {
  if constexpr (std::same_as<T, float>) {
    return DType::kFloat;
  } else if constexpr (std::same_as<T, double>) {
    return DType::kDouble;
  } else if constexpr (std::same_as<T, std::complex<float>>) {
    return DType::kComplex64;
  } else if constexpr (std::same_as<T, std::complex<double>>) {
    return DType::kComplex128;
  } else if constexpr (std::same_as<T, bool>) {
    return DType::kBool;
  } else {
    static_assert(std::integral<T> && sizeof(T) <= 8, "no dtype matches this type");
    static_assert(!std::same_as<T, char>, "char has no fixed sign; use int8_t or uint8_t");
    constexpr bool kSigned = std::is_signed_v<T>;
    if (sizeof(T) == 1) return kSigned ? DType::kInt8 : DType::kUInt8;
    if (sizeof(T) == 2) return kSigned ? DType::kInt16 : DType::kUInt16;
    if (sizeof(T) == 4) return kSigned ? DType::kInt32 : DType::kUInt32;
    return kSigned ? DType::kInt64 : DType::kUInt64;
  }
}

}  // namespace tenwire

#endif  // TENWIRE_DTYPE_H_
