#include "tenwire/bytes.h"

#include <algorithm>

#include "base/memory.h"
#include "base/text.h"

namespace tenwire {

absl::Status Bytes::CopyTo(char* out) const {
  if (size_ == 0) return absl::OkStatus();
  if (!in_memory()) return provider_->Read(offset_, {out, size_});
  internal::Copy(out, data_ + offset_, size_);
  return absl::OkStatus();
}

absl::StatusOr<StringList> StringList::Packed(absl::Span<const int64_t> offsets, Bytes bodies) {
  if (offsets.empty() || offsets.front() < 0 || !std::ranges::is_sorted(offsets) ||
      static_cast<uint64_t>(offsets.back()) > bodies.size()) {
    return absl::InvalidArgumentError(internal::Cat(
        "string offsets must be one more than the strings, and ascend from 0 to at most ",
        bodies.size()));
  }
  StringList list(Form::kOffsets, offsets.first(offsets.size() - 1));
  list.bodies_ = bodies;
  return list;
}

StringList StringList::Slice(size_t first, size_t count) const {
  const size_t item_size = form_ == Form::kViews     ? sizeof(std::string_view)
                           : form_ == Form::kStrings ? sizeof(std::string)
                                                     : sizeof(int64_t);
  StringList part = *this;
  part.items_ = static_cast<const char*>(items_) + (first * item_size);
  part.size_ = count;
  return part;
}

Bytes StringList::bodies() const {
  const auto* offsets = static_cast<const int64_t*>(items_);
  return bodies_.Slice(static_cast<uint64_t>(offsets[0]),
                       static_cast<uint64_t>(offsets[size_] - offsets[0]));
}

}  // namespace tenwire
