#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/output.h"
#include "base/text.h"
#include "tensor/access.h"
#include "tensor/dtype_table.h"
#include "tensor/elements.h"
#include "tenwire/tensor.h"

namespace tenwire {
namespace {

using internal::Cat;
using internal::DescribeShape;

bool IsRowMajor(Shape shape, Shape strides, size_t element_size) {
  auto expected = static_cast<int64_t>(element_size);
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] != 1 && strides[axis] != expected) return false;
    expected *= shape[axis];
  }
  return true;
}

absl::Status NoBytesError() {
  return absl::InvalidArgumentError("the elements of a string tensor are strings, not raw bytes");
}

absl::Status MismatchError(const TensorView& view, uint64_t bytes) {
  const size_t size = ElementSize(view.dtype());
  return absl::InvalidArgumentError(
      Cat("the shape does not match the data: ", view.Describe(), " has ", view.num_elements(),
          " elements (", view.byte_size(), " bytes), but the data has ",
          bytes % size == 0 ? Cat(bytes / size, " elements") : Cat(bytes, " bytes")));
}

}  // namespace

std::string internal::DescribeShape(Shape shape) {
  constexpr size_t kLongest = 16;
  return Cat("[", absl::StrJoin(shape.subspan(0, kLongest), ", "),
             shape.size() > kLongest ? ", ...]" : "]");
}

absl::StatusOr<uint64_t> CountElements(Shape shape) {
  if (const std::optional<uint64_t> count = internal::TryCountElements(shape)) return *count;
  if (shape.size() > kMaxRank) {
    return absl::InvalidArgumentError(Cat("the shape has more than ", kMaxRank, " dimensions"));
  }
  return absl::InvalidArgumentError(Cat("the shape ", DescribeShape(shape),
                                        std::ranges::min(shape) < 0
                                            ? " has a negative dimension"
                                            : " overflows: it has 2^63 or more elements"));
}

absl::Status TensorView::Init(DType dtype, Shape shape, std::endian order) {
  if (!internal::IsDType(static_cast<int>(dtype))) {
    return DTypeFromNumber(static_cast<int>(dtype)).status();
  }
  const std::optional<uint64_t> count = internal::TryCountElements(shape);
  if (!count) return CountElements(shape).status();
  num_elements_ = *count;
  dtype_ = dtype;
  shape_.clear();
  for (const int64_t size : shape) shape_.push_back(size);
  int64_t size = 0;
  if (__builtin_mul_overflow(num_elements_, internal::InfoOf(dtype).size, &size)) {
    return absl::InvalidArgumentError(Cat(Describe(), " overflows: it has 2^63 or more bytes"));
  }
  swapped_ = order != std::endian::little && size > 0 && ComponentSize(dtype) > 1;
  return absl::OkStatus();
}

absl::StatusOr<TensorView> TensorView::OfBytes(DType dtype, const Bytes& elements, Shape shape,
                                               std::endian order) {
  absl::StatusOr<TensorView> view(
      internal::kInPlace);  // A move would cost as much as all the rest.
  view->data_ = elements;
  if (absl::Status status = view->Init(dtype, shape, order); !status.ok()) [[unlikely]] {
    view = std::move(status);
  } else if (dtype == DType::kString) [[unlikely]] {
    view = NoBytesError();
  } else if (elements.size() != view->num_elements_ * internal::InfoOf(dtype).size) [[unlikely]] {
    view = MismatchError(*view, elements.size());
  }
  return view;
}

absl::StatusOr<TensorView> TensorView::OfStrided(DType dtype, const void* first, Shape shape,
                                                 absl::Span<const int64_t> strides,
                                                 std::endian order) {
  if (dtype == DType::kString) return NoBytesError();
  if (strides.size() != shape.size()) {
    return absl::InvalidArgumentError(Cat(
        "the shape has ", shape.size(), " dimensions, but there are ", strides.size(), " strides"));
  }
  TensorView view;
  TENWIRE_RETURN_IF_ERROR(view.Init(dtype, shape, order));
  if (view.num_elements_ == 0 || IsRowMajor(shape, strides, ElementSize(dtype))) {
    view.data_ = Bytes(first, view.byte_size());
  } else {
    view.data_ = Bytes(first, 0);
    view.strides_.assign(strides.begin(), strides.end());
  }
  return view;
}

absl::StatusOr<TensorView> TensorView::OfStrings(StringList elements, Shape shape) {
  TensorView view;
  TENWIRE_RETURN_IF_ERROR(view.Init(DType::kString, shape, std::endian::little));
  if (elements.size() != view.num_elements_) {
    return absl::InvalidArgumentError(Cat("the shape does not match the data: ", view.Describe(),
                                          " has ", view.num_elements_,
                                          " elements, but the data has ", elements.size()));
  }
  view.strings_ = elements;
  return view;
}

std::optional<std::string_view> TensorView::bytes() const {
  if (!internal::TensorAccess::IsPlain(*this) || !data_.in_memory()) return std::nullopt;
  return data_.view();
}

absl::Status TensorView::CheckDType(DType wanted) const {
  if (dtype_ == wanted) return absl::OkStatus();
  return absl::InvalidArgumentError(
      Cat("expected a tensor of ", DTypeName(wanted), ", but found ", Describe()));
}

absl::Status TensorView::CheckSpan(DType wanted, size_t alignment) const {
  TENWIRE_RETURN_IF_ERROR(CheckDType(wanted));
  const std::optional<std::string_view> elements = bytes();
  if (elements && reinterpret_cast<uintptr_t>(elements->data()) % alignment == 0) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(Cat(
      "the elements of ", Describe(), " are ",
      elements ? "misaligned" : "not in memory in row-major, little-endian order", "; use CopyTo"));
}

absl::Status TensorView::CopyBytesTo(absl::Span<char> out) const {
  if (dtype_ == DType::kString) return NoBytesError();
  if (out.size() != byte_size()) {
    return absl::InvalidArgumentError(
        Cat(Describe(), " has ", byte_size(), " bytes, but the buffer has ", out.size()));
  }
  internal::Output output(out);
  internal::WriteElements(*this, output);
  return output.status();
}

absl::Status TensorView::CopyBytesTo(Sink& sink) const {
  if (dtype_ == DType::kString) return NoBytesError();
  return internal::StreamTo(sink, byte_size(),
                            [&](internal::Output& out) { internal::WriteElements(*this, out); });
}

absl::StatusOr<TensorView> TensorView::Row(int64_t index) const {
  absl::StatusOr<TensorView> row = Rows(index, 1);
  if (!row.ok()) return row;
  if (!row->strides_.empty()) {
    return OfStrided(dtype_, row->data_.view().data(), shape().subspan(1),
                     Shape(strides_).subspan(1), swapped_ ? std::endian::big : std::endian::little);
  }
  row->shape_.erase(row->shape_.begin());
  return row;
}

absl::StatusOr<TensorView> TensorView::Rows(int64_t first, int64_t count) const {
  if (shape_.empty()) return absl::InvalidArgumentError("a scalar has no first axis to slice");
  if (first < 0 || count < 0 || count > shape_[0] - first) {
    return absl::OutOfRangeError(
        Cat(Describe(), " does not have ", count, " rows from row ", first, " on"));
  }
  TensorView rows = *this;
  rows.shape_[0] = count;
  if (!strides_.empty()) {
    return OfStrided(dtype_, data_.view().data() + (first * strides_[0]), rows.shape_, strides_,
                     swapped_ ? std::endian::big : std::endian::little);
  }
  const uint64_t row_elements =
      shape_[0] == 0 ? 0 : num_elements_ / static_cast<uint64_t>(shape_[0]);
  const uint64_t skipped = static_cast<uint64_t>(first) * row_elements;
  rows.num_elements_ = static_cast<uint64_t>(count) * row_elements;
  if (dtype_ == DType::kString) {
    rows.strings_ = strings_.Slice(skipped, rows.num_elements_);
  } else {
    rows.data_ = data_.Slice(skipped * ElementSize(dtype_), rows.byte_size());
  }
  return rows;
}

absl::StatusOr<TensorView> TensorView::Reshaped(Shape shape) const {
  if (dtype_ == DType::kString) return OfStrings(strings_, shape);
  if (!strides_.empty()) {
    return absl::FailedPreconditionError(Cat(Describe(), " has strides; reshape a copy"));
  }
  return OfBytes(dtype_, data_, shape, swapped_ ? std::endian::big : std::endian::little);
}

std::string TensorView::Describe() const {
  return Cat(DTypeName(dtype_), " ", DescribeShape(shape_));
}

}  // namespace tenwire
