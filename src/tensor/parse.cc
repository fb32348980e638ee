// Accepts what tf.io.parse_tensor accepts.

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/memory.h"
#include "base/text.h"
#include "tensor/access.h"
#include "tensor/dtype_table.h"
#include "tensor/elements.h"
#include "tensor/scan.h"
#include "tensor/typed_values.h"
#include "tenwire/tensor_proto.h"

namespace tenwire {
namespace internal {
namespace {

[[gnu::cold, gnu::noinline]] absl::Status WrongContentSize(const TensorView& view, size_t size) {
  return absl::InvalidArgumentError(Cat("the shape does not match the data: ", view.Describe(),
                                        " has ", view.num_elements(), " elements of ",
                                        ElementSize(view.dtype()),
                                        " bytes, but tensor_content has ", size, " bytes"));
}

inline absl::Status CheckContent(std::string_view content, const TensorView& view) {
  uint64_t size = 0;
  if (__builtin_mul_overflow(view.num_elements(), InfoOf(view.dtype()).size, &size) ||
      size != content.size()) {
    return WrongContentSize(view, content.size());
  }
  if (view.dtype() == DType::kBool && !AreCanonicalBools(content)) [[unlikely]] {
    return absl::InvalidArgumentError("a bool tensor has a byte that is neither 0 nor 1");
  }
  return absl::OkStatus();
}

// Sets the dtype and shape of `view`. If the elements lie in `proto` as raw bytes, also checks them
// and points `view` at them; otherwise sets `needs_decoding`.
inline absl::Status Locate(std::string_view proto, const ParseOptions& options, TensorView& view,
                           TensorParts& parts, bool& needs_decoding) {
  TENWIRE_RETURN_IF_ERROR(ScanTensor(proto, view, parts));
  if (options.dtype && *options.dtype != view.dtype()) return view.CheckDType(*options.dtype);
  if (view.num_elements() == 0) return absl::OkStatus();
  if (parts.content.empty() || view.dtype() == DType::kString) [[unlikely]] {
    const std::optional<std::string_view> values = FindRawValues(proto, parts, view);
    needs_decoding = !values;
    TensorAccess::SetBytes(view, values.value_or(std::string_view()));
    return absl::OkStatus();
  }
  TENWIRE_RETURN_IF_ERROR(CheckContent(parts.content, view));
  TensorAccess::SetBytes(view, parts.content);
  return absl::OkStatus();
}

[[gnu::always_inline]] inline bool TakeCanonical(std::string_view proto,
                                                 const ParseOptions& options, TensorView& view) {
  return ScanCanonical(proto, view) && (!options.dtype || *options.dtype == view.dtype());
}

// Replaces the borrowed elements of `tensor` with a copy.
[[gnu::always_inline]] inline absl::Status OwnElements(Tensor& tensor) {
  const std::string_view elements = TensorAccess::data(tensor).view();
  TENWIRE_ASSIGN_OR_RETURN(Buffer storage, Buffer::Allocate(elements.size()));
  Copy(storage.data(), elements.data(), elements.size());
  TensorAccess::SetStorage(tensor, std::move(storage));
  return absl::OkStatus();
}

absl::Status ViewAnyForm(std::string_view proto, const ParseOptions& options, TensorView& view) {
  TensorParts parts;
  bool needs_decoding = false;
  TENWIRE_RETURN_IF_ERROR(Locate(proto, options, view, parts, needs_decoding));
  if (!needs_decoding) return absl::OkStatus();
  return absl::FailedPreconditionError(
      Cat("the elements of ", view.Describe(), " have to be decoded; use ParseTensor"));
}

absl::Status ParseAnyForm(std::string_view proto, const ParseOptions& options, Tensor& tensor) {
  TensorParts parts;
  bool needs_decoding = false;
  TENWIRE_RETURN_IF_ERROR(
      Locate(proto, options, TensorAccess::view(tensor), parts, needs_decoding));
  return needs_decoding
             ? DecodeValues(proto, parts, options.max_fill_bytes, StringBodies::kCopied, tensor)
             : OwnElements(tensor);
}

absl::Status ViewOrParseAnyForm(std::string_view proto, const ParseOptions& options,
                                TensorView& view, Tensor& storage) {
  TensorParts parts;
  bool needs_decoding = false;
  TENWIRE_RETURN_IF_ERROR(Locate(proto, options, view, parts, needs_decoding));
  if (!needs_decoding) return absl::OkStatus();
  Tensor decoded;
  TensorAccess::view(decoded) = view;
  TENWIRE_RETURN_IF_ERROR(
      DecodeValues(proto, parts, options.max_fill_bytes, StringBodies::kBorrowed, decoded));
  storage = std::move(decoded);
  view = storage.view();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<uint64_t> MeasureElements(std::string_view proto, const TensorParts& parts,
                                         const TensorView& header) {
  if (header.num_elements() == 0) return 0;
  if (header.dtype() == DType::kString) return MeasureStringValues(proto, parts, header);
  if (!parts.content.empty()) TENWIRE_RETURN_IF_ERROR(CheckContent(parts.content, header));
  return std::min(std::min(header.num_elements(), kHugeSize) * InfoOf(header.dtype()).size,
                  kHugeSize);
}

bool LooksLikeTensor(std::string_view bytes, TensorView& header) {
  constexpr uint32_t kVersionField = 3;
  if (bytes.size() < 4 || bytes[0] != VarintTag(kDTypeField) || !IsDType(bytes[1]) ||
      bytes[2] != BytesTag(kShapeField)) {
    return false;
  }
  if (ScanCanonical(bytes, header)) return true;
  TensorParts parts;
  if (!ScanTensor(bytes, header, parts).ok() || !MeasureElements(bytes, parts, header).ok()) {
    return false;
  }
  const DTypeInfo& info = InfoOf(header.dtype());
  Fault none;
  for (FieldReader fields(bytes.substr(2), none); fields.Next();) {
    const uint32_t number = fields.number();
    if (fields.tag() != BytesTag(kShapeField) && fields.tag() != VarintTag(kVersionField) &&
        fields.tag() != BytesTag(kContentField) && number != info.values) {
      return false;
    }
  }
  const uint64_t given = parts.num_values[info.values] / info.components;
  if (!parts.content.empty()) return header.num_elements() != 0;
  return given <= header.num_elements() && (given != 0 || header.num_elements() == 0);
}

}  // namespace internal

// These functions build their result in place: moving it would cost as much as parsing it.

absl::StatusOr<TensorView> ViewTensor(std::string_view proto, const ParseOptions& options) {
  absl::StatusOr<TensorView> view(internal::kInPlace);
  if (internal::TakeCanonical(proto, options, *view)) [[likely]]
    return view;
  if (absl::Status status = internal::ViewAnyForm(proto, options, *view); !status.ok()) {
    view = std::move(status);
  }
  return view;
}

absl::StatusOr<Tensor> ParseTensor(std::string_view proto, const ParseOptions& options) {
  absl::StatusOr<Tensor> tensor(internal::kInPlace);
  absl::Status status =
      internal::TakeCanonical(proto, options, internal::TensorAccess::view(*tensor))
          ? internal::OwnElements(*tensor)
          : internal::ParseAnyForm(proto, options, *tensor);
  if (!status.ok()) [[unlikely]]
    tensor = std::move(status);
  return tensor;
}

absl::StatusOr<TensorView> ViewOrParseTensor(std::string_view proto, Tensor& storage,
                                             const ParseOptions& options) {
  absl::StatusOr<TensorView> view(internal::kInPlace);
  if (internal::TakeCanonical(proto, options, *view)) [[likely]]
    return view;
  if (absl::Status status = internal::ViewOrParseAnyForm(proto, options, *view, storage);
      !status.ok()) {
    view = std::move(status);
  }
  return view;
}

}  // namespace tenwire
