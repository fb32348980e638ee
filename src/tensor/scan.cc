#include "tensor/scan.h"

#include <optional>

#include "tensor/access.h"
#include "wire/reader.h"

namespace tenwire::internal {
namespace {

using Dims = std::remove_reference_t<decltype(TensorAccess::shape(std::declval<TensorView&>()))>;

[[gnu::always_inline]] inline void ScanShape(FieldReader shape, Dims& dims) {
  while (shape.Next()) {
    if (shape.tag() != BytesTag(kDimField)) continue;
    int64_t size = 0;
    for (FieldReader dim = shape.Nested(); dim.Next();) {
      if (dim.tag() == VarintTag(kDimSizeField)) size = static_cast<int64_t>(dim.varint());
      if (dim.tag() == BytesTag(kDimNameField)) dim.CheckUtf8();
    }
    if (dims.size() <= kMaxRank) dims.push_back(size);  // One too many is enough to refuse it.
  }
}

// Resources and variants are never read, but TensorFlow refuses a tensor of any dtype in which
// their fields are malformed.
// NOLINTBEGIN(misc-no-recursion): FieldReader bounds the depth.
void CheckVariant(FieldReader variant);

void CheckResource(FieldReader resource) {
  while (resource.Next()) {
    if (resource.type() != WireType::kBytes) continue;
    if (resource.number() <= 3 || resource.number() == 5) resource.CheckUtf8();
    if (resource.number() != 6) continue;
    for (FieldReader dtype_and_shape = resource.Nested(); dtype_and_shape.Next();) {
      Dims unused;
      if (dtype_and_shape.tag() == BytesTag(2)) ScanShape(dtype_and_shape.Nested(), unused);
    }
  }
}

// Returns the number of the dtype.
int ScanFields(FieldReader tensor, Dims& dims, TensorParts& parts) {
  int dtype = 0;
  while (tensor.Next()) {
    const uint32_t number = tensor.number();
    if (tensor.tag() == VarintTag(kDTypeField)) {
      dtype = static_cast<int>(tensor.varint());
    } else if (tensor.tag() == BytesTag(kShapeField)) {
      ScanShape(tensor.Nested(), dims);
    } else if (tensor.tag() == BytesTag(kContentField)) {
      parts.content = tensor.bytes();
    } else if (tensor.tag() == BytesTag(kFloat8Values)) {
      parts.float8_values = tensor.bytes();
      parts.num_values[number] = static_cast<uint32_t>(tensor.bytes().size());
    } else if (number == kResourceValues || number == kVariantValues) {
      if (tensor.type() != WireType::kBytes) continue;
      (number == kResourceValues ? CheckResource : CheckVariant)(tensor.Nested());
    } else if (number >= kFloatValues && number <= kUInt64Values &&
               tensor.Holds(ValueWireType(number))) {
      parts.num_values[number] += static_cast<uint32_t>(tensor.CountValues(ValueWireType(number)));
    }
  }
  return dtype;
}

void CheckVariant(FieldReader variant) {
  while (variant.Next()) {
    if (variant.tag() == BytesTag(1)) variant.CheckUtf8();
    if (variant.tag() == BytesTag(3)) CheckTensorFields(variant.Nested());
  }
}

}  // namespace

void CheckTensorFields(FieldReader tensor) {
  Dims dims;
  TensorParts parts;
  ScanFields(tensor, dims, parts);
}
// NOLINTEND(misc-no-recursion)

absl::Status ScanTensor(std::string_view proto, TensorView& view, TensorParts& parts) {
  Dims& dims = TensorAccess::shape(view);
  dims.clear();
  Fault fault;
  const int dtype = ScanFields(FieldReader(proto, fault), dims, parts);
  if (fault.found()) [[unlikely]]
    return fault.ToStatus("TensorProto", proto);
  if (!IsDType(dtype)) [[unlikely]]
    return DTypeFromNumber(dtype).status();
  const std::optional<uint64_t> count = TryCountElements(dims);
  if (!count) [[unlikely]]
    return CountElements(dims).status();
  TensorAccess::SetType(view, static_cast<DType>(dtype), *count);
  return absl::OkStatus();
}

}  // namespace tenwire::internal
