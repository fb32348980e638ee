#include "formats/record_json.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/value_json.h"
#include "shell/text.h"
#include "tenwire/record_type.h"

namespace tenwire::tool {
namespace {

// Keys come in ascending order, and mostly as in the record before, so `next` is usually the place.
template <typename Map>
FeatureKind& KindOf(std::string_view key, Map& kinds, typename Map::iterator& next) {
  if (next == kinds.end() || next->first != key) next = kinds.try_emplace(std::string(key)).first;
  return next++->second;
}

}  // namespace

RecordPrinter::RecordPrinter(const std::vector<std::string>& keys,
                             std::unique_ptr<MessageType> type, JsonText& json)
    : type_(std::move(type)), json_(json) {
  for (const std::string& key : keys) wanted_[key] = false;
}

absl::Status RecordPrinter::Print(std::string_view record) {
  const RecordType type = type_ == nullptr ? DetectRecordType(record) : RecordType::kOther;
  if (type == RecordType::kExample || type == RecordType::kSequenceExample) {
    TENWIRE_RETURN_IF_ERROR(view_.Reset(record));
    TENWIRE_RETURN_IF_ERROR(AddExample(type == RecordType::kSequenceExample));
  } else {
    TENWIRE_RETURN_IF_ERROR(AddOther(record, type == RecordType::kTensor));
  }
  json_.EndLine();
  return absl::OkStatus();
}

absl::Status RecordPrinter::AddOther(std::string_view record, bool tensor) {
  if (!wanted_.empty()) return Bad("it is not an Example, so it has no features to choose");
  json_.Open('{', !tensor);
  if (type_ != nullptr) TENWIRE_RETURN_IF_ERROR(type_->Add(record, json_));
  if (type_ != nullptr || (!tensor && AddRawFields(record, json_))) {
    if (!json_.pretty()) json_.Key("$base64").RawBase64(record);
  } else {
    AddBytesMember(record, json_);
  }
  json_.Close('}');
  return absl::OkStatus();
}

absl::Status RecordPrinter::AddExample(bool sequence) {
  const absl::Span<const FeatureView> features = view_.context().features();
  const bool wrapped = sequence || std::ranges::any_of(features, [](const FeatureView& feature) {
                         return feature.key().starts_with('$');
                       });
  if (wrapped) json_.Open('{', true).Key("$context");
  json_.Open('{', true);
  auto next = feature_kinds_.begin();
  for (const FeatureView& feature : features) {
    if (!IsWanted(feature.key())) continue;
    json_.Key(feature.key());
    TENWIRE_RETURN_IF_ERROR(AddFeature(feature, KindOf(feature.key(), feature_kinds_, next)));
  }
  json_.Close('}');
  if (sequence) {
    json_.Key("$lists").Open('{', true);
    absl::Status status;
    next = list_kinds_.begin();
    for (const FeatureListView& list : view_.lists()) {
      if (!IsWanted(list.key())) continue;
      FeatureKind& kind = KindOf(list.key(), list_kinds_, next);
      AddList(
          list.steps().size(), json_.Key(list.key()),
          [&](size_t i) { status.Update(AddFeature(list.steps()[i], kind)); }, true);
    }
    TENWIRE_RETURN_IF_ERROR(status);
    json_.Close('}');
  }
  if (wrapped) json_.Close('}');
  return absl::OkStatus();
}

template <typename T, typename IsPlain, typename Add>
absl::Status RecordPrinter::AddValues(const FeatureView& feature, FeatureKind& plain_kind,
                                      std::vector<T>& values, IsPlain is_plain, Add add) {
  values.resize(feature.size());
  TENWIRE_RETURN_IF_ERROR(feature.CopyTo(absl::MakeSpan(values)));
  const bool all_plain = std::ranges::all_of(values, is_plain);
  if (all_plain && !values.empty() && plain_kind == FeatureKind::kUnset)
    plain_kind = feature.kind();
  const bool untagged =
      !values.empty() && (json_.pretty() || (all_plain && plain_kind == feature.kind()));
  if (values.size() == 1 && untagged) {
    add(values[0]);
    return absl::OkStatus();
  }
  if constexpr (std::is_same_v<T, std::string_view>) {
    if (values.size() == 1) {
      AddBytesMember(values[0], json_.Open('{'));
      json_.Close('}');
      return absl::OkStatus();
    }
  }
  if (!untagged) json_.Open('{').Key(Join("$", FeatureKindName(feature.kind())));
  AddList(values.size(), json_, [&](size_t i) { add(values[i]); });
  if (!untagged) json_.Close('}');
  return absl::OkStatus();
}

absl::Status RecordPrinter::AddFeature(const FeatureView& feature, FeatureKind& plain_kind) {
  switch (feature.kind()) {
    case FeatureKind::kInt64:
      return AddValues(
          feature, plain_kind, ints_, [](int64_t /*value*/) { return true; },
          [&](int64_t value) { json_.Integer(value); });
    case FeatureKind::kFloat:
      return AddValues(
          feature, plain_kind, floats_, [](float value) { return std::isfinite(value); },
          [&](float value) { json_.Real(value); });
    case FeatureKind::kBytes:
      return AddValues(feature, plain_kind, strings_, IsPlainText,
                       [&](std::string_view value) { AddBytes(value, json_); });
    case FeatureKind::kUnset:
      json_.Open('{').Key("$unset").Bool(true).Close('}');
  }
  return absl::OkStatus();
}

bool RecordPrinter::IsWanted(std::string_view key) {
  if (wanted_.empty()) return true;
  const auto found = wanted_.find(key);
  return found != wanted_.end() && (found->second = true);
}

const std::string* RecordPrinter::FindUnseenKey() const {
  const auto unseen = std::ranges::find(wanted_, false, &decltype(wanted_)::value_type::second);
  return unseen == wanted_.end() ? nullptr : &unseen->first;
}

}  // namespace tenwire::tool
