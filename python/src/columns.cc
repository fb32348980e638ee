#include "columns.h"

#include "arrow.h"
#include "errors.h"
#include "rows.h"

namespace tenwire::python {
namespace {

// Returns the storage that a decoder recorded in the metadata of the column's dtype, if any.
Column::Storage GetMarkedStorage(nb::handle column) {
  if (PyArray_CheckExact(column.ptr()) &&
      PyDataType_METADATA(PyArray_DESCR(AsArray(column))) == nullptr) {
    return Column::Storage::kByValue;
  }
  const nb::object is_tensor = Helper("get_storage_mark")(column);
  if (is_tensor.is_none()) return Column::Storage::kByValue;
  return nb::cast<bool>(is_tensor) ? Column::Storage::kTensor : Column::Storage::kList;
}

// Whether every cell of `column` has the shape [0].
bool HasOnlyEmptyLists(const Column& column) {
  const Shape shape = column.values.shape();
  return shape.size() == (column.offsets.empty() ? 2 : 1) && shape.back() == 0 &&
         column.shape_offsets.empty();
}

// Gives a column of empty Python lists the rank of its key's tensors.
void FitEmptyLists(const BatchEncoder& encoder, Column& column) {
  const Shape given = column.values.shape();
  if (given.size() != (column.offsets.empty() ? 2 : 1) || !column.shape_offsets.empty()) return;
  auto shape = encoder.GetEmptyShape(column.key, !column.step_offsets.empty());
  if (!shape) return;
  if (column.offsets.empty()) shape->insert(shape->begin(), given[0]);
  column.values = Take(column.values.Reshaped(*shape));
  column.storage = Column::Storage::kTensor;
}

}  // namespace

Columns::Columns(nb::handle batch, const BatchEncoder& encoder) {
  if (const auto decoded = GetArrowColumns(batch)) {
    values_.emplace_back().owner = nb::borrow(batch);
    columns_.assign(decoded->begin(), decoded->end());
    return;
  }
  ForEachItem(batch, [&](std::string_view key, nb::handle object) {
    At("feature", key, [&] { Add(keys_.emplace_back(key), object, encoder); });
  });
}

void Columns::Add(std::string_view key, nb::handle object, const BatchEncoder& encoder) {
  const FeatureSpec* spec = encoder.schema().Find(key);
  const bool in_steps = spec != nullptr && spec->in_steps;
  Column column = {.key = key, .values = {}};
  nb::object values = nb::borrow(object);
  if (!PyArray_CheckExact(object.ptr()) || PyArray_ISOBJECT(AsArray(object)) || in_steps) {
    const nb::object parts = Helper("take_apart")(object, nb::bool_(in_steps));
    values = parts.attr("values");
    column.offsets = CopyOffsets(nb::getattr(parts, "offsets"));
    column.step_offsets = CopyOffsets(nb::getattr(parts, "step_offsets"));
    column.shapes = CopyOffsets(nb::getattr(parts, "shapes"));
    column.shape_offsets = CopyOffsets(nb::getattr(parts, "shape_offsets"));
    if (const nb::object bits = parts.attr("validity"); !bits.is_none()) {
      const std::string_view bytes =
          *values_.emplace_back(ToValue(bits, Purpose::Alone())).view.bytes();
      column.validity = {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
    }
  }
  const Purpose purpose = Purpose::Feature(encoder, key, !column.step_offsets.empty());
  Value& value = values_.emplace_back(ToValue(values, purpose));
  column.values = value.view;
  column.storage =
      value.storage == Column::Storage::kByValue ? GetMarkedStorage(object) : value.storage;
  if (column.storage == Column::Storage::kByValue && HasOnlyEmptyLists(column)) {
    TreatAsEmptyList(purpose, value);
    column.values = value.view;
  }
  if (value.from_empty_list) FitEmptyLists(encoder, column);
  if (!value.typeless || column.rows() == 0) {
    columns_.push_back(std::move(column));
  } else {
    omitted_column_ = std::move(column);
  }
}

void Columns::KeepRowCount() {
  if (!columns_.empty() || !omitted_column_) return;
  omitted_validity_.assign((omitted_column_->rows() + 7) / 8, 0);
  columns_.emplace_back(*omitted_column_).validity = omitted_validity_;
}

// Offsets are checked once and then trusted, so another thread must not be able to change them.
absl::Span<const int64_t> Columns::CopyOffsets(nb::handle array) {
  if (array.is_none()) return {};
  const Value given = ToValue(array, Purpose::Alone());
  std::vector<int64_t>& copy = offsets_.emplace_back(given.view.num_elements());
  Check(given.view.CopyTo(absl::MakeSpan(copy)));
  return copy;
}

}  // namespace tenwire::python
