#include "example/batch/column_check.h"

#include <algorithm>
#include <utility>

#include "example/specs.h"
#include "tenwire/value_mapping.h"

namespace tenwire::internal {
namespace {

absl::StatusOr<StoredType> ChooseType(DType dtype, size_t rank, Column::Storage storage,
                                      bool in_steps, const FeatureSpec* spec) {
  TENWIRE_RETURN_IF_ERROR(CheckSteps(in_steps, spec));
  std::optional<DType> list;
  if (spec != nullptr) {
    if (spec->form != FeatureSpec::Form::kTensor) list = spec->dtype;
    if (!list && dtype != spec->dtype) return Mismatch("a " + spec->Describe(), DTypeName(dtype));
  } else if (storage == Column::Storage::kList) {
    list = dtype == DType::kString                    ? dtype
           : CheckFitsList(dtype, DType::kInt64).ok() ? DType::kInt64
                                                      : DType::kFloat;
  } else if (storage == Column::Storage::kByValue) {
    list = ListTypeFor(dtype, rank);
  }
  if (list) TENWIRE_RETURN_IF_ERROR(CheckFitsList(dtype, *list));
  return StoredType{list.value_or(dtype), !list, in_steps};
}

absl::Status CheckCell(const TensorView& cell, const FeatureSpec* spec) {
  if (spec == nullptr || spec->form == FeatureSpec::Form::kVariable) return absl::OkStatus();
  if (spec->form == FeatureSpec::Form::kTensor) return CheckTensorFits(*spec, cell);
  // A list has no shape, so either side may be flat. Two other shapes must be the same.
  const bool flat = cell.shape().size() <= 1 || spec->shape->size() <= 1;
  if (flat ? cell.num_elements() == ElementsOf(*spec) : ShapeFits(*spec, cell.shape())) {
    return absl::OkStatus();
  }
  return Mismatch(spec->Describe(), cell.Describe());
}

absl::Status CheckRows(const Column& column, const FeatureSpec* spec) {
  const bool required = spec != nullptr && !spec->optional && !spec->default_value;
  if (spec != nullptr && spec->form == FeatureSpec::Form::kVariable) spec = nullptr;
  bool checks_cells = spec != nullptr || !column.shape_offsets.empty();
  const bool checks_nulls = required && !column.validity.empty();
  for (size_t row = 0, rows = column.rows(); row < rows && (checks_cells || checks_nulls); ++row) {
    if (column.IsNull(row)) {
      if (required) return At(Cat("row ", row), Mismatch(spec->Describe(), "null"));
      continue;
    }
    const bool steps = !column.step_offsets.empty();
    const size_t end = steps ? static_cast<size_t>(column.step_offsets[row + 1]) : row + 1;
    for (size_t cell = steps ? static_cast<size_t>(column.step_offsets[row]) : row;
         cell < end && checks_cells; ++cell) {
      const absl::StatusOr<TensorView> value = column.Cell(cell);
      const absl::Status status = value.ok() ? CheckCell(*value, spec) : value.status();
      if (!status.ok()) return At(Cat("row ", row), status);
      checks_cells = !column.offsets.empty();  // Without offsets, all cells are alike.
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string StoredType::Describe() const {
  return Cat(in_steps ? "steps of " : "", tensors ? "tensors of " : "lists of ", DTypeName(dtype));
}

absl::Status CheckSteps(bool in_steps, const FeatureSpec* spec) {
  if (spec == nullptr || spec->in_steps == in_steps) return absl::OkStatus();
  return Mismatch(in_steps ? "no steps" : "steps", in_steps ? "some" : "none");
}

absl::StatusOr<StoredType> CheckValue(const TensorView& cell, Column::Storage storage,
                                      bool in_steps, const FeatureSpec* spec) {
  TENWIRE_ASSIGN_OR_RETURN(const StoredType type,
                           ChooseType(cell.dtype(), cell.shape().size(), storage, in_steps, spec));
  TENWIRE_RETURN_IF_ERROR(CheckCell(cell, spec));
  return type;
}

absl::StatusOr<StoredType> CheckColumn(const Column& column, const FeatureSpec* spec) {
  TENWIRE_RETURN_IF_ERROR(column.Check());
  // Cells that differ in shape are as little a list as those of rank 2.
  const size_t rank = column.shape_offsets.empty()
                          ? column.values.shape().size() - (column.offsets.empty() ? 1 : 0)
                          : 2;
  TENWIRE_ASSIGN_OR_RETURN(
      const StoredType type,
      ChooseType(column.values.dtype(), rank, column.storage, !column.step_offsets.empty(), spec));
  TENWIRE_RETURN_IF_ERROR(CheckRows(column, spec));
  return type;
}

}  // namespace tenwire::internal
