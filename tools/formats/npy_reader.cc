#include "formats/npy_reader.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "shell/text.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

// Rows are fetched in blocks of about this size: one that stays in the cache, or, in Fortran order,
// one that holds enough rows to use the cache lines they share.
constexpr uint64_t kBlock = uint64_t{256} << 10;
constexpr uint64_t kFortranBlock = uint64_t{16} << 20;

// Empty rows and strings of no width take no room in the file, so its size does not limit them.
absl::Status CheckEmptyItems(const std::string& name, uint64_t count) {
  constexpr uint64_t kMost = uint64_t{1} << 24;
  if (count <= kMost) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(
      name, ": the array has ", count, " empty rows or strings and no data; the limit is ", kMost));
}

}  // namespace

NpyReader::NpyReader(std::unique_ptr<Source> source, std::string name, std::optional<DType> dtype,
                     bool only_raw)
    : source_(std::move(source)),
      file_name_(std::move(name)),
      dtype_(dtype),
      only_raw_(only_raw),
      name_(file_name_) {}

absl::StatusOr<bool> NpyReader::NextArray() {
  if (arrays_ != 0) name_ = absl::StrCat(file_name_, ": after ", Plural(arrays_, "array"));
  TENWIRE_ASSIGN_OR_RETURN(std::optional<NpyHeader> header, ReadNpyHeader(*source_, name_));
  if (!header && arrays_ == 0) return Bad(name_, ": the file is empty");
  if (!header) return false;
  header_ = *std::move(header);
  const absl::StatusOr<DType> dtype = ChooseDType();
  TENWIRE_RETURN_IF_ERROR(dtype.ok() ? StartArray(*dtype) : At(name_, dtype.status()));
  return true;
}

absl::Status NpyReader::StartBareArray(Shape shape) {
  header_.shape.assign(shape.begin(), shape.end());
  return StartArray(*dtype_);
}

absl::Status NpyReader::CheckEnd() {
  TENWIRE_ASSIGN_OR_RETURN(const bool more, NextArray());
  if (!more) return absl::OkStatus();
  return Bad(file_name_,
             ": holds more than one array; `tenwire write FILE` makes a record of each");
}

absl::StatusOr<DType> NpyReader::ChooseDType() const {
  const std::optional<DType> saved = NpyDType(header_);
  if (!dtype_ || dtype_ == saved || (saved && only_raw_)) {
    if (saved) return *saved;
    return absl::InvalidArgumentError(
        "the array holds raw bytes, as NumPy saves bfloat16, float8 and sub-byte types; name the "
        "type with --dtype");
  }
  // A float is never taken for its bits: whoever asks for that expects a conversion.
  const bool bits =
      header_.kind == 'V' || ((header_.kind == 'i' || header_.kind == 'u') &&
                              (NpyKind(*dtype_) == 'V' || NpyKind(*dtype_) == header_.kind));
  if (bits && dtype_ != DType::kString && std::cmp_equal(ElementSize(*dtype_), header_.item_size)) {
    return *dtype_;
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "the array holds ",
      saved ? std::string(DTypeName(*saved)) : absl::StrCat(header_.item_size, "-byte items"),
      ", not the bits of ", std::string(DTypeName(*dtype_)), "; --dtype does not convert values"));
}

absl::Status NpyReader::StartArray(DType dtype) {
  ++arrays_;
  loaded_ = {};
  next_row_ = 0;
  std::vector<int64_t> shape = header_.shape;
  strings_.reset();
  if (dtype == DType::kString) {
    strings_ = std::make_unique<NpyStrings>(header_, name_);
    shape.push_back(header_.item_size);
    dtype = DType::kUInt8;
  }
  // If this product wraps, or there is no count, the view refuses the shape.
  const Bytes bytes(*this, CountElements(shape).value_or(0) * ElementSize(dtype));
  const absl::StatusOr<TensorView> items = TensorView::OfBytes(dtype, bytes, shape, header_.order);
  TENWIRE_RETURN_IF_ERROR(At(name_, items.status()));
  items_ = *items;
  if (strings_ && header_.item_size == 0) {
    TENWIRE_RETURN_IF_ERROR(CheckEmptyItems(name_, *CountElements(header_.shape)));
  }
  const std::optional<uint64_t> present = source_->Remaining();
  return present && *present < items_.byte_size() ? CutShort(*present) : absl::OkStatus();
}

absl::Status NpyReader::LoadIfFortran() {
  if (!header_.fortran_order || header_.shape.size() < 2 || items_.num_elements() == 0) {
    return absl::OkStatus();
  }
  TENWIRE_ASSIGN_OR_RETURN(loaded_, ReadUpTo(*source_, items_.byte_size()));
  if (loaded_.size < items_.byte_size()) return CutShort(loaded_.size);
  TENWIRE_RETURN_IF_ERROR(CheckSubByteRange(loaded_.buffer.view().substr(0, loaded_.size)));
  std::vector<int64_t> strides(items_.shape().size(), 1);
  int64_t stride = header_.item_size;
  for (size_t axis = 0; axis < header_.shape.size(); ++axis) {
    strides[axis] = std::exchange(stride, stride * header_.shape[axis]);
  }
  TENWIRE_ASSIGN_OR_RETURN(items_, TensorView::OfStrided(items_.dtype(), loaded_.buffer.data(),
                                                         items_.shape(), strides, header_.order));
  return absl::OkStatus();
}

absl::StatusOr<TensorView> NpyReader::Whole() {
  if (const absl::Status size = strings_ ? absl::OkStatus() : CheckSize(items_); !size.ok()) {
    return absl::Status(size.code(), absl::StrCat(size.message(), " with `tenwire write --split`"));
  }
  TENWIRE_RETURN_IF_ERROR(LoadIfFortran());
  if (!strings_) return items_;
  TENWIRE_ASSIGN_OR_RETURN(TensorView tensor, strings_->Convert(items_));
  TENWIRE_RETURN_IF_ERROR(CheckSize(tensor));
  return tensor;
}

absl::StatusOr<int64_t> NpyReader::ChooseBlock() {
  if (header_.shape.empty()) return Bad(name_, ": a scalar has no first axis to split along");
  const auto rows = static_cast<uint64_t>(header_.shape[0]);
  if (rows == 0) return 1;
  if (items_.byte_size() == 0) TENWIRE_RETURN_IF_ERROR(CheckEmptyItems(name_, rows));
  if (!strings_) TENWIRE_RETURN_IF_ERROR(CheckSize(*items_.Row(0)));
  TENWIRE_RETURN_IF_ERROR(LoadIfFortran());
  const uint64_t row_size = std::max<uint64_t>(items_.byte_size() / rows, 1);
  return std::max<uint64_t>((loaded_.size != 0 ? kFortranBlock : kBlock) / row_size, 1);
}

absl::StatusOr<TensorView> NpyReader::NextRows(int64_t count) {
  TENWIRE_ASSIGN_OR_RETURN(TensorView rows,
                           items_.Rows(std::exchange(next_row_, next_row_ + count), count));
  if (strings_) return strings_->Convert(rows);
  if (count == 1 && rows.byte_size() > kBlock) return rows;
  if (block_.size() < rows.byte_size()) {
    TENWIRE_ASSIGN_OR_RETURN(block_, Buffer::Allocate(rows.byte_size()));
  }
  TENWIRE_RETURN_IF_ERROR(rows.CopyBytesTo(block_.span().first(rows.byte_size())));
  return TensorView::OfBytes(rows.dtype(), Bytes(block_.data(), rows.byte_size()), rows.shape());
}

absl::Status NpyReader::CheckSize(const TensorView& tensor) const {
  return At(name_, tensor.EncodedSize().status());
}

// Tensors ask for their elements in order, so `offset` is where the file stands.
absl::Status NpyReader::Read(uint64_t offset, absl::Span<char> out) const {
  TENWIRE_ASSIGN_OR_RETURN(const size_t count, source_->ReadFully(out));
  if (count != out.size()) return CutShort(offset + count);
  return CheckSubByteRange({out.data(), count});
}

// TensorFlow ignores the high bits of a sub-byte element, so an integer that needs them, such as a
// byte of packed elements, would silently change its value.
absl::Status NpyReader::CheckSubByteRange(std::string_view bytes) const {
  const DType dtype = items_.dtype();
  const size_t bits = ElementBits(dtype);
  if (bits >= 8 || (header_.kind != 'i' && header_.kind != 'u')) return absl::OkStatus();
  const bool is_signed = header_.kind == 'i' && (dtype == DType::kInt2 || dtype == DType::kInt4);
  const int min_value = is_signed ? -(1 << (bits - 1)) : 0;
  const int max_value = min_value + (1 << bits) - 1;
  for (const char byte : bytes) {
    const int value = header_.kind == 'i' ? static_cast<int8_t>(byte) : static_cast<uint8_t>(byte);
    if (value < min_value || value > max_value) {
      return Bad(name_, ": element value ", value, " is out of range for --dtype ",
                 DTypeName(dtype), "; expected ", min_value, " to ", max_value,
                 ", one element per byte");
    }
  }
  return absl::OkStatus();
}

absl::Status NpyReader::CutShort(uint64_t present) const {
  return absl::DataLossError(absl::StrCat(name_, ": the file is cut short: the header announces ",
                                          items_.byte_size(), " bytes of elements, but only ",
                                          present, " follow"));
}

}  // namespace tenwire::tool
