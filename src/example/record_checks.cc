#include "example/record_checks.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_join.h"
#include "example/fields.h"
#include "tenwire/record_type.h"
#include "wire/map_entry.h"
#include "wire/reader.h"

namespace tenwire::internal {
namespace {

constexpr size_t kMaxListedNames = 8;

bool HasFeature(const SequenceExampleView& view, std::string_view key, bool is_list) {
  if (is_list) return view.FindList(key) != nullptr;
  const FeatureView* feature = view.context().Find(key);
  return feature != nullptr && feature->kind() != FeatureKind::kUnset;
}

// Whether a key of `record` is in the other map than `schema` expects. Skips the values.
bool HasKeyInOtherMap(const Schema& schema, std::string_view record) {
  Fault fault;
  for (FieldReader example(record, fault); example.Next();) {
    const bool is_list = example.tag() == BytesTag(kListsField);
    if (!is_list && example.tag() != BytesTag(kFeaturesField)) continue;
    for (FieldReader map = example.Nested(); map.Next();) {
      if (map.tag() != BytesTag(kEntryField)) continue;
      const FeatureSpec* spec = schema.Find(ReadEntry(map.Nested(), [](const FieldReader&) {}));
      if (spec != nullptr && spec->in_steps != is_list) return true;
    }
  }
  return false;
}

std::string JoinNames(std::vector<std::string> names) {
  if (names.size() > kMaxListedNames) {
    names.resize(kMaxListedNames);
    names.emplace_back("...");
  }
  return absl::StrJoin(names, ", ");
}

}  // namespace

absl::Status CheckIsExample(std::string_view record) {
  const RecordType type = DetectRecordType(record);
  if (type == RecordType::kTensor) {
    return absl::InvalidArgumentError(
        "the record is a TensorProto, not an Example; parse it as a tensor");
  }
  if (type != RecordType::kOther) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the record is another Protocol Buffers message, not an Example or a SequenceExample; read "
      "the raw record and parse it with that message's class");
}

absl::Status CheckFeaturePlacement(const Schema& schema, std::string_view record) {
  SequenceExampleView view;
  // The decoder reports a malformed record itself.
  if (!HasKeyInOtherMap(schema, record) || !view.Reset(record, {.check_record_type = false}).ok()) {
    return absl::OkStatus();
  }
  for (const FeatureSpec& spec : schema.features()) {
    if (HasFeature(view, spec.key, spec.in_steps) || !HasFeature(view, spec.key, !spec.in_steps)) {
      continue;
    }
    const char* cause = spec.in_steps
                            ? "the record has a feature with this key, not a feature list; remove "
                              "in_steps from its FeatureSpec"
                            : "the record is a SequenceExample in which this key is a feature "
                              "list; set in_steps in its FeatureSpec";
    return AtFeature(spec.key, absl::InvalidArgumentError(cause), spec.in_steps);
  }
  return absl::OkStatus();
}

SchemaMatcher::SchemaMatcher(const Schema& schema)
    : schema_(schema),
      done_(schema.inferred() || schema.features().empty() ||
            schema.record_type() > RecordType::kSequenceExample) {}

absl::Status SchemaMatcher::Add(std::string_view record) {
  ++record_count_;
  // A malformed record ends the search, and the decoder reports it.
  done_ = !view_.Reset(record, {.check_record_type = false}).ok() ||
          std::ranges::any_of(schema_.features(), [&](const FeatureSpec& spec) {
            return HasFeature(view_, spec.key, spec.in_steps);
          });
  TENWIRE_RETURN_IF_ERROR(CheckFeaturePlacement(schema_, record));
  if (done_) return absl::OkStatus();
  bool has_values = false;
  for (const FeatureView& feature : view_.context().features()) {
    if (feature.kind() == FeatureKind::kUnset) continue;
    has_values = true;
    AddFoundName(feature.key(), false);
  }
  for (const FeatureListView& list : view_.lists()) {
    if (list.steps().empty()) continue;
    has_values = true;
    AddFoundName(list.key(), true);
  }
  return has_values ? absl::OkStatus() : CheckIsExample(record);
}

void SchemaMatcher::AddFoundName(std::string_view key, bool is_list) {
  if (found_names_.size() <= kMaxListedNames) found_names_.insert(NameFeature(key, is_list));
}

absl::Status SchemaMatcher::Finish() const {
  if (done_ || found_names_.empty()) return absl::OkStatus();
  std::vector<std::string> expected_names;
  for (const FeatureSpec& spec : schema_.features()) {
    expected_names.push_back(NameFeature(spec.key, spec.in_steps));
  }
  return absl::InvalidArgumentError(Cat("the schema matches nothing in a sample of ", record_count_,
                                        record_count_ == 1 ? " record" : " records", ": it names ",
                                        JoinNames(expected_names), ", but the records have ",
                                        JoinNames({found_names_.begin(), found_names_.end()}),
                                        "; correct the keys, or add one of those to the schema"));
}

}  // namespace tenwire::internal
