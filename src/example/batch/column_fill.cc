// The second pass of a ColumnDecoder: copying the values of cells that are known to be good.

#include <algorithm>

#include "base/memory.h"
#include "example/batch/column_decoder.h"
#include "example/batch/null_values.h"
#include "tensor/scan.h"
#include "tenwire/tensor_proto.h"
#include "wire/varints.h"

namespace tenwire::internal {

void ColumnDecoder::Place(Carver& memory) {
  if (scalar_) return;
  const bool strings = element_size_ == 0;
  const bool shapes = tensors_ && !stacks_;
  step_offsets_ = memory.Take<int64_t>(spec_.in_steps ? rows_ + 1 : 0);
  offsets_ = memory.Take<int64_t>(stacks_ ? 0 : measured_.cells + 1);
  shape_offsets_ = memory.Take<int64_t>(shapes ? measured_.cells + 1 : 0);
  shapes_ = memory.Take<int64_t>(shapes ? measured_.dims : 0);
  string_views_ = memory.Take<std::string_view>(borrows() ? measured_.values : 0);
  if (borrows()) return;
  string_offsets_ = memory.Take<int64_t>(strings ? measured_.values + 1 : 0);
  values_ = memory.Take<char>(strings ? measured_.string_bytes
                                      : std::min(measured_.values, kHugeSize) * element_size_);
}

absl::Status ColumnDecoder::Finish(absl::Span<const std::string_view> cells, Column& column) {
  if (scalar_) {
    measured_ = {rows_, rows_};
    return Describe(column);
  }
  filled_ = {};
  if (spec_.in_steps) step_offsets_[0] = 0;
  if (!stacks_) offsets_[0] = 0;
  if (!stacks_ && tensors_) shape_offsets_[0] = 0;
  if (element_size_ == 0 && !borrows()) string_offsets_[0] = 0;
  for (size_t row = 0; row < rows_; ++row) {
    constexpr size_t kAhead = 8;
    if (row + kAhead < rows_) __builtin_prefetch(cells[row + kAhead].data());
    TENWIRE_RETURN_IF_ERROR(FillRow(cells[row]));
    if (spec_.in_steps) step_offsets_[row + 1] = static_cast<int64_t>(filled_.cells);
  }
  return Describe(column);
}

absl::Status ColumnDecoder::FillRow(std::string_view cell) {
  List list;
  if (whole_records_) {
    if (tensors_) return FillTensor(cell);
    FillString(cell);
  } else if (spec_.in_steps) {
    for (std::string_view feature; TakeField(cell, BytesTag(kStepField), feature);) {
      OpenList(feature, list);
      TENWIRE_RETURN_IF_ERROR(FillList(list));
    }
  } else if (cell.data() == nullptr) {
    FillNull();
  } else {
    OpenList(cell, list);
    return FillList(list);
  }
  return absl::OkStatus();
}

[[gnu::always_inline]] inline absl::Status ColumnDecoder::FillList(const List& list) {
  if (kind_ == FeatureKind::kInt64) {
    filled_.values += DecodePacked(list.body, reinterpret_cast<uint64_t*>(values_) + filled_.values,
                                   measured_.values - filled_.values);
  } else if (kind_ == FeatureKind::kFloat) {
    Copy(values_ + (filled_.values * sizeof(float)), list.body.data(), list.body.size());
    filled_.values += list.body.size() / sizeof(float);
  } else {
    std::string_view rest = list.body;
    for (std::string_view value; TakeField(rest, BytesTag(kValuesField), value);) {
      if (tensors_) return FillTensor(value);
      FillString(value);
    }
    if (tensors_) [[unlikely]]
      FillEmptyShape();
  }
  EndCell();
  return absl::OkStatus();
}

absl::Status ColumnDecoder::FillTensor(std::string_view proto) {
  TensorView view;
  Tensor decoded;
  if (!ScanCanonical(proto, view)) {
    // The limit for the batch was applied when the tensor was measured.
    TENWIRE_ASSIGN_OR_RETURN(decoded, ParseTensor(proto, {.max_fill_bytes = UINT64_MAX}));
    view = decoded.view();
  }
  if (element_size_ == 0) {
    for (const std::string_view value : decoded.strings()) FillString(value);
  } else {
    const std::string_view elements = TensorAccess::data(view).view();
    Copy(values_ + (filled_.values * element_size_), elements.data(), elements.size());
    filled_.values += view.num_elements();
  }
  if (!stacks_) {
    std::ranges::copy(view.shape(), shapes_ + filled_.dims);
    filled_.dims += view.shape().size();
  }
  EndCell();
  return absl::OkStatus();
}

// Writes the shape of an empty list: that of the spec with 0 for each -1, or else [0].
[[gnu::cold]] void ColumnDecoder::FillEmptyShape() {
  if (stacks_) return;
  if (!spec_.shape) {
    shapes_[filled_.dims++] = 0;
    return;
  }
  for (const int64_t size : *spec_.shape) shapes_[filled_.dims++] = std::max<int64_t>(size, 0);
}

[[gnu::always_inline]] inline void ColumnDecoder::FillString(std::string_view value) {
  if (borrows()) {
    std::construct_at(string_views_ + filled_.values++, value);
    return;
  }
  char* to = values_ + filled_.string_bytes;
  filled_.string_bytes += value.size();
  string_offsets_[++filled_.values] = static_cast<int64_t>(filled_.string_bytes);
  Copy(to, value.data(), value.size());
}

void ColumnDecoder::FillNull() {
  if (element_size_ == 0) {
    for (uint64_t i = 0; i < elements_; ++i) FillString("");
  } else if (elements_ != 0) {
    FillNullValues(spec_.dtype, elements_, values_ + (filled_.values * element_size_));
    filled_.values += elements_;
  }
  if (tensors_ && !stacks_) shapes_[filled_.dims++] = 0;
  EndCell();
}

[[gnu::always_inline]] inline void ColumnDecoder::EndCell() {
  ++filled_.cells;
  if (stacks_) return;
  offsets_[filled_.cells] = static_cast<int64_t>(filled_.values);
  if (tensors_) shape_offsets_[filled_.cells] = static_cast<int64_t>(filled_.dims);
}

absl::Status ColumnDecoder::Describe(Column& column) const {
  column.key = spec_.key;
  column.storage = tensors_ ? Column::Storage::kTensor : Column::Storage::kList;
  if (has_nulls_) column.validity = {validity_, (rows_ + 7) / 8};
  if (spec_.in_steps) column.step_offsets = {step_offsets_, rows_ + 1};
  if (!stacks_) column.offsets = {offsets_, measured_.cells + 1};
  if (!stacks_ && tensors_) {
    column.shapes = {shapes_, measured_.dims};
    column.shape_offsets = {shape_offsets_, measured_.cells + 1};
  }
  TensorView& values = column.values;
  auto& shape = TensorAccess::shape(values);
  shape[0] = static_cast<int64_t>(stacks_ ? measured_.cells : measured_.values);
  if (stacks_) shape.insert(shape.end(), spec_.shape->begin(), spec_.shape->end());
  TensorAccess::SetType(values, spec_.dtype, measured_.values);
  if (element_size_ != 0) {
    TensorAccess::SetBytes(values, {values_, measured_.values * element_size_});
    return absl::OkStatus();
  }
  if (borrows()) {
    TensorAccess::SetStrings(values, absl::MakeConstSpan(string_views_, measured_.values));
    return absl::OkStatus();
  }
  TENWIRE_ASSIGN_OR_RETURN(const StringList strings,
                           StringList::Packed({string_offsets_, measured_.values + 1},
                                              Bytes(values_, measured_.string_bytes)));
  TensorAccess::SetStrings(values, strings);
  return absl::OkStatus();
}

}  // namespace tenwire::internal
