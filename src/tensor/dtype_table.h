#ifndef TENWIRE_SRC_TENSOR_DTYPE_TABLE_H_
#define TENWIRE_SRC_TENSOR_DTYPE_TABLE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tenwire/dtype.h"

namespace tenwire::internal {

// The fields of TensorProto.
enum TensorField : uint8_t {
  kDTypeField = 1,
  kShapeField = 2,
  kContentField = 4,
  kFloatValues = 5,
  kDoubleValues = 6,
  kIntValues = 7,
  kStringValues = 8,
  kComplex64Values = 9,
  kInt64Values = 10,
  kBoolValues = 11,
  kComplex128Values = 12,
  kHalfValues = 13,
  kResourceValues = 14,
  kVariantValues = 15,
  kUInt32Values = 16,
  kUInt64Values = 17,
  kFloat8Values = 18,
};

// The fields of TensorShapeProto and of its Dim.
inline constexpr uint32_t kDimField = 2;
inline constexpr uint32_t kDimSizeField = 1;
inline constexpr uint32_t kDimNameField = 2;

struct DTypeInfo {
  std::string_view name;  // Empty for a number that is no DType.
  uint8_t size = 0;
  TensorField values = kContentField;  // The typed field that holds its values.
  uint8_t components = 1;
};

// Indexed by DataType number.
inline constexpr std::array<DTypeInfo, 34> kDTypes = {{
    {},
    {"float32", 4, kFloatValues},
    {"float64", 8, kDoubleValues},
    {"int32", 4, kIntValues},
    {"uint8", 1, kIntValues},
    {"int16", 2, kIntValues},
    {"int8", 1, kIntValues},
    {"string", 0, kStringValues},
    {"complex64", 8, kComplex64Values, 2},
    {"int64", 8, kInt64Values},
    {"bool", 1, kBoolValues},
    {"qint8", 1, kIntValues},
    {"quint8", 1, kIntValues},
    {"qint32", 4, kIntValues},
    {"bfloat16", 2, kHalfValues},
    {"qint16", 2, kIntValues},
    {"quint16", 2, kIntValues},
    {"uint16", 2, kIntValues},
    {"complex128", 16, kComplex128Values, 2},
    {"float16", 2, kHalfValues},
    {},
    {},
    {"uint32", 4, kUInt32Values},
    {"uint64", 8, kUInt64Values},
    {"float8_e5m2", 1, kFloat8Values},
    {"float8_e4m3fn", 1, kFloat8Values},
    {"float8_e4m3fnuz", 1, kFloat8Values},
    {"float8_e4m3b11fnuz", 1, kFloat8Values},
    {"float8_e5m2fnuz", 1, kFloat8Values},
    {"int4", 1, kIntValues},
    {"uint4", 1, kIntValues},
    {"int2", 1, kIntValues},
    {"uint2", 1, kIntValues},
    {"float4_e2m1fn", 1, kFloat8Values},
}};

inline const DTypeInfo& InfoOf(DType dtype) {
  const auto number = static_cast<size_t>(dtype);
  return kDTypes[number < kDTypes.size() ? number : 0];
}

inline bool IsDType(int number) {
  return static_cast<size_t>(number) < kDTypes.size() &&
         !kDTypes[static_cast<size_t>(number)].name.empty();
}

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_TENSOR_DTYPE_TABLE_H_
