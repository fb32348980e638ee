#ifndef TENWIRE_SRC_EXAMPLE_BATCH_COLUMN_ENCODER_H_
#define TENWIRE_SRC_EXAMPLE_BATCH_COLUMN_ENCODER_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "base/memory.h"
#include "base/output.h"
#include "example/batch/column_check.h"
#include "example/feature_writer.h"
#include "tenwire/batch.h"
#include "wire/varints.h"

namespace tenwire::internal {

// Writes the map entry of one column for each row, a block of rows at a time. Reusable.
class ColumnEncoder {
 public:
  // How far past its end PutShort may scribble.
  static constexpr size_t kOvershoot = 32;

  // Borrows a column that CheckColumn accepted.
  void Start(const Column& column, StoredType type);

  const Column& column() const { return *column_; }
  const StoredType& type() const { return type_; }

  // Whether each entry is a prefix that is known already, and a few bytes of value.
  bool is_short() const { return form_ != Form::kAny; }
  size_t longest_short() const { return prefix_size_ + std::max(width_, kMaxVarintBytes); }

  // Whether Load cannot fail, and no entry exceeds its key by more than kMostGrowth times Weight().
  bool is_harmless() const;
  static constexpr uint64_t kMostGrowth = 16;

  // Roughly the memory that Load takes or reads for all rows.
  uint64_t Weight() const;

  // Makes the rows from `first` on the block. With `to_measure`, they will not be written.
  absl::Status Load(size_t first, size_t count, bool to_measure);

  // Adds the size of each entry of the block to `sizes`.
  absl::Status Measure(absl::Span<uint64_t> sizes);

  // Both write the entry of a row, counted within the block.
  void Write(size_t row, Output& out) const;
  [[gnu::always_inline]] char* PutShort(char* at, size_t row) const {
    const char* value = numbers_ + (row * width_);
    const size_t bit = first_row_ + row;
    const size_t keep =
        validity_ == nullptr ? SIZE_MAX : 0 - (size_t{validity_[bit / 8]} >> (bit % 8) & 1);
    const size_t prefix_size = prefix_size_;
    const size_t width = width_;
    const bool varint = form_ == Form::kVarint;
    const char* prefix = prefix_.data();
    std::memcpy(at, prefix, kOvershoot);
    for (size_t done = kOvershoot; done < prefix_size; done += kOvershoot) {
      std::memcpy(at + done, prefix + done, kOvershoot);
    }
    if (varint) {
      return at + (FinishIntegerEntry(at, prefix_size - kShortEntryOverhead,
                                      internal::Load<uint64_t>(value)) &
                   keep);
    }
    if (width == sizeof(float)) {
      std::memcpy(at + prefix_size, value, sizeof(float));
    } else {
      Copy(at + prefix_size, value, width);
    }
    return at + ((prefix_size + width) & keep);
  }

 private:
  enum class Form : uint8_t { kAny, kRaw, kVarint };

  void ChooseForm();
  size_t FirstCell(size_t row) const;
  size_t FirstItem(size_t cell) const;
  absl::Status LoadStrings();
  absl::StatusOr<TensorView> CellTensor(size_t cell) const;
  std::string_view CellNumbers(size_t cell) const;
  StringList CellStrings(size_t cell) const;
  absl::StatusOr<uint64_t> MeasureCell(size_t cell) const;
  FeatureSizes SizesOf(size_t cell) const { return {kind_, cell_sizes_[cell - first_cell_]}; }
  uint64_t ValueSize(size_t row) const;
  void WriteCell(size_t cell, Output& out) const;

  // What PutShort needs comes first.
  const char* numbers_ = nullptr;  // The block's, little-endian and of the stored type.
  const uint8_t* validity_ = nullptr;
  size_t first_row_ = 0;
  size_t width_ = 0;  // The bytes of numbers_ in one slice of the first axis.
  size_t prefix_size_ = 0;
  Form form_ = Form::kAny;
  std::string prefix_;  // With kOvershoot bytes after prefix_size_.

  const Column* column_ = nullptr;
  StoredType type_;
  FeatureKind kind_ = FeatureKind::kUnset;
  uint64_t item_elements_ = 0;  // In one slice of the first axis.

  size_t rows_ = 0;
  size_t first_cell_ = 0;
  size_t first_item_ = 0;
  TensorView items_;  // The block's slices of the values.
  std::vector<uint64_t> cell_sizes_;
  std::vector<char> copy_;
  std::vector<int64_t> copy_offsets_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_BATCH_COLUMN_ENCODER_H_
