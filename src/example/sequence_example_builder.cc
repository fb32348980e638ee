#include "tenwire/sequence_example_builder.h"

#include <algorithm>
#include <tuple>

#include "example/feature_writer.h"
#include "wire/map_entry.h"

namespace tenwire {

using internal::FeatureSizes;
using internal::FieldSize;
using internal::PutFieldStart;

SequenceExampleBuilder& SequenceExampleBuilder::AddList(std::string_view key) {
  list_keys_.emplace_back(key);
  return *this;
}

void SequenceExampleBuilder::Clear() {
  context_.Clear();
  steps_.Clear();
  list_keys_.clear();
}

bool SequenceExampleBuilder::StartsList(size_t item) const {
  return item == 0 || items_[item].key != items_[item - 1].key;
}

absl::Status SequenceExampleBuilder::MeasureLists() const {
  TENWIRE_RETURN_IF_ERROR(steps_.error_);
  items_.clear();
  for (const auto& step : steps_.entries_) items_.push_back({steps_.KeyOf(step), items_.size()});
  for (const std::string& key : list_keys_) items_.push_back({key, items_.size()});
  const auto place = [](const Item& item) { return std::tie(item.key, item.step); };
  if (!std::ranges::is_sorted(items_, {}, place)) std::ranges::sort(items_, {}, place);

  lists_size_ = 0;
  for (size_t next = 0; next < items_.size();) {
    Item& first = items_[next];
    const auto fail = [&](const absl::Status& status) {
      return internal::AtFeature(first.key, status, true);
    };
    if (!internal::IsUtf8(first.key)) {
      return fail(absl::InvalidArgumentError("the key is not UTF-8"));
    }
    for (; next < items_.size() && items_[next].key == first.key; ++next) {
      if (items_[next].step >= steps_.size()) continue;
      const auto& step = steps_.entries_[items_[next].step];
      const absl::StatusOr<uint64_t> values = steps_.MeasureValues(step);
      if (!values.ok()) return fail(values.status());
      step.values_size = std::min(*values, kMaxMessageBytes);
      first.list_size += FieldSize(FeatureSizes(step.kind, step.values_size).feature);
    }
    lists_size_ += internal::EntrySize(first.key.size(), first.list_size);
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> SequenceExampleBuilder::EncodedSize() const {
  TENWIRE_RETURN_IF_ERROR(MeasureLists());
  uint64_t size = FieldSize(lists_size_);
  if (context_.size() != 0) {
    TENWIRE_ASSIGN_OR_RETURN(const uint64_t context, context_.EncodedSize());
    size += context;
  }
  if (size > kMaxMessageBytes) return internal::TooLargeError("the SequenceExample");
  return size;
}

void SequenceExampleBuilder::EncodeTo(internal::Output& out) const {
  if (context_.size() != 0) out.Append(context_);
  // Written even if empty, since it is what tells a SequenceExample from an Example.
  out.Advance(PutFieldStart(out.Reserve(), internal::kListsField, lists_size_));
  for (size_t i = 0; i < items_.size(); ++i) {
    const Item& item = items_[i];
    if (StartsList(i)) WriteEntryStart(out, internal::kEntryField, item.key, item.list_size);
    if (item.step >= steps_.size()) continue;
    const auto& step = steps_.entries_[item.step];
    const FeatureSizes sizes(step.kind, step.values_size);
    out.Advance(sizes.PutStart(PutFieldStart(out.Reserve(), internal::kStepField, sizes.feature)));
    steps_.EncodeValues(step, out);
  }
}

}  // namespace tenwire
