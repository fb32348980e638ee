// Fills the views of an Example and a SequenceExample.

#include <algorithm>
#include <new>

#include "example/feature_reader.h"
#include "example/fields.h"
#include "example/record_checks.h"
#include "tenwire/example_view.h"
#include "tenwire/record_type.h"
#include "tenwire/sequence_example_view.h"
#include "wire/map_entry.h"
#include "wire/reader.h"

namespace tenwire {
namespace internal {

class ExampleParser {
 public:
  // Without `sequence`, feature lists are unknown fields.
  ExampleParser(ExampleView& view, SequenceExampleView* sequence)
      : features_(view.features_), runs_(view.runs_), sequence_(sequence) {}

  absl::Status Parse(std::string_view input, const ExampleParseOptions& options) {
    Clear();
    Fault fault;
    try {
      ParseFields(input, fault);
    } catch (const std::bad_alloc&) {
      Clear();
      return absl::ResourceExhaustedError("out of memory for the features of an Example");
    }
    if (fault.found()) {
      Clear();
      return fault.ToStatus(sequence_ == nullptr ? "Example" : "SequenceExample", input);
    }
    if (options.check_record_type && (skipped_lists_ || !HasValues())) [[unlikely]] {
      if (absl::Status status = CheckRecordType(input, skipped_lists_, HasValues()); !status.ok()) {
        Clear();
        return status;
      }
    }
    PointAtRuns(features_);
    KeepLastOfEachKey(features_, &FeatureView::key_, &FeatureView::position_);
    if (sequence_ != nullptr) FinishLists();
    return absl::OkStatus();
  }

 private:
  void Clear() {
    features_.clear();
    runs_.clear();
    if (sequence_ == nullptr) return;
    sequence_->lists_.clear();
    sequence_->steps_.clear();
  }

  bool HasValues() const {
    const auto has_kind = [](const FeatureView& each) { return each.kind_ != FeatureKind::kUnset; };
    return std::ranges::any_of(features_, has_kind) ||
           (sequence_ != nullptr && !sequence_->steps_.empty());
  }

  // Static, so that `this` does not escape and the members can stay in registers.
  [[gnu::noinline]] static absl::Status CheckRecordType(std::string_view input, bool skipped_lists,
                                                        bool has_values) {
    if (skipped_lists && DetectRecordType(input) == RecordType::kSequenceExample) {
      return absl::InvalidArgumentError(
          "the record is a SequenceExample, and parsing it as an Example would drop its feature "
          "lists; parse it as a SequenceExample");
    }
    return has_values ? absl::OkStatus() : CheckIsExample(input);
  }

  void ParseFields(std::string_view input, Fault& fault) {
    for (FieldReader example(input, fault); example.Next();) {
      if (example.tag() == BytesTag(kFeaturesField)) {
        ParseFeatures(example.bytes(), fault);
      } else if (example.tag() == BytesTag(kListsField) && sequence_ != nullptr) {
        for (FieldReader lists = example.Nested(); lists.Next();) {
          if (lists.tag() == BytesTag(kEntryField)) ParseList(lists.Nested());
        }
      } else if (example.tag() == BytesTag(kListsField) && !example.bytes().empty()) {
        skipped_lists_ = true;
      }
    }
  }

  void ParseFeatures(std::string_view map, Fault& fault) {
    constexpr size_t kUsualEntry = 16;
    constexpr size_t kMostForeseen = 64;
    features_.reserve(std::min(map.size() / kUsualEntry, kMostForeseen));
    runs_.reserve(features_.capacity());
    for (const char* at = map.data(); at != map.end();) {
      if (TakeNumber(at, map.end())) continue;
      FieldReader field({at, map.end()}, fault, 1);
      if (!field.Next()) return;
      if (field.tag() == BytesTag(kEntryField)) ParseFeature(field.Nested());
      at = field.bytes().end();
    }
  }

  // The fast path, for a short entry with an ASCII key and the canonical form of one number.
  [[gnu::always_inline]] bool TakeNumber(const char*& at, const char* end) {
    const char* next = at;
    std::string_view key;
    std::string_view value;
    float real = 0;
    uint64_t integer = 0;
    if (!TakeShortEntry(next, end, kEntryField, key, value)) return false;
    const bool is_float = TakeScalar(value, real);
    if (!is_float && !TakeScalar(value, integer)) return false;
    // Loads up to 7 bytes past the key, which are those of the value, and ignores them.
    uint64_t high = 0;
    size_t checked = 0;
    for (; checked + 8 < key.size(); checked += 8) high |= Load<uint64_t>(key.data() + checked);
    if (!key.empty())
      high |= Load<uint64_t>(key.data() + checked) << (8 * (checked + 8 - key.size()));
    if ((high & kHighBits) != 0) return false;
    const ParsedFeature parsed = {is_float ? FeatureKind::kFloat : FeatureKind::kInt64, 1,
                                  static_cast<uint32_t>(runs_.size())};
    if (is_float) runs_.emplace_back(value.data() + 4, sizeof(float));
    FeatureView& feature = Add(parsed, features_);
    feature.key_ = key;
    feature.integer_ = static_cast<int64_t>(integer);
    at = next;
    return true;
  }

  [[gnu::always_inline]] void ParseFeature(FieldReader entry) {
    ParsedFeature parsed;
    const std::string_view key =
        ReadEntry(entry, [&](const FieldReader& value) __attribute__((always_inline)) {
          MergeFeature(value.Nested(), parsed, runs_);
        });
    Add(parsed, features_).key_ = key;
  }

  [[gnu::noinline]] void ParseList(FieldReader entry) {
    std::vector<FeatureView>& steps = sequence_->steps_;
    FeatureListView& list = sequence_->lists_.emplace_back();
    list.position_ = static_cast<uint32_t>(sequence_->lists_.size());
    list.first_step_ = static_cast<uint32_t>(steps.size());
    list.key_ = ReadEntry(entry, [&](const FieldReader& value) {
      for (FieldReader fields = value.Nested(); fields.Next();) {
        if (fields.tag() != BytesTag(kStepField)) continue;
        ParsedFeature parsed;
        MergeFeature(fields.Nested(), parsed, runs_);
        Add(parsed, steps);
      }
    });
    list.num_steps_ = static_cast<uint32_t>(steps.size()) - list.first_step_;
    for (FeatureView& step : absl::MakeSpan(steps).subspan(list.first_step_)) step.key_ = list.key_;
  }

  [[gnu::always_inline]] FeatureView& Add(const ParsedFeature& parsed,
                                          std::vector<FeatureView>& features) const {
    FeatureView& feature = features.emplace_back();
    feature.position_ = static_cast<uint32_t>(features.size());
    feature.kind_ = parsed.kind;
    feature.size_ = parsed.size;
    feature.first_run_ = parsed.first_run;
    if (parsed.kind != FeatureKind::kUnset) {
      feature.num_runs_ = static_cast<uint32_t>(runs_.size()) - parsed.first_run;
    }
    return feature;
  }

  // Only now have the vectors stopped moving.
  void PointAtRuns(std::vector<FeatureView>& features) const {
    for (FeatureView& feature : features) feature.runs_ = runs_.data() + feature.first_run_;
  }

  void FinishLists() {
    PointAtRuns(sequence_->steps_);
    for (FeatureListView& list : sequence_->lists_) {
      list.steps_ = sequence_->steps_.data() + list.first_step_;
    }
    KeepLastOfEachKey(sequence_->lists_, &FeatureListView::key_, &FeatureListView::position_);
  }

  std::vector<FeatureView>& features_;
  std::vector<std::string_view>& runs_;
  SequenceExampleView* sequence_;
  bool skipped_lists_ = false;
};

}  // namespace internal

absl::StatusOr<ExampleView> ExampleView::Parse(std::string_view example,
                                               const ExampleParseOptions& options) {
  ExampleView view;
  TENWIRE_RETURN_IF_ERROR(view.Reset(example, options));
  return view;
}

absl::Status ExampleView::Reset(std::string_view example, const ExampleParseOptions& options) {
  return internal::ExampleParser(*this, nullptr).Parse(example, options);
}

absl::StatusOr<SequenceExampleView> SequenceExampleView::Parse(std::string_view example,
                                                               const ExampleParseOptions& options) {
  SequenceExampleView view;
  TENWIRE_RETURN_IF_ERROR(view.Reset(example, options));
  return view;
}

absl::Status SequenceExampleView::Reset(std::string_view example,
                                        const ExampleParseOptions& options) {
  return internal::ExampleParser(context_, this).Parse(example, options);
}

const FeatureListView* SequenceExampleView::FindList(std::string_view key) const {
  const auto found = std::ranges::lower_bound(lists_, key, {}, &FeatureListView::key);
  return found != lists_.end() && found->key() == key ? &*found : nullptr;
}

}  // namespace tenwire
