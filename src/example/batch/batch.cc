#include "tenwire/batch.h"

#include <algorithm>
#include <utility>

#include "example/batch/memory.h"
#include "example/fields.h"
#include "tensor/access.h"

namespace tenwire {
namespace {

using internal::Cat;

// The items of `all` that entry `index` of `offsets` stands for; nullopt if they are not there.
std::optional<std::pair<int64_t, int64_t>> RangeOf(absl::Span<const int64_t> offsets, size_t index,
                                                   size_t all) {
  if (index + 1 >= offsets.size() || offsets[index] < 0 || offsets[index] > offsets[index + 1] ||
      std::cmp_greater(offsets[index + 1], all)) {
    return std::nullopt;
  }
  return std::pair(offsets[index], offsets[index + 1] - offsets[index]);
}

absl::Status CheckOffsets(const char* name, absl::Span<const int64_t> offsets, size_t items) {
  if (offsets.empty() || (offsets.front() >= 0 && std::ranges::is_sorted(offsets) &&
                          std::cmp_less_equal(offsets.back(), items))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(Cat("the ", name, " must ascend from 0 to at most ", items));
}

}  // namespace

absl::Status Column::Check() const {
  if (!internal::IsUtf8(key)) return absl::InvalidArgumentError("the key is not UTF-8");
  if (values.shape().empty()) {
    return absl::InvalidArgumentError("the values are a scalar, with no axis for the rows");
  }
  const auto items = static_cast<size_t>(values.shape()[0]);
  TENWIRE_RETURN_IF_ERROR(CheckOffsets("offsets", offsets, items));
  TENWIRE_RETURN_IF_ERROR(
      CheckOffsets("step offsets", step_offsets, offsets.empty() ? items : offsets.size() - 1));
  TENWIRE_RETURN_IF_ERROR(CheckOffsets("shape offsets", shape_offsets, shapes.size()));
  if (!validity.empty() && validity.size() * 8 < rows()) {
    return absl::InvalidArgumentError(Cat("the validity has fewer than ", rows(), " bits"));
  }
  if (shape_offsets.empty()) return absl::OkStatus();
  if (shape_offsets.size() != offsets.size() || !values.Reshaped({values.shape()[0]}).ok()) {
    return absl::InvalidArgumentError(
        "shapes need flat values with no strides, and as many offsets as shape offsets");
  }
  return absl::OkStatus();
}

size_t Column::rows() const {
  if (!step_offsets.empty()) return step_offsets.size() - 1;
  if (!offsets.empty()) return offsets.size() - 1;
  return values.shape().empty() ? 0 : static_cast<size_t>(values.shape()[0]);
}

absl::StatusOr<TensorView> Column::Cell(size_t index) const {
  if (offsets.empty()) return values.Row(static_cast<int64_t>(index));
  const auto items = RangeOf(offsets, index, SIZE_MAX);
  const auto dims = RangeOf(shape_offsets, index, shapes.size());
  if (!items || (!dims && !shape_offsets.empty())) {
    return absl::OutOfRangeError(Cat("the column ", internal::Quote(key), " has no cell ", index));
  }
  absl::StatusOr<TensorView> cell = values.Rows(items->first, items->second);
  if (!cell.ok() || !dims) return cell;
  return cell->Reshaped(Shape(shapes.data() + dims->first, static_cast<size_t>(dims->second)));
}

absl::StatusOr<TensorView> Column::Stacked() const {
  if (offsets.size() < 2) return values;
  TENWIRE_ASSIGN_OR_RETURN(const TensorView first, Cell(0));
  for (size_t i = 1; i + 1 < offsets.size(); ++i) {
    TENWIRE_ASSIGN_OR_RETURN(const TensorView cell, Cell(i));
    if (cell.shape() == first.shape()) continue;
    return internal::AtFeature(key, absl::FailedPreconditionError(
                                        Cat("the cells do not stack: cell 0 is ", first.Describe(),
                                            " and cell ", i, " is ", cell.Describe())));
  }
  std::vector<int64_t> shape = {std::ssize(offsets) - 1};
  shape.insert(shape.end(), first.shape().begin(), first.shape().end());
  TENWIRE_ASSIGN_OR_RETURN(const TensorView used,
                           values.Rows(offsets.front(), offsets.back() - offsets.front()));
  return used.Reshaped(shape);
}

Batch::Batch() = default;
Batch::Batch(Batch&& other) noexcept = default;
Batch& Batch::operator=(Batch&& other) noexcept = default;
Batch::~Batch() = default;

const Column* Batch::Find(std::string_view key) const {
  const auto found = std::ranges::find(columns_, key, &Column::key);
  return found == columns_.end() ? nullptr : &*found;
}

absl::StatusOr<const Column*> Batch::Get(std::string_view key) const {
  if (const Column* column = Find(key)) return column;
  return absl::NotFoundError(Cat("the batch has no column ", internal::Quote(key)));
}

absl::Status Batch::Set(std::string_view key, Tensor values) {
  if (values.shape().empty() || std::cmp_not_equal(values.shape()[0], rows_)) {
    return internal::AtFeature(key,
                               internal::Mismatch(Cat(rows_, " rows"), values.view().Describe()));
  }
  if (memory_ == nullptr) memory_ = std::make_unique<Memory>();
  const auto& [owned_key, owned] = memory_->added.emplace_front(key, std::move(values));
  auto place = std::ranges::find(columns_, key, &Column::key);
  if (place == columns_.end()) place = columns_.emplace(place);
  *place = {.key = owned_key, .values = owned.view()};
  return absl::OkStatus();
}

void Batch::Remove(std::string_view key) {
  std::erase_if(columns_, [&](const Column& column) { return column.key == key; });
}

void Batch::Attach(std::shared_ptr<void> attachment, std::optional<uint64_t> bytes, bool instead) {
  attachment_ = std::move(attachment);
  attachment_bytes_ = bytes;
  if (!instead) return;
  columns_ = std::vector<Column>();
  memory_.reset();
}

uint64_t Batch::memory() const {
  uint64_t bytes = attachment_bytes_.value_or(0) + (columns_.capacity() * sizeof(Column));
  if (memory_ == nullptr) return bytes;
  for (const auto& [key, tensor] : memory_->added) {
    bytes += internal::TensorAccess::storage_size(tensor);
  }
  return bytes + memory_->scalars.size() + memory_->lists.size();
}

}  // namespace tenwire
