#include "tenwire/dtype.h"

#include <string>

#include "absl/strings/match.h"
#include "base/text.h"
#include "tensor/dtype_table.h"

namespace tenwire {

using internal::Cat;
using internal::InfoOf;

absl::StatusOr<DType> DTypeFromNumber(int number) {
  constexpr int kResource = 20;
  constexpr int kVariant = 21;
  if (internal::IsDType(number)) return static_cast<DType>(number);
  if (number == kResource || number == kVariant) {
    return absl::InvalidArgumentError(
        Cat("the dtype ", number == kResource ? "resource" : "variant",
            " is not supported: it stands for an object inside TensorFlow; serialize the dense "
            "tensors that the object holds instead"));
  }
  if (number == 0) return absl::InvalidArgumentError("the tensor has no dtype");
  return absl::InvalidArgumentError(Cat("unknown dtype number ", number));
}

absl::StatusOr<DType> DTypeFromName(std::string_view name) {
  std::string known;
  for (size_t number = 0; number < internal::kDTypes.size(); ++number) {
    const absl::string_view candidate = internal::ToAbsl(internal::kDTypes[number].name);
    if (candidate.empty()) continue;
    if (absl::EqualsIgnoreCase(candidate, internal::ToAbsl(name))) {
      return static_cast<DType>(number);
    }
    absl::StrAppend(&known, known.empty() ? "" : ", ", candidate);
  }
  return absl::InvalidArgumentError(
      Cat("unknown dtype ", internal::Quote(name), "; the dtypes are ", known));
}

std::string_view DTypeName(DType dtype) { return InfoOf(dtype).name; }

size_t ElementSize(DType dtype) { return InfoOf(dtype).size; }

size_t ElementBits(DType dtype) {
  switch (dtype) {
    case DType::kInt2:
    case DType::kUInt2:
      return 2;
    case DType::kInt4:
    case DType::kUInt4:
    case DType::kFloat4E2M1FN:
      return 4;
    default:
      return 8 * ElementSize(dtype);
  }
}

size_t ComponentSize(DType dtype) { return InfoOf(dtype).size / InfoOf(dtype).components; }

}  // namespace tenwire
