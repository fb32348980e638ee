#ifndef TENWIRE_BATCH_ENCODER_H_
#define TENWIRE_BATCH_ENCODER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "tenwire/batch.h"
#include "tenwire/encodable.h"
#include "tenwire/schema.h"

namespace tenwire {

namespace internal {
class KeyTypes;
}  // namespace internal

// Encodes columns to records: an Example for each row, or a SequenceExample once a column or the
// schema has steps. The bytes are those of the builders. A null row leaves its feature out.
//
// A column is stored as the schema says, or else as value_mapping.h does. A key keeps its type for
// the life of the encoder. Beyond the columns it needs about a megabyte, or one row if that is
// more.
//
// Move-only and not thread-safe.
class BatchEncoder {
 public:
  // Is given each record in turn, which is valid only during the call.
  using Consumer = absl::FunctionRef<absl::Status(const Encodable&)>;

  explicit BatchEncoder(const Schema& schema = {});
  BatchEncoder(BatchEncoder&& other) noexcept;
  BatchEncoder& operator=(BatchEncoder&& other) noexcept;
  ~BatchEncoder();

  // Goes on with another schema. Keys still keep their types.
  void SetSchema(const Schema& schema);
  const Schema& schema() const;

  // The dtype of a key's lists or tensors, if the schema or an earlier record has settled it.
  std::optional<DType> DTypeOf(std::string_view key, bool in_steps = false) const;

  // The shape with which an empty list is stored if the key holds tensors, such as [0, 4] for
  // tensors of shape [n, 4]. Returns nullopt if it holds lists, or has no type yet. An array of
  // shape [0] gets this shape too, if it would otherwise be refused.
  std::optional<std::vector<int64_t>> GetEmptyShape(std::string_view key,
                                                    bool in_steps = false) const;

  // Checks all rows before it passes on the first, so columns are refused whole. The error names
  // the key and the row.
  absl::Status Encode(absl::Span<const Column> columns, Consumer consume);

  // The same into a RecordWriter.
  template <typename Writer>
  absl::Status Write(absl::Span<const Column> columns, Writer& writer) {
    return Encode(columns, [&](const Encodable& record) { return writer.Write(record); });
  }

 private:
  friend class RowEncoder;
  class Impl;

  internal::KeyTypes& types();

  std::unique_ptr<Impl> impl_;
};

}  // namespace tenwire

#endif  // TENWIRE_BATCH_ENCODER_H_
