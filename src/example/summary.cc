#include "tenwire/summary.h"

#include <algorithm>
#include <map>
#include <new>
#include <utility>

#include "example/fields.h"
#include "example/specs.h"
#include "tensor/scan.h"
#include "tenwire/sequence_example_view.h"

namespace tenwire {
namespace {

using internal::Cat;

bool IsImage(BytesContent content) { return content >= BytesContent::kJpeg; }

// Tensors come first, because one of strings or small numbers can be valid UTF-8.
BytesContent Classify(std::string_view value, bool may_be_text, TensorView& tensor) {
  if (internal::LooksLikeTensor(value, tensor)) return BytesContent::kTensor;
  if (const std::string_view image = ImageFormatOf(value); !image.empty()) {
    return image == "PNG" ? BytesContent::kPng : BytesContent::kJpeg;
  }
  const bool text = may_be_text && !value.contains('\0') && internal::IsUtf8(value);
  return text ? BytesContent::kText : BytesContent::kBinary;
}

// Whether no list has several values, and all bytes values are tensors of one dtype.
bool HasOnlyTensors(const FeatureSummary& summary) {
  return summary.length.max == 1 && summary.dtype && summary.value_bytes.min != 0;
}

// A summary in the making.
struct Tally {
  void AddValue(std::string_view value) {
    summary.value_bytes.Add(value.size());
    if (value.empty()) return;
    TensorView tensor;
    const BytesContent content = Classify(value, summary.content == BytesContent::kText, tensor);
    if (!std::exchange(has_content, true)) {
      summary.content = content;
      if (content != BytesContent::kTensor) return;
      summary.dtype = tensor.dtype();
      summary.shape.emplace(tensor.shape().begin(), tensor.shape().end());
    } else if (content != summary.content) {
      summary.content = IsImage(content) && IsImage(summary.content) ? BytesContent::kImage
                                                                     : BytesContent::kBinary;
      summary.dtype.reset();
      summary.shape.reset();
    } else if (content == BytesContent::kTensor) {
      AddTensor(tensor);
    }
  }

  void AddTensor(const TensorView& tensor) {
    if (summary.dtype != tensor.dtype()) summary.dtype.reset();
    if (summary.shape && summary.shape->size() != tensor.shape().size()) summary.shape.reset();
    for (size_t axis = 0; summary.shape && axis < summary.shape->size(); ++axis) {
      if ((*summary.shape)[axis] != tensor.shape()[axis]) (*summary.shape)[axis] = -1;
    }
  }

  // Returns the summary, in which an empty list among tensors counts as a tensor with zero rows.
  FeatureSummary Finish() const {
    FeatureSummary result = summary;
    if (has_numbers || !HasOnlyTensors(result)) return result;
    // Among scalars, a feature with no kind stays missing.
    if (unset_count != 0 && (!result.shape || !result.shape->empty())) {
      result.records += unset_count;
      result.length.min = 0;
      result.length.samples += unset_count;
    }
    if (result.length.min != 0) return result;
    result.kind = FeatureKind::kBytes;
    result.conflict.clear();
    internal::WidenFirstDimension(result.shape);
    return result;
  }

  FeatureSummary summary;
  uint64_t unset_count = 0;  // The records that have the feature with no kind.
  bool has_numbers = false;  // Whether an int64 or float list was not empty.
  bool has_content = false;
  std::string first_place;  // Where it first had its kind.
};

absl::StatusOr<Schema> MakeSchema(const Summary& summary,
                                  absl::Span<const FeatureSummary* const> features, bool complete) {
  std::vector<FeatureSpec> specs;
  for (const FeatureSummary* feature : features) {
    TENWIRE_ASSIGN_OR_RETURN(specs.emplace_back(), feature->ToSpec(summary.records));
  }
  RecordType type = summary.record_type;
  if (type == RecordType::kTensor && !specs.empty() &&
      specs[0].form != FeatureSpec::Form::kTensor) {
    type = RecordType::kOther;
  }
  return Schema::Create(std::move(specs),
                        {.record_type = type, .complete = complete, .inferred = true});
}

}  // namespace

std::string_view ImageFormatOf(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xD8\xFF")) return "JPEG";
  return bytes.starts_with("\x89PNG\r\n\x1A\n") ? "PNG" : "";
}

void Range::Add(uint64_t count) {
  min = samples++ == 0 ? count : std::min(min, count);
  max = std::max(max, count);
}

absl::StatusOr<FeatureSpec> FeatureSummary::ToSpec(uint64_t all_records) const {
  if (!conflict.empty() || kind == FeatureKind::kUnset) {
    const std::string cause =
        conflict.empty() ? "it has no kind in any record of the sample" : conflict;
    return internal::AtFeature(key, absl::InvalidArgumentError(cause), in_steps);
  }
  const DType list = kind == FeatureKind::kInt64   ? DType::kInt64
                     : kind == FeatureKind::kFloat ? DType::kFloat
                                                   : DType::kString;
  FeatureSpec spec = FeatureSpec::Variable(key, list);
  if (HasOnlyTensors(*this)) {
    spec = {.key = key, .form = FeatureSpec::Form::kTensor, .dtype = *dtype, .shape = shape};
    spec.optional = records < all_records;
  } else if (length.min == length.max && length.max != 0) {
    spec = FeatureSpec::Fixed(key, list);
    if (length.max != 1) spec.shape = {static_cast<int64_t>(length.max)};
    spec.optional = records < all_records;
  }
  spec.in_steps = in_steps;
  return spec;
}

absl::StatusOr<Schema> Summary::ToSchema() const {
  std::vector<const FeatureSummary*> typed;
  for (const FeatureSummary& feature : features) {
    if (feature.kind != FeatureKind::kUnset) typed.push_back(&feature);
  }
  return MakeSchema(*this, typed, true);
}

absl::StatusOr<Schema> Summary::ToSchema(absl::Span<const std::string> keys) const {
  std::vector<const FeatureSummary*> selected;
  for (const std::string& key : keys) {
    const auto found = std::ranges::find(features, key, &FeatureSummary::key);
    if (found == features.end()) {
      return absl::NotFoundError(
          Cat("no record of the sample has the ", internal::NameFeature(key)));
    }
    selected.push_back(&*found);
  }
  return MakeSchema(*this, selected, false);
}

class Summarizer::Impl {
 public:
  absl::Status Add(std::string_view record, std::string_view file, uint64_t number) {
    file_ = file;
    number_ = number;
    AddType(DetectRecordType(record));
    whole_.AddValue(record);
    if (!HasExamples()) return absl::OkStatus();
    TENWIRE_RETURN_IF_ERROR(view_.Reset(record));
    for (const FeatureView& feature : view_.context().features()) {
      Tally& tally = TallyOf(features_, feature.key());
      if (feature.kind() == FeatureKind::kUnset) {
        ++tally.unset_count;
        continue;
      }
      ++tally.summary.records;
      TENWIRE_RETURN_IF_ERROR(AddFeature(feature, tally));
    }
    for (const FeatureListView& list : view_.lists()) {
      Tally& tally = TallyOf(lists_, list.key());
      tally.summary.in_steps = true;
      ++tally.summary.records;
      tally.summary.steps.Add(list.steps().size());
      for (const FeatureView& step : list.steps()) TENWIRE_RETURN_IF_ERROR(AddFeature(step, tally));
    }
    return absl::OkStatus();
  }

  Summary Finish() const {
    Summary summary = {type_, records_, {}};
    if (HasExamples()) {
      for (const auto& [key, tally] : features_) summary.features.push_back(tally.Finish());
      for (const auto& [key, tally] : lists_) summary.features.push_back(tally.Finish());
      return summary;
    }
    FeatureSummary& whole = summary.features.emplace_back(whole_.summary);
    whole.key = Schema::kRecordKey;
    whole.kind = FeatureKind::kBytes;
    whole.records = records_;
    whole.length = {1, 1, records_};
    return summary;
  }

 private:
  using Tallies = std::map<std::string, Tally, std::less<>>;

  static bool IsExample(RecordType type) { return type <= RecordType::kSequenceExample; }
  bool HasExamples() const { return IsExample(type_); }

  void AddType(RecordType type) {
    if (records_++ == 0 || (IsExample(type) && HasExamples())) {
      type_ = std::max(type, type_);
    } else if (type != type_) {
      type_ = RecordType::kOther;
    }
  }

  static Tally& TallyOf(Tallies& tallies, std::string_view key) {
    auto place = tallies.lower_bound(key);
    if (place == tallies.end() || place->first != key) {
      place = tallies.emplace_hint(place, key, Tally());
      place->second.summary.key = key;
    }
    return place->second;
  }

  std::string Place() const { return Cat("record ", number_, file_.empty() ? "" : " of ", file_); }

  absl::Status AddFeature(const FeatureView& feature, Tally& tally) {
    FeatureSummary& summary = tally.summary;
    summary.length.Add(feature.size());
    if (feature.kind() == FeatureKind::kUnset) return absl::OkStatus();
    if (summary.kind == FeatureKind::kUnset) {
      summary.kind = feature.kind();
      tally.first_place = Place();
    } else if (summary.kind != feature.kind() && summary.conflict.empty()) {
      summary.conflict =
          Cat("it has ", FeatureKindName(summary.kind), " values in ", tally.first_place, ", but ",
              FeatureKindName(feature.kind()), " values in ", Place());
    }
    if (feature.kind() != FeatureKind::kBytes) {
      tally.has_numbers |= feature.size() != 0;
      return absl::OkStatus();
    }
    values_.resize(feature.size());
    TENWIRE_RETURN_IF_ERROR(feature.CopyTo(absl::MakeSpan(values_)));
    for (const std::string_view value : values_) tally.AddValue(value);
    return absl::OkStatus();
  }

  RecordType type_ = RecordType::kExample;
  uint64_t records_ = 0;
  Tally whole_;
  Tallies features_;
  Tallies lists_;

  std::string_view file_;
  uint64_t number_ = 0;
  SequenceExampleView view_;
  std::vector<std::string_view> values_;
};

Summarizer::Summarizer() : impl_(std::make_unique<Impl>()) {}
Summarizer::Summarizer(Summarizer&& other) noexcept = default;
Summarizer& Summarizer::operator=(Summarizer&& other) noexcept = default;
Summarizer::~Summarizer() = default;

absl::Status Summarizer::Add(std::string_view record, std::string_view file, uint64_t number) try {
  return impl_->Add(record, file, number);
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("out of memory for the summary of the features");
}

Summary Summarizer::Finish() const { return impl_->Finish(); }

}  // namespace tenwire
