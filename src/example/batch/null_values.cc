#include "example/batch/null_values.h"

#include <limits>

#include "base/memory.h"

namespace tenwire::internal {
namespace {

template <typename T>
void FillRepeated(T value, uint64_t count, char* out) {
  for (uint64_t i = 0; i < count; ++i) Store(out + (i * sizeof(T)), value);
}

}  // namespace

void FillNullValues(DType dtype, uint64_t count, char* out) {
  switch (dtype) {
    case DType::kFloat:
    case DType::kComplex64:
      return FillRepeated(std::numeric_limits<float>::quiet_NaN(),
                          dtype == DType::kFloat ? count : 2 * count, out);
    case DType::kDouble:
    case DType::kComplex128:
      return FillRepeated(std::numeric_limits<double>::quiet_NaN(),
                          dtype == DType::kDouble ? count : 2 * count, out);
    case DType::kHalf:
      return FillRepeated<uint16_t>(0x7E00, count, out);
    case DType::kBFloat16:
      return FillRepeated<uint16_t>(0x7FC0, count, out);
    case DType::kFloat8E5M2:
      return FillRepeated<uint8_t>(0x7E, count, out);
    case DType::kFloat8E4M3FN:
      return FillRepeated<uint8_t>(0x7F, count, out);
    case DType::kFloat8E4M3FNUZ:  // These three encode NaN as negative zero.
    case DType::kFloat8E4M3B11FNUZ:
    case DType::kFloat8E5M2FNUZ:
    case DType::kInt8:
    case DType::kQInt8:
      return FillRepeated<uint8_t>(0x80, count, out);
    case DType::kFloat4E2M1FN:
      return FillRepeated<uint8_t>(0x0F, count, out);  // -6.
    case DType::kInt2:
      return FillRepeated<uint8_t>(0x02, count, out);
    case DType::kInt4:
      return FillRepeated<uint8_t>(0x08, count, out);
    case DType::kInt16:
    case DType::kQInt16:
      return FillRepeated(std::numeric_limits<int16_t>::min(), count, out);
    case DType::kInt32:
    case DType::kQInt32:
      return FillRepeated(std::numeric_limits<int32_t>::min(), count, out);
    case DType::kInt64:
      return FillRepeated(std::numeric_limits<int64_t>::min(), count, out);
    default:  // Bool and the unsigned integers.
      return FillRepeated<uint8_t>(0, count * ElementSize(dtype), out);
  }
}

}  // namespace tenwire::internal
