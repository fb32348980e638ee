// Unpacks sub-byte elements (int2, uint2, int4, uint4, float4_e2m1fn).
//
// safetensors and DLPack pack several such elements into a byte, least significant bits first:
// element i occupies the ElementBits(dtype) bits from bit i * ElementBits(dtype). TensorFlow and
// TensorView store one element per byte, in the low bits. The unpacked high bits are zero.

#ifndef TENWIRE_PACKED_H_
#define TENWIRE_PACKED_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/dtype.h"
#include "tenwire/tensor.h"

namespace tenwire {

// Unpacks `output.size()` consecutive elements. `packed` must have exactly the bytes that hold
// them, and must not overlap `output`. Unused bits of its last byte are ignored.
absl::Status UnpackElements(DType dtype, std::string_view packed, absl::Span<char> output);

// Returns a row-major copy of a packed tensor whose first element is in the low bits of the byte at
// `first`. `strides` count elements, not bytes, and may be zero or negative.
absl::StatusOr<Tensor> UnpackTensor(DType dtype, const void* first, Shape shape,
                                    absl::Span<const int64_t> strides);

}  // namespace tenwire

#endif  // TENWIRE_PACKED_H_
