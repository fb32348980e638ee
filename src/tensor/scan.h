// The first step of parsing a TensorProto: check all of it, and find its parts.

#ifndef TENWIRE_SRC_TENSOR_SCAN_H_
#define TENWIRE_SRC_TENSOR_SCAN_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "tensor/access.h"
#include "tensor/dtype_table.h"
#include "tenwire/tensor.h"
#include "wire/format.h"
#include "wire/reader.h"
#include "wire/varints.h"

namespace tenwire::internal {

// The wire type of one value of a typed field.
constexpr WireType ValueWireType(uint32_t field) {
  switch (field) {
    case kFloatValues:
    case kComplex64Values:
      return WireType::kFixed32;
    case kDoubleValues:
    case kComplex128Values:
      return WireType::kFixed64;
    case kStringValues:
    case kFloat8Values:
      return WireType::kBytes;
    default:
      return WireType::kVarint;
  }
}

// Where the elements of a well-formed TensorProto are.
struct TensorParts {
  std::string_view content;
  std::string_view float8_values;
  std::array<uint32_t, kFloat8Values + 1> num_values = {};  // By field number.
};

// Takes a proto that is exactly what serialize_tensor writes for one or more numbers, and makes
// `view` a view of it. Returns false for all else, valid or not, which ScanTensor then judges; so
// this can only be wrong by accepting something, and it compares every byte of the header.
[[gnu::always_inline]] inline bool ScanCanonical(std::string_view proto, TensorView& view) {
  const auto byte = [](const char* at) { return static_cast<uint8_t>(*at); };
  const char* at = proto.data();
  const char* end = at + proto.size();
  if (proto.size() < 7 || proto.size() > kMaxMessageBytes || byte(at) != VarintTag(kDTypeField) ||
      byte(at + 2) != BytesTag(kShapeField) || byte(at + 3) >= 0x80 ||
      byte(at + 3) > proto.size() - 7) {
    return false;
  }
  const auto dtype = static_cast<DType>(byte(at + 1));
  const char* shape_end = at + 4 + byte(at + 3);
  auto& dims = TensorAccess::shape(view);
  dims.clear();
  uint64_t count = 1;
  for (at += 4; at != shape_end;) {
    if (shape_end - at < 4 || byte(at) != BytesTag(kDimField) ||
        byte(at + 2) != VarintTag(kDimSizeField)) {
      return false;
    }
    uint64_t size = 0;
    const char* next = ReadVarint(at + 3, shape_end, 4, size);
    if (next == nullptr || next - at != 2 + byte(at + 1)) return false;
    count *= size;
    if (count > kMaxMessageBytes) return false;
    dims.push_back(static_cast<int64_t>(size));
    at = next;
  }
  uint64_t size = 0;
  const char* content = ReadVarint(at + 1, end, 5, size);
  if (byte(at) != BytesTag(kContentField) || content == nullptr || size == 0 ||
      size != static_cast<uint64_t>(end - content) || size != count * InfoOf(dtype).size ||
      dtype == DType::kBool) {
    return false;
  }
  TensorAccess::SetType(view, dtype, count);
  TensorAccess::SetBytes(view, {content, size});
  return true;
}

// Checks `proto` as Protocol Buffers would, and its dtype and shape as TensorFlow would. Sets those
// two in `view`, which is left without elements.
absl::Status ScanTensor(std::string_view proto, TensorView& view, TensorParts& parts);

// Checks the fields of a TensorProto inside another message.
void CheckTensorFields(FieldReader tensor);

// The bytes that the elements of a scanned tensor decode to, up to kHugeSize, without making them.
// Fails as ParseTensor does, but has no fill limit.
absl::StatusOr<uint64_t> MeasureElements(std::string_view proto, const TensorParts& parts,
                                         const TensorView& header);

// Whether bytes of unknown meaning are a TensorProto as writers make them: a dtype, a shape, and
// the values of that dtype, and no other field. If so, sets the dtype and shape of `header`.
bool LooksLikeTensor(std::string_view bytes, TensorView& header);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_TENSOR_SCAN_H_
