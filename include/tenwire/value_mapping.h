// How a typed value goes into an Example. No value changes unless a schema asks for it.

#ifndef TENWIRE_VALUE_MAPPING_H_
#define TENWIRE_VALUE_MAPPING_H_

#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "tenwire/dtype.h"
#include "tenwire/tensor.h"

namespace tenwire {

// The dtype of the list that holds a value of this dtype and rank: kString, kInt64 or kFloat. If no
// list can hold it exactly, nullopt: the value is then stored as a serialized tensor.
//
//   Scalars and rank 1 of                               list
//   strings                                             bytes_list
//   bool and integers, but not uint64 or a uint8 array  int64_list
//   float32                                             float_list
std::optional<DType> ListTypeFor(DType dtype, size_t rank);

// Whether a float list would ruin a number that was written without a type. Small ones are rounded,
// as TensorFlow's users expect. Above 2^24 they are timestamps or identifiers, and float32 skips
// whole numbers.
inline bool NeedsFloat64(double value) {
  if (!(std::abs(value) > 0x1p24) || std::isinf(value)) return false;
  return std::abs(value) > std::numeric_limits<float>::max() || static_cast<float>(value) != value;
}

// Says why values of type `from` cannot go into a list of type `list`, even if a schema names it.
// Bool and integers go into both lists of numbers, and real numbers into a float list.
absl::Status CheckFitsList(DType from, DType list);

// Converts all elements of `values` to the kInt64 or kFloat of `list`, little-endian, and must
// exactly fill `out`. Floats are rounded. A value out of range is kOutOfRange.
absl::Status ConvertForList(const TensorView& values, DType list, absl::Span<char> out);

}  // namespace tenwire

#endif  // TENWIRE_VALUE_MAPPING_H_
