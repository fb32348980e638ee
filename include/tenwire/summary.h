// Inferring a schema from records.

#ifndef TENWIRE_SUMMARY_H_
#define TENWIRE_SUMMARY_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/dtype.h"
#include "tenwire/feature_kind.h"
#include "tenwire/record_type.h"
#include "tenwire/schema.h"

namespace tenwire {

// The least and the greatest of some counts; both 0 if there were none.
struct Range {
  void Add(uint64_t count);

  uint64_t min = 0;
  uint64_t max = 0;
  uint64_t samples = 0;
};

// What all values of a bytes feature are, as far as they are not empty. kImage is JPEG or PNG.
enum class BytesContent : uint8_t { kText, kBinary, kTensor, kJpeg, kPng, kImage };

// "JPEG" or "PNG" if `bytes` start as such an image does; otherwise empty.
std::string_view ImageFormatOf(std::string_view bytes);

// What a sample of records has under one key.
struct FeatureSummary {
  // The narrowest feature that fits the whole sample, or why there is none.
  absl::StatusOr<FeatureSpec> ToSpec(uint64_t all_records) const;

  std::string key;
  bool in_steps = false;

  // kUnset if it never had a kind. If it had two, the first, and `conflict` says where.
  FeatureKind kind = FeatureKind::kUnset;
  std::string conflict;

  // The records that have it with a kind, or have the feature list.
  uint64_t records = 0;

  Range length;  // Values in a feature or a step.
  Range steps;   // Steps in a list.

  // Of a bytes feature.
  BytesContent content = BytesContent::kText;
  Range value_bytes;

  // Of tensors: no dtype if they differ in it, no shape if they differ in rank, and -1 for a
  // dimension that varies.
  std::optional<DType> dtype;
  std::optional<std::vector<int64_t>> shape;
};

struct Summary {
  // A complete schema of all features that had a kind. Fails for one that had two.
  absl::StatusOr<Schema> ToSchema() const;

  // The schema of just these keys, in this order, which leaves all others out.
  absl::StatusOr<Schema> ToSchema(absl::Span<const std::string> keys) const;

  // Examples among SequenceExamples make kSequenceExample; any other mix makes kOther.
  RecordType record_type = RecordType::kExample;
  uint64_t records = 0;

  // The features and then the lists, each by key. For records that are not Examples, one entry
  // under Schema::kRecordKey.
  std::vector<FeatureSummary> features;
};

// Sums up records one at a time. Move-only and not thread-safe.
class Summarizer {
 public:
  Summarizer();
  Summarizer(Summarizer&& other) noexcept;
  Summarizer& operator=(Summarizer&& other) noexcept;
  ~Summarizer();

  // Takes any bytes. `file` and `number` are for saying where kinds conflict.
  absl::Status Add(std::string_view record, std::string_view file = "", uint64_t number = 0);

  Summary Finish() const;

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace tenwire

#endif  // TENWIRE_SUMMARY_H_
