#include "batches.h"

#include <utility>

#include "arrays.h"
#include "arrow.h"
#include "dtypes.h"
#include "errors.h"
#include "threads.h"

namespace tenwire::python {
namespace {

// A column is copied if the batch is this many times as large, so that keeping the labels of an
// epoch does not keep its images.
constexpr uint64_t kMostKeptAlive = 64;

struct BatchMemory {
  ProcessLocal<Batch> batch;
};

// None if no row is null.
nb::object ValidRows(const Column& column) {
  if (column.validity.empty()) return nb::none();
  const size_t rows = column.rows();
  nb::object array = NewArray(DType::kBool, {static_cast<int64_t>(rows)});
  auto* valid = static_cast<npy_bool*>(PyArray_DATA(AsArray(array)));
  for (size_t row = 0; row < rows; ++row) valid[row] = column.IsNull(row) ? 0 : 1;
  return array;
}

}  // namespace

SharedBatch::SharedBatch(Batch batch)
    : owner_(nb::cast(BatchMemory{ProcessLocal(std::make_unique<Batch>(std::move(batch)))})),
      batch_(&*nb::cast<BatchMemory&>(owner_).batch) {}

nb::object SharedBatch::ToArray(const TensorView& view, nb::handle marked_dtype) const {
  const bool small = view.byte_size() * kMostKeptAlive < batch_->memory();
  return small || view.dtype() == DType::kString ? CopyToArray(view, marked_dtype)
                                                 : ViewAsArray(view, owner_, marked_dtype);
}

nb::object SharedBatch::ToArray(absl::Span<const int64_t> offsets) const {
  return ToArray(*TensorView::Of(offsets, {std::ssize(offsets)}));
}

nb::object SharedBatch::ToColumn(const Column& column, const FeatureSpec& spec,
                                 nb::handle marked_dtype) const {
  nb::object values = ToArray(column.values, marked_dtype);
  if (spec.stacks() && !spec.in_steps) {
    if (!spec.optional || spec.default_value) return values;
    return Helper("masked")(values, ValidRows(column));
  }
  const nb::object ragged = Helper("assemble_ragged");
  const nb::object none = nb::none();
  const nb::bool_ no(false);
  if (!column.offsets.empty()) {
    nb::object shapes = none;
    if (!column.shape_offsets.empty()) {
      shapes = ragged(ToArray(column.shapes), ToArray(column.shape_offsets), none, none, no);
    }
    values = ragged(values, ToArray(column.offsets), spec.in_steps ? none : ValidRows(column),
                    shapes, no);
  }
  if (!spec.in_steps) return values;
  return ragged(values, ToArray(column.step_offsets), ValidRows(column), none, nb::bool_(true));
}

nb::object SharedBatch::Convert(const PreparedSchema& schema, bool arrow) const {
  if (arrow) return ToArrow(batch_->columns(), Share(owner_));
  nb::dict columns;
  for (size_t i = 0; i < schema.keys().size(); ++i) {
    columns[schema.keys()[i]] =
        ToColumn(batch_->columns()[i], schema.get().features()[i], schema.marked_dtypes()[i]);
  }
  return columns;
}

nb::object SharedBatch::ToCell(const Column& column, size_t index) const {
  const TensorView cell = Take(column.Cell(index));
  if (!cell.shape().empty()) return ToArray(cell);
  if (cell.dtype() == DType::kString) return ToBytes(cell.strings()[0].view());
  return Own(PyArray_Scalar(const_cast<char*>(cell.bytes()->data()), NumPyType(cell.dtype()),
                            owner_.ptr()));
}

nb::tuple SharedBatch::FirstRow(const PreparedSchema& schema) const {
  nb::dict features;
  nb::dict lists;
  for (size_t i = 0; i < schema.keys().size(); ++i) {
    const Column& column = batch_->columns()[i];
    const FeatureSpec& spec = schema.get().features()[i];
    nb::object value;
    if (column.IsNull(0)) {
      value = nb::none();
    } else if (!spec.in_steps) {
      value = ToCell(column, 0);
    } else if (spec.stacks()) {
      value = ToArray(column.values);
    } else {
      nb::list steps;
      for (size_t step = 0; step + 1 < column.offsets.size(); ++step) {
        steps.append(ToCell(column, step));
      }
      value = steps;
    }
    (spec.in_steps ? lists : features)[schema.keys()[i]] = value;
  }
  return nb::make_tuple(features, lists);
}

uint64_t SharedBatch::MemoryInUse() const {
  return Py_REFCNT(owner_.ptr()) > 1 ? batch_->memory() : 0;
}

void DefineBatches(nb::module_& module) {
  const nb::class_<BatchMemory> memory(module, "BatchMemory");
}

}  // namespace tenwire::python
