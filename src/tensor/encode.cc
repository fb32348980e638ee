// Writes the bytes of tf.io.serialize_tensor.

#include <cstdint>
#include <optional>

#include "base/output.h"
#include "base/text.h"
#include "tensor/access.h"
#include "tensor/dtype_table.h"
#include "tensor/elements.h"
#include "tenwire/tensor.h"
#include "tenwire/tensor_proto.h"
#include "wire/writer.h"

namespace tenwire {
namespace internal {
namespace {

// A dimension of size 0 has no size field, since proto3 omits default values.
inline size_t DimSize(int64_t size) {
  return size == 0 ? 0 : 1 + VarintSize(static_cast<uint64_t>(size));
}

inline size_t ShapeSize(Shape shape) {
  size_t total = 0;
  for (const int64_t size : shape) total += 2 + DimSize(size);
  return total;
}

// Of the dtype and the shape, as fields.
inline size_t TypeSize(Shape shape) { return 2 + FieldSize(ShapeSize(shape)); }

inline uint64_t ContentSize(const TensorView& view) {
  return view.num_elements() * InfoOf(view.dtype()).size;
}

// Writes all that comes before the elements.
inline char* PutHeader(char* out, const TensorView& view) {
  const Shape shape = view.shape();
  const uint64_t content = ContentSize(view);
  out = PutVarintField(out, kDTypeField, static_cast<uint64_t>(view.dtype()));
  out = PutFieldStart(out, kShapeField, ShapeSize(shape));
  for (const int64_t size : shape) {
    out = PutFieldStart(out, kDimField, DimSize(size));
    if (size != 0) out = PutVarintField(out, kDimSizeField, static_cast<uint64_t>(size));
  }
  return content == 0 ? out : PutFieldStart(out, kContentField, content);
}

// Whether the view's bytes are those of tensor_content. Bools behind a provider cannot be checked.
inline bool IsEncodedAsStored(const TensorView& view) {
  if (view.dtype() != DType::kBool) return TensorAccess::IsPlain(view);
  const std::optional<std::string_view> bytes = view.bytes();
  return bytes && AreCanonicalBools(*bytes);
}

[[gnu::cold, gnu::noinline]] absl::Status TensorTooLarge(const TensorView& view) {
  return TooLargeError(Cat("the tensor ", view.Describe()));
}

}  // namespace
}  // namespace internal

absl::StatusOr<uint64_t> TensorView::EncodedSize() const {
  uint64_t size = internal::TypeSize(shape_);
  if (dtype_ == DType::kString) {
    size += internal::MeasureStrings(strings_);
  } else if (num_elements_ != 0) {
    size += internal::FieldSize(internal::ContentSize(*this));
  }
  if (size > kMaxMessageBytes) [[unlikely]]
    return internal::TensorTooLarge(*this);
  return size;
}

void TensorView::EncodeTo(internal::Output& out) const {
  out.Advance(internal::PutHeader(out.Reserve(), *this));
  if (dtype_ == DType::kString) {
    internal::WriteStrings(out, internal::kStringValues, strings_);
  } else {
    internal::WriteElements(*this, out);
  }
}

absl::StatusOr<EncodedTensor> EncodeTensor(const TensorView& tensor) {
  absl::StatusOr<EncodedTensor> encoded(
      internal::kInPlace);  // A move would cost as much as the rest.
  const Bytes& payload = internal::TensorAccess::data(tensor);
  if (const absl::StatusOr<uint64_t> size = tensor.EncodedSize(); !size.ok()) {
    encoded = size.status();
  } else if (!internal::IsEncodedAsStored(tensor) && tensor.num_elements() != 0) {
    encoded = absl::FailedPreconditionError(
        internal::Cat("the elements of ", tensor.Describe(),
                      " cannot be sent as they lie in memory; use Serialize or SerializeTo"));
  } else {
    encoded->payload = payload;
    encoded->header.resize(*size - payload.size());
    internal::PutHeader(encoded->header.data(), tensor);
  }
  return encoded;
}

absl::StatusOr<absl::InlinedVector<char, 64>> EncodeTensorHeader(const TensorView& tensor) {
  if (tensor.dtype() == DType::kString) return EncodeStringsHeader(tensor);
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t size, tensor.EncodedSize());
  absl::InlinedVector<char, 64> header(size - tensor.byte_size());
  internal::PutHeader(header.data(), tensor);
  return header;
}

absl::StatusOr<absl::InlinedVector<char, 64>> EncodeStringsHeader(const TensorView& tensor) {
  TENWIRE_RETURN_IF_ERROR(tensor.CheckDType(DType::kString));
  absl::InlinedVector<char, 64> header(internal::TypeSize(tensor.shape()));
  internal::PutHeader(header.data(), tensor);
  return header;
}

absl::InlinedVector<char, 8> EncodeStringPrefix(uint32_t size) {
  absl::InlinedVector<char, 8> prefix(internal::FieldSize(size) - size);
  internal::PutFieldStart(prefix.data(), internal::kStringValues, size);
  return prefix;
}

}  // namespace tenwire
