#ifndef TENWIRE_ROW_ENCODER_H_
#define TENWIRE_ROW_ENCODER_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tenwire/batch.h"
#include "tenwire/batch_encoder.h"
#include "tenwire/tensor.h"

namespace tenwire {

// Encodes one record at a time from values whose types are known only when they come, as in a
// dynamic language. It follows the rules of a BatchEncoder, and shares its schema and its memory of
// each key's type, so rows and columns can go to one file.
//
// Move-only and not thread-safe.
class RowEncoder {
 public:
  // `columns` must outlive this.
  explicit RowEncoder(BatchEncoder& columns);
  RowEncoder(RowEncoder&& other) noexcept;
  RowEncoder& operator=(RowEncoder&& other) noexcept;
  ~RowEncoder();

  // Calls `fill`, which adds the values, and then gives the record to `consume`. Values are
  // borrowed until this returns. A row that fails or throws leaves no trace.
  absl::Status Encode(absl::FunctionRef<absl::Status()> fill, BatchEncoder::Consumer consume);

  // The rest is for `fill`. With `in_steps`, a value is the next step of the feature list `key`.
  absl::Status Add(std::string_view key, const TensorView& value,
                   Column::Storage storage = Column::Storage::kByValue, bool in_steps = false);

  // A feature with no kind, for an empty list of which nothing tells the type.
  absl::Status AddUnset(std::string_view key, bool in_steps = false);

  // Makes the feature list `key` exist even if it gets no step.
  absl::Status AddList(std::string_view key);

  // Makes this record, and all later ones, a SequenceExample even if it gets no list.
  void MakeSequence();

  // Shortcuts for a list of one value. They do nothing and return false if the key is to be stored
  // in any other way, and TryAddFloat also for a value that NeedsFloat64, unless the schema names
  // the key's type.
  bool TryAddInt64(std::string_view key, int64_t value);
  bool TryAddFloat(std::string_view key, double value);
  bool TryAddBytes(std::string_view key, std::string_view value);

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace tenwire

#endif  // TENWIRE_ROW_ENCODER_H_
