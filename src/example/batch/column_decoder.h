#ifndef TENWIRE_SRC_EXAMPLE_BATCH_COLUMN_DECODER_H_
#define TENWIRE_SRC_EXAMPLE_BATCH_COLUMN_DECODER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/memory.h"
#include "example/batch/canonical.h"
#include "tenwire/batch.h"
#include "tenwire/schema.h"

namespace tenwire::internal {

// Divides a block among arrays. With no block it only adds up their sizes.
class Carver {
 public:
  explicit Carver(char* block = nullptr) : block_(block) {}

  template <typename T>
  T* Take(uint64_t count) {
    constexpr uint64_t kLine = 64;
    T* array = block_ == nullptr ? nullptr : reinterpret_cast<T*>(block_ + size_);
    // An odd number of cache lines, so that equal arrays do not compete for one set of the cache.
    const uint64_t lines = ((std::min(count, kHugeSize) * sizeof(T)) + kLine - 1) / kLine;
    if (count != 0) size_ = std::min(size_ + ((lines | 1) * kLine), kHugeSize);
    return array;
  }

  uint64_t size() const { return size_; }

 private:
  char* block_;
  uint64_t size_ = 0;
};

// What the columns of one batch share.
struct DecodeState {
  Rewriter rewriter;
  bool borrows_strings = false;
  uint64_t max_fill_bytes = 0;
  uint64_t filled_bytes = 0;
  uint64_t largest_parsed = 0;  // Of the tensors that go through a Tensor of their own.
};

// Turns the Feature or FeatureList that each record has for one key into a column.
//
// Single numbers are decoded at once, while their records are in the cache. All else is measured
// first, so that the memory of the whole batch is known before it is taken.
class ColumnDecoder {
 public:
  // `default_feature` is the encoded default; null if there is none. With `whole_records`, a cell
  // is the one bytes value itself.
  ColumnDecoder(const FeatureSpec& spec, std::string_view default_feature, bool whole_records,
                DecodeState& state);

  const FeatureSpec& spec() const { return spec_; }

  // Whether Scan does all the work, so that a cell is not needed after it.
  bool is_scalar() const { return scalar_; }

  // Begins a batch, and takes the arrays whose size follows from the number of rows.
  void Start(size_t rows, Carver& memory);

  // Checks the cells of the rows from `first` on; a cell with null data is a missing feature. May
  // replace cells. On an error, `failed` is its row.
  absl::Status Scan(absl::Span<std::string_view> cells, size_t first, size_t& failed);

  // Takes the other arrays, once all rows are scanned.
  void Place(Carver& memory);

  // Fills them from all cells, as Scan left them.
  absl::Status Finish(absl::Span<const std::string_view> cells, Column& column);

 private:
  // How much has been measured, or filled in.
  struct Totals {
    uint64_t cells = 0;
    uint64_t values = 0;
    uint64_t string_bytes = 0;
    uint64_t dims = 0;
  };

  enum class Fit : uint8_t { kYes, kNo, kNotCanonical, kMissing };

  template <typename Number>
  absl::Status ScanScalars(absl::Span<std::string_view> cells, size_t first, size_t& failed);
  absl::Status ScanOddScalar(std::string_view cell, size_t row);
  absl::Status ScanRow(std::string_view& cell, size_t row);
  Fit MeasureRow(std::string_view cell);
  Fit MeasureSteps(std::string_view steps);
  Fit MeasureList(const List& list);
  Fit MeasureTensor(std::string_view proto);
  Fit MeasureEmptyTensor();
  absl::Status MeasureNull(size_t row);
  absl::Status CountFill(uint64_t bytes);
  Fit Refuse(absl::Status why);
  Fit RefuseList(FeatureKind kind, size_t count);

  bool borrows() const { return state_.borrows_strings && element_size_ == 0 && !tensors_; }
  absl::Status FillRow(std::string_view cell);
  absl::Status FillList(const List& list);
  absl::Status FillTensor(std::string_view proto);
  void FillEmptyShape();
  void FillString(std::string_view value);
  void FillNull();
  void EndCell();
  absl::Status Describe(Column& column) const;

  const FeatureSpec& spec_;
  std::string_view default_feature_;
  DecodeState& state_;
  FeatureKind kind_;
  bool whole_records_;
  bool tensors_;
  bool stacks_;
  bool scalar_;
  size_t element_size_;
  uint64_t elements_;  // Of a cell, if they stack.

  // Of the current batch.
  size_t rows_ = 0;
  bool has_nulls_ = false;
  Totals measured_;
  Totals filled_;
  absl::Status refusal_;  // Why something was Fit::kNo.
  uint8_t* validity_ = nullptr;
  char* values_ = nullptr;
  int64_t* offsets_ = nullptr;
  int64_t* step_offsets_ = nullptr;
  int64_t* string_offsets_ = nullptr;
  std::string_view* string_views_ = nullptr;  // Instead of offsets and values, if borrowing.
  int64_t* shapes_ = nullptr;
  int64_t* shape_offsets_ = nullptr;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_BATCH_COLUMN_DECODER_H_
