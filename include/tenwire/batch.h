// Rows of features as columns, in Apache Arrow's layout.

#ifndef TENWIRE_BATCH_H_
#define TENWIRE_BATCH_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/tensor.h"

namespace tenwire {

namespace internal {
class RecordDecoder;
}  // namespace internal

// One feature of many records. Borrows all of its parts.
//
// A *cell* is the value of the feature in one row, or in one step of a feature list. With only
// `values`, cell i is the i-th slice of its first axis, and belongs to row i.
struct Column {
  // How a BatchEncoder stores the cells, unless its schema says.
  enum class Storage : uint8_t { kByValue, kList, kTensor };

  size_t rows() const;
  bool IsNull(size_t row) const {
    return !validity.empty() && (validity[row / 8] >> (row % 8) & 1) == 0;
  }

  // An error unless the parts agree with one another.
  absl::Status Check() const;

  // One cell, with its own shape.
  absl::StatusOr<TensorView> Cell(size_t index) const;

  // All cells as one array, if they have one shape.
  absl::StatusOr<TensorView> Stacked() const;

  std::string_view key;
  TensorView values;

  // For cells that differ in length: cell i is `values` from offsets[i] up to offsets[i + 1].
  absl::Span<const int64_t> offsets = {};

  // For a feature list: row i has the cells from step_offsets[i] up to step_offsets[i + 1].
  absl::Span<const int64_t> step_offsets = {};

  // A bit for each row, the lowest first, that is 0 if the row lacks the feature. Empty if none
  // does. A null cell is empty. If there are no offsets, its elements are placeholders instead; a
  // decoder writes NaN, the minimum of a dtype that has no NaN, or empty strings.
  absl::Span<const uint8_t> validity = {};

  // For tensors that differ in shape, with `offsets` into flat values: cell i has the dimensions
  // `shapes` from shape_offsets[i] up to shape_offsets[i + 1].
  absl::Span<const int64_t> shapes = {};
  absl::Span<const int64_t> shape_offsets = {};

  Storage storage = Storage::kByValue;
};

// Columns that own their memory, which is aligned and stays where it is while the batch lives.
// Move-only.
class Batch {
 public:
  Batch();
  Batch(Batch&& other) noexcept;
  Batch& operator=(Batch&& other) noexcept;
  ~Batch();

  size_t rows() const { return rows_; }

  // In the order of the schema.
  absl::Span<const Column> columns() const { return columns_; }

  // The column with this key, or null.
  const Column* Find(std::string_view key) const;

  // All values of a column, which must be of type T.
  template <typename T>
  absl::StatusOr<absl::Span<const T>> Values(std::string_view key) const {
    TENWIRE_ASSIGN_OR_RETURN(const Column* column, Get(key));
    return column->values.AsSpan<T>();
  }

  template <typename T>
  absl::StatusOr<absl::Span<T>> MutableValues(std::string_view key) {
    TENWIRE_ASSIGN_OR_RETURN(const absl::Span<const T> values, Values<T>(key));
    return absl::Span<T>(const_cast<T*>(values.data()), values.size());
  }

  // Adds or replaces a column. The first axis of `values` must have a slice for each row.
  absl::Status Set(std::string_view key, Tensor values);

  // Drops a column, if it is there. Its memory is freed with the batch.
  void Remove(std::string_view key);

  // Carries anything else that a loader's transform makes, which holds `bytes` of memory. If
  // `bytes` is nullopt, the loader limits the count of waiting batches instead. With `instead`, the
  // columns are freed.
  void Attach(std::shared_ptr<void> attachment, std::optional<uint64_t> bytes,
              bool instead = false);
  const std::shared_ptr<void>& attachment() const { return attachment_; }

  // The bytes that the batch keeps alive.
  uint64_t memory() const;

  // False if memory() leaves out an attachment of unknown size.
  bool is_memory_known() const { return attachment_bytes_.has_value(); }

 private:
  friend class internal::RecordDecoder;
  struct Memory;

  absl::StatusOr<const Column*> Get(std::string_view key) const;

  size_t rows_ = 0;
  std::vector<Column> columns_;
  std::unique_ptr<Memory> memory_;
  std::shared_ptr<void> attachment_;
  std::optional<uint64_t> attachment_bytes_ = 0;
};

}  // namespace tenwire

#endif  // TENWIRE_BATCH_H_
