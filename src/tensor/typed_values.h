// Decoding the elements that are not plain tensor_content.

#ifndef TENWIRE_SRC_TENSOR_TYPED_VALUES_H_
#define TENWIRE_SRC_TENSOR_TYPED_VALUES_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "tensor/scan.h"
#include "tenwire/tensor.h"

namespace tenwire::internal {

// The elements of `view`, if its typed field holds them all in one piece, as raw bytes.
std::optional<std::string_view> FindRawValues(std::string_view proto, const TensorParts& parts,
                                              const TensorView& view);

// The size of all strings that a scanned string tensor decodes to, up to kHugeSize.
absl::StatusOr<uint64_t> MeasureStringValues(std::string_view proto, const TensorParts& parts,
                                             const TensorView& view);

enum class StringBodies : uint8_t { kCopied, kBorrowed };

// Gives `tensor`, which has only its dtype and shape, the elements in a scanned `proto`. Extra
// values are dropped; missing ones repeat the last, or are zero if there is none.
absl::Status DecodeValues(std::string_view proto, const TensorParts& parts, uint64_t max_fill_bytes,
                          StringBodies bodies, Tensor& tensor);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_TENSOR_TYPED_VALUES_H_
