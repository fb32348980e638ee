#include "example/batch/canonical.h"

#include <array>

#include "example/feature_writer.h"

namespace tenwire::internal {
namespace {

constexpr int kValueDepth = 3;  // Under the record, the map and the entry.

// Stands in for the runs of MergeFeature, and joins them as the values of one canonical list.
class JoinedRuns {
 public:
  ParsedFeature& feature() { return feature_; }

  size_t size() const { return values_.size(); }
  void emplace_back(const char* data, size_t size) {
    if (feature_.kind == FeatureKind::kBytes)
      values_.append(head_.data(), PutFieldStart(head_.data(), kValuesField, size));
    values_.append(data, size);
  }

  // Appends the Feature to `out`, and starts another.
  void MoveTo(std::string& out, bool as_step) {
    const FeatureSizes sizes(feature_.kind, values_.size() - feature_.first_run);
    char* at = as_step ? PutFieldStart(head_.data(), kStepField, sizes.feature) : head_.data();
    out.append(head_.data(), sizes.PutStart(at)).append(values_, feature_.first_run);
    values_.clear();
    feature_ = {};
  }

 private:
  ParsedFeature feature_;
  std::string values_;
  std::array<char, 3 * (1 + kMaxVarintBytes)> head_ = {};
};

}  // namespace

absl::StatusOr<std::string_view> Rewriter::Rewrite(absl::Span<const std::string_view> parts,
                                                   bool lists) {
  std::string& rewritten = kept_.emplace_front(kReadableBefore, '\0');
  JoinedRuns runs;
  for (const std::string_view part : parts) {
    Fault fault;
    FieldReader fields(part, fault, kValueDepth);
    if (!lists) MergeFeature(fields, runs.feature(), runs);
    while (lists && fields.Next()) {
      if (fields.tag() != BytesTag(kStepField)) continue;
      MergeFeature(fields.Nested(), runs.feature(), runs);
      runs.MoveTo(rewritten, true);
    }
    if (fault.found()) return fault.ToStatus(lists ? "FeatureList" : "Feature", part);
  }
  if (!lists) runs.MoveTo(rewritten, false);
  kept_bytes_ += sizeof(std::string) + rewritten.capacity();
  return std::string_view(rewritten).substr(kReadableBefore);
}

std::string_view Rewriter::Keep(std::string_view canonical) {
  const std::string& kept = kept_.emplace_front(kReadableBefore, '\0').append(canonical);
  return std::string_view(kept).substr(kReadableBefore);
}

void Rewriter::Clear() {
  kept_.clear();
  kept_bytes_ = 0;
}

}  // namespace tenwire::internal
