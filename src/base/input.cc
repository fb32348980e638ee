#include "base/input.h"

#include <algorithm>
#include <cstring>

#include "base/memory.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

// Whatever is read past a long record has to be moved before the next one, so little is.
constexpr size_t kLongWindow = size_t{32} << 10;
constexpr size_t kLookAhead = 512;

constexpr size_t kMoveRatio = 8;

}  // namespace

std::optional<uint64_t> Input::Remaining() const {
  const std::optional<uint64_t> unread = source_->Remaining();
  if (!unread) return std::nullopt;
  return *unread + window().size();
}

absl::Status Input::MakeRoom(uint64_t wanted) {
  const std::string_view kept = window();
  const auto place = [&](Buffer& buffer) { return AlignWithFile(buffer.data(), position_); };
  const auto fits_from = [&](const char* start) {
    return std::min(wanted, kept.size() + kChunk) <=
           static_cast<size_t>(buffer_.span().end() - start);
  };
  // Moving the window is paid for by the bytes consumed since the last move, so time stays linear.
  const bool cheap = kept.size() <= kMoveRatio * static_cast<size_t>(begin_ - buffer_.data());
  const bool allocated = buffer_.size() != 0;
  if (allocated && cheap && fits_from(place(buffer_))) {
    begin_ = static_cast<char*>(std::memmove(place(buffer_), kept.data(), kept.size()));
  } else if (!allocated || !fits_from(begin_)) {
    // `wanted` is only a claim. Believe it as far as the source does, or else double.
    // The extra part spares a run of ever larger records a new buffer for each.
    uint64_t size = std::max(wanted + (wanted / kMoveRatio), kChunk);
    if (size > 2 * kChunk) {
      size = std::min(size, std::max(Remaining().value_or(0), 2 * kept.size()) + kChunk);
    }
    TENWIRE_ASSIGN_OR_RETURN(Buffer larger, Buffer::Allocate(size + kFileAlignment));
    begin_ = place(larger);
    Copy(begin_, kept.data(), kept.size());
    buffer_ = std::move(larger);
  }
  end_ = begin_ + kept.size();
  return absl::OkStatus();
}

absl::StatusOr<bool> Input::ReadMore(uint64_t wanted) {
  TENWIRE_RETURN_IF_ERROR(MakeRoom(wanted));
  size_t size = std::min(kChunk, static_cast<size_t>(buffer_.span().end() - end_));
  if (wanted >= kLongWindow) size = std::min(size, wanted - window().size() + kLookAhead);
  TENWIRE_ASSIGN_OR_RETURN(const size_t count, source_->Read({end_, size}));
  end_ += count;
  return count != 0;
}

absl::StatusOr<bool> Input::Fill(uint64_t wanted) {
  while (window().size() < wanted) {
    TENWIRE_ASSIGN_OR_RETURN(const bool more, ReadMore(wanted));
    if (!more) return false;
  }
  return true;
}

}  // namespace tenwire::internal
