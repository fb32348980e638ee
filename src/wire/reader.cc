#include "wire/reader.h"

#include <optional>

#include "base/text.h"

namespace tenwire::internal {

absl::Status Fault::ToStatus(std::string_view type, std::string_view message) const {
  return absl::InvalidArgumentError(Cat("not a valid ", type, ": at byte ", at_ - message.data(),
                                        " of ", message.size(), ", ", cause_));
}

// NOLINTNEXTLINE(misc-no-recursion): kMaxDepth bounds it.
const char* FieldReader::SkipGroup(FieldReader group) {
  const uint32_t closing = Tag(group.number(), WireType::kEndGroup);
  const char* start = group.field_;
  if (++group.depth_ > kMaxDepth) group.Fail(kTooDeep);
  while (group.at_ != group.end_ && group.ReadTag()) {
    if (group.tag_ == closing) return group.at_;
    if (group.type() == WireType::kStartGroup) {
      group.at_ = SkipGroup(group);
    } else {
      group.ReadValue();
    }
  }
  group.fault_->Note(start, "a group is never closed");
  return group.end_;
}

size_t FieldReader::CountRun(std::string_view run, WireType element, Fault& fault) {
  const std::optional<size_t> count =
      element == WireType::kVarint ? CountPacked(run) : std::nullopt;
  if (!count) fault.Note(run.data(), "a packed list has a value that is cut short or too long");
  return count.value_or(0);
}

void FieldReader::CheckUtf8(std::string_view text, Fault& fault) {
  if (!IsUtf8(text)) fault.Note(text.data(), "a key or name is not UTF-8");
}

}  // namespace tenwire::internal
