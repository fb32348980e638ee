#include "example/batch/column_encoder.h"

#include <algorithm>
#include <array>

#include "base/cpu.h"
#include "example/specs.h"
#include "tensor/elements.h"
#include "tenwire/tensor_proto.h"
#include "tenwire/value_mapping.h"
#include "wire/map_entry.h"

namespace tenwire::internal {
namespace {

constexpr size_t kWidestShort = 256;

// A tensor above this goes from where it is to the output; smaller ones are gathered by the block.
constexpr uint64_t kLargestGathered = uint64_t{64} << 10;

}  // namespace

void ColumnEncoder::Start(const Column& column, StoredType type) {
  column_ = &column;
  type_ = type;
  kind_ = type.tensors ? FeatureKind::kBytes : KindOf(type.dtype);
  validity_ = column.validity.empty() ? nullptr : column.validity.data();
  const auto items = static_cast<uint64_t>(column.values.shape()[0]);
  item_elements_ = items == 0 ? 0 : column.values.num_elements() / items;
  width_ = item_elements_ * ElementSize(type.dtype);
  ChooseForm();
}

void ColumnEncoder::ChooseForm() {
  form_ = Form::kAny;
  const bool varints = kind_ == FeatureKind::kInt64;
  if (type_.in_steps || !column_->offsets.empty() || width_ == 0 || width_ > kWidestShort ||
      column_->key.size() > kLongestShortKey || (varints && item_elements_ != 1)) {
    return;
  }
  // The prefix is what the general path writes before the last bytes of a cell of zeros.
  static constexpr std::array<char, kWidestShort> kZeros = {};
  const TensorView zeros = *TensorView::OfBytes(type_.dtype, Bytes(kZeros.data(), width_),
                                                column_->values.shape().subspan(1));
  const uint64_t tensor_size = type_.tensors ? *zeros.EncodedSize() : 0;
  const size_t value_size = varints ? 1 : width_;
  const FeatureSizes sizes(kind_, type_.tensors ? FieldSize(tensor_size) : value_size);
  prefix_size_ = EntrySize(column_->key.size(), sizes.feature) - value_size;
  prefix_.resize(prefix_size_ + value_size + kOvershoot);
  Output out(absl::MakeSpan(prefix_));
  WriteEntryStart(out, kEntryField, column_->key, sizes.feature);
  out.Advance(sizes.PutStart(out.Reserve()));
  if (type_.tensors) {
    out.Advance(PutFieldStart(out.Reserve(), kValuesField, tensor_size));
    out.Append(zeros);
  }
  form_ = varints ? Form::kVarint : Form::kRaw;
}

bool ColumnEncoder::is_harmless() const {
  const DType given = column_->values.dtype();
  return (is_short() || !type_.tensors) &&
         (given == type_.dtype || (given != DType::kDouble && given != DType::kUInt64));
}

uint64_t ColumnEncoder::Weight() const {
  const TensorView& values = column_->values;
  uint64_t bytes = values.num_elements() * std::max<size_t>(ElementSize(type_.dtype), 1);
  const StringList& strings = values.strings();
  bytes += strings.offsets().empty() ? MeasureStrings(strings) : strings.bodies().size();
  return bytes + (is_short() ? 0 : FirstCell(column_->rows()) * sizeof(uint64_t));
}

inline size_t ColumnEncoder::FirstCell(size_t row) const {
  return type_.in_steps ? static_cast<size_t>(column_->step_offsets[row]) : row;
}

inline size_t ColumnEncoder::FirstItem(size_t cell) const {
  return column_->offsets.empty() ? cell : static_cast<size_t>(column_->offsets[cell]);
}

absl::Status ColumnEncoder::Load(size_t first, size_t count, bool to_measure) {
  first_row_ = first;
  rows_ = count;
  first_cell_ = FirstCell(first);
  first_item_ = FirstItem(first_cell_);
  const size_t cells = FirstCell(first + count) - first_cell_;
  const size_t items = FirstItem(first_cell_ + cells) - first_item_;
  TENWIRE_ASSIGN_OR_RETURN(
      items_, column_->values.Rows(static_cast<int64_t>(first_item_), static_cast<int64_t>(items)));
  if (type_.dtype == DType::kString) return to_measure ? absl::OkStatus() : LoadStrings();
  if (items_.dtype() == type_.dtype) {
    std::optional<std::string_view> plain = items_.bytes();
    // PutShort copies bytes unchanged, so bools other than 0 and 1 go through CopyBytesTo first.
    if (plain && type_.dtype == DType::kBool && is_short() && !AreCanonicalBools(*plain)) {
      plain.reset();
    }
    numbers_ = plain ? plain->data() : nullptr;
    if (plain || (to_measure && kind_ != FeatureKind::kInt64) ||
        (type_.tensors && items_.byte_size() > cells * kLargestGathered)) {
      return absl::OkStatus();
    }
  }
  copy_.resize(items * width_);
  numbers_ = copy_.data();
  if (!type_.tensors) return ConvertForList(items_, type_.dtype, absl::MakeSpan(copy_));
  TENWIRE_RETURN_IF_ERROR(items_.CopyBytesTo(absl::MakeSpan(copy_)));
  TENWIRE_ASSIGN_OR_RETURN(
      items_, TensorView::OfBytes(type_.dtype, Bytes(copy_.data(), copy_.size()), items_.shape()));
  return absl::OkStatus();
}

// Asks a provider for all strings of the block at once.
absl::Status ColumnEncoder::LoadStrings() {
  const StringList& provided = items_.strings();
  if (provided.in_memory()) return absl::OkStatus();
  copy_.resize(provided.bodies().size());
  TENWIRE_RETURN_IF_ERROR(provided.bodies().CopyTo(copy_.data()));
  copy_offsets_.assign(provided.offsets().begin(), provided.offsets().end());
  for (int64_t& offset : copy_offsets_) offset -= provided.offsets().front();
  TENWIRE_ASSIGN_OR_RETURN(const StringList copied,
                           StringList::Packed(copy_offsets_, Bytes(copy_.data(), copy_.size())));
  TensorAccess::SetStrings(items_, copied);
  return absl::OkStatus();
}

absl::StatusOr<TensorView> ColumnEncoder::CellTensor(size_t cell) const {
  const auto first = static_cast<int64_t>(FirstItem(cell) - first_item_);
  if (column_->offsets.empty()) return items_.Row(first);
  const std::array<int64_t, 2> offsets = {first,
                                          static_cast<int64_t>(FirstItem(cell + 1) - first_item_)};
  const bool shaped = !column_->shape_offsets.empty();
  return Column{.key = column_->key,
                .values = items_,
                .offsets = offsets,
                .shapes = column_->shapes,
                .shape_offsets = column_->shape_offsets.subspan(shaped ? cell : 0, 2)}
      .Cell(0);
}

inline std::string_view ColumnEncoder::CellNumbers(size_t cell) const {
  return {numbers_ + ((FirstItem(cell) - first_item_) * width_),
          (FirstItem(cell + 1) - FirstItem(cell)) * width_};
}

inline StringList ColumnEncoder::CellStrings(size_t cell) const {
  return items_.strings().Slice((FirstItem(cell) - first_item_) * item_elements_,
                                (FirstItem(cell + 1) - FirstItem(cell)) * item_elements_);
}

inline absl::StatusOr<uint64_t> ColumnEncoder::MeasureCell(size_t cell) const {
  if (kind_ == FeatureKind::kInt64) return PackedSize(CellNumbers(cell));
  if (kind_ == FeatureKind::kFloat) return (FirstItem(cell + 1) - FirstItem(cell)) * width_;
  if (!type_.tensors) return MeasureStrings(CellStrings(cell));
  TENWIRE_ASSIGN_OR_RETURN(const TensorView tensor, CellTensor(cell));
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t size, tensor.EncodedSize());
  return FieldSize(size);
}

// The size of the Feature or the FeatureList.
inline uint64_t ColumnEncoder::ValueSize(size_t row) const {
  if (!type_.in_steps) return SizesOf(row).feature;
  uint64_t size = 0;
  for (size_t cell = FirstCell(row); cell < FirstCell(row + 1); ++cell) {
    size += FieldSize(SizesOf(cell).feature);
  }
  return size;
}

absl::Status ColumnEncoder::Measure(absl::Span<uint64_t> sizes) {
  if (is_short()) {
    RunTuned([&, numbers = numbers_, prefix = prefix_size_, width = width_] {
      const bool varints = form_ == Form::kVarint;
      const bool nulls = validity_ != nullptr;
      for (size_t i = 0; i < sizes.size(); ++i) {
        const size_t size =
            prefix + (varints ? VarintSize(internal::Load<uint64_t>(numbers + (8 * i))) : width);
        sizes[i] += nulls && column_->IsNull(first_row_ + i) ? 0 : size;
      }
    });
    return absl::OkStatus();
  }
  cell_sizes_.resize(FirstCell(first_row_ + rows_) - first_cell_);
  for (size_t i = 0, row = first_row_; i < rows_; ++i, ++row) {
    if (column_->IsNull(row)) continue;
    for (size_t cell = FirstCell(row); cell < FirstCell(row + 1); ++cell) {
      TENWIRE_ASSIGN_OR_RETURN(const uint64_t size, MeasureCell(cell));
      cell_sizes_[cell - first_cell_] = std::min(size, kMaxMessageBytes);
    }
    sizes[i] += EntrySize(column_->key.size(), ValueSize(row));
  }
  return absl::OkStatus();
}

inline void ColumnEncoder::WriteCell(size_t cell, Output& out) const {
  const FeatureSizes sizes = SizesOf(cell);
  char* at = out.Reserve();
  if (type_.in_steps) at = PutFieldStart(at, kStepField, sizes.feature);
  out.Advance(sizes.PutStart(at));
  if (kind_ == FeatureKind::kInt64) return WriteVarints(out, CellNumbers(cell), sizes.values);
  if (kind_ == FeatureKind::kFloat) return out.Append(CellNumbers(cell));
  if (!type_.tensors) return WriteStrings(out, kValuesField, CellStrings(cell));
  const absl::StatusOr<TensorView> tensor = CellTensor(cell);
  out.Advance(PutFieldStart(out.Reserve(), kValuesField, *tensor->EncodedSize()));
  out.Append(*tensor);
}

void ColumnEncoder::Write(size_t row, Output& out) const {
  row += first_row_;
  if (column_->IsNull(row)) return;
  WriteEntryStart(out, kEntryField, column_->key, ValueSize(row));
  for (size_t cell = FirstCell(row); cell < FirstCell(row + 1); ++cell) WriteCell(cell, out);
}

}  // namespace tenwire::internal
