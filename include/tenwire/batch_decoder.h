#ifndef TENWIRE_BATCH_DECODER_H_
#define TENWIRE_BATCH_DECODER_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/batch.h"
#include "tenwire/schema.h"
#include "tenwire/tensor_proto.h"

namespace tenwire {

// The language in which an error message prints a FeatureSpec.
enum class SpecSyntax : uint8_t { kCpp, kJava, kPython };

struct DecodeOptions {
  // The fill limit, for a whole batch: the bytes that may be made up for null cells of a fixed
  // shape, and for tensors that spell out fewer values than their shape holds.
  uint64_t max_fill_bytes = ParseOptions().max_fill_bytes;

  // Whether it is an error if a record is another message type, or has a feature list under the key
  // of a missing feature, or the reverse. If false, the features of such a record are missing.
  bool check_record_type = true;

  // Whether a reader of batches fails if no sampled record has any feature of the schema; see
  // CheckSchemaMatches. A BatchDecoder takes no sample, so it ignores this.
  bool check_schema_match = true;

  SpecSyntax spec_syntax = SpecSyntax::kCpp;
};

// Decodes records to columns, one for each feature of a schema.
//
// The features of the schema are parsed by the rules of Protocol Buffers. The values of all others
// are not looked at. The memory of a batch that was destroyed is used for the next ones.
//
// Move-only and not thread-safe.
class BatchDecoder {
 public:
  explicit BatchDecoder(const Schema& schema, const DecodeOptions& options = {});
  BatchDecoder(BatchDecoder&& other) noexcept;
  BatchDecoder& operator=(BatchDecoder&& other) noexcept;
  ~BatchDecoder();

  // Copies the values. The first record that does not fit the schema is a kInvalidArgument error
  // that names its index, the key, and what was expected and found.
  absl::StatusOr<Batch> Decode(absl::Span<const std::string_view> records);

  // The same without copying the values of bytes lists, which spares images their one copy. Those
  // strings point into `records`, have no offsets, and are valid only until the next call.
  absl::StatusOr<Batch> View(absl::Span<const std::string_view> records);

 private:
  std::unique_ptr<internal::RecordDecoder> decoder_;
};

}  // namespace tenwire

#endif  // TENWIRE_BATCH_DECODER_H_
