#include "record/salvage.h"

#include <algorithm>
#include <utility>

#include "record/damage.h"
#include "record/frame.h"

namespace tenwire::internal {
namespace {

// How far to look for the end of a frame whose header is gone, and past how many gaps in the chain
// of headers. A payload has one gap after each file that is stored in it.
constexpr uint64_t kLookAhead = uint64_t{64} << 20;
constexpr uint64_t kMostGaps = 5;

// The next header may be damaged too, so a payload can also end within this much of a gap. Testing
// all of a long one would risk a checksum that matches by chance.
constexpr uint64_t kGapStart = uint64_t{64} << 10;

// A header this close to an intact one is worth checking at any length.
constexpr int kFewBits = 8;

// Work that comes to nothing is limited to a multiple of the bytes read, which keeps the time
// linear even if every header of a file claims most of it. Ordinary damage stays far below.
// Searching gets the smaller share, so that it cannot use up what checking a record needs.
constexpr uint64_t kCheckBudget = 16;
constexpr uint64_t kSearchBudget = 8;

}  // namespace

absl::Status Salvager::SkipDamage(std::optional<uint64_t> last_length, std::string& cause) {
  while (Has(1)) {
    std::string skipped = SkipFrame(/*after_damage=*/!cause.empty(), last_length.value_or(8) == 8);
    if (skipped.empty() || !status_.ok()) break;
    if (cause.empty()) cause = std::move(skipped);
  }
  return status_;
}

absl::StatusOr<bool> Salvager::StartsWithHeadlessFrame() {
  const bool found = Has(kFrameOverhead) && EndFromHeader(0);
  if (!status_.ok()) return status_;
  return found;
}

std::string Salvager::SkipFrame(bool after_damage, bool after_eight_bytes) {
  if (!Has(kHeaderSize)) {
    const uint64_t present = in_.window().size();
    in_.Consume(present);
    return CutShort(0, present);
  }
  if (!HeaderIsIntact(At(0))) {
    const uint64_t position = in_.position();
    const std::optional<uint64_t> end = EndOfHeadlessFrame(0);
    end ? in_.Consume(*end) : ScanFrom(1);
    return std::string(BadHeader(position));
  }
  const uint64_t length = FrameLength(At(0));
  if (length <= limit_ && PayloadMatches(0, length)) return "";
  // A payload of 8 bytes and its checksum look like a header, and the next record follows at once.
  // So does the first record of a stored file, which is why the neighbours must speak for it.
  if (HasHeader(kHeaderSize) &&
      (after_damage || (after_eight_bytes && FrameLength(At(kHeaderSize)) == 8))) {
    in_.Consume(kHeaderSize);
    return "a record has lost its header";
  }
  if (length > limit_) {
    const std::optional<uint64_t> present = in_.Remaining();
    if (!present || length <= *present - std::min(*present, kFrameOverhead)) return "";
    ScanFrom(kHeaderSize);
    return CutShort(length, *present);
  }
  const uint64_t end = length + kFrameOverhead;
  if (!Has(end)) {
    Has(in_.Remaining().value_or(0));
    const uint64_t present = in_.window().size();
    in_.Consume(RecordsWithin(present));
    return CutShort(length, present);
  }
  if (IsBoundary(end)) {
    in_.Consume(RecordsWithin(end));
  } else if (const std::optional<uint64_t> next = EndOfHeadlessFrame(end)) {
    in_.Consume(*next);
  } else {
    ScanFrom(kHeaderSize);  // Bytes were lost or added, so the length is void.
  }
  return std::string(kBadPayload);
}

// The end of the frame at `offset`, if its header is damaged and its payload is not.
std::optional<uint64_t> Salvager::EndOfHeadlessFrame(uint64_t offset) {
  if (!Has(offset + kFrameOverhead)) return std::nullopt;
  const std::optional<uint64_t> end = EndFromHeader(offset);
  return end ? end : EndFromPayload(offset);
}

// Either half of a header gives the length.
std::optional<uint64_t> Salvager::EndFromHeader(uint64_t offset) {
  const auto [shorter, longer] =
      std::minmax({FrameLength(At(offset)), LengthFromChecksum(At(offset))});
  for (const uint64_t length : {shorter, longer}) {
    if (length <= limit_ && (length <= kLookAhead || BitsOff(At(offset), length) <= kFewBits) &&
        PayloadMatches(offset, length)) {
      return offset + length + kFrameOverhead;
    }
  }
  return std::nullopt;
}

// With no length at all, the frame ends where its payload's checksum first matches.
std::optional<uint64_t> Salvager::EndFromPayload(uint64_t offset) {
  Crc32c crc;
  uint64_t checked = offset + kHeaderSize;
  uint64_t at = offset + kFrameOverhead;
  uint64_t reached = offset;
  const auto in_reach = [&] {
    if (at - offset > kLookAhead || !Has(at) || !CanAfford(at - offset, kSearchBudget))
      return false;
    reached = at;
    return true;
  };
  const auto payload_ends = [&] {
    crc.Extend({At(checked), at - kFooterSize - checked});
    checked = at - kFooterSize;
    // The header of a stored file looks like a payload of 8 bytes and its checksum.
    return crc.masked() == Load<uint32_t>(At(checked)) &&
           (at != offset + (2 * kHeaderSize) || !HasFrame(offset + kHeaderSize));
  };
  for (uint64_t gaps = 0, in_gap = 0; gaps <= kMostGaps && in_reach();) {
    if ((in_gap < kGapStart || IsBoundary(at)) && payload_ends()) return at;
    if (HasHeader(at) && FrameLength(At(at)) <= kLookAhead && HasFrame(at)) {
      in_gap = 0;
      at += FrameLength(At(at)) + kFrameOverhead;
    } else {
      gaps += in_gap++ == 0 ? 1U : 0U;
      ++at;
    }
  }
  wasted_ += reached - offset;
  return std::nullopt;
}

// The first `size` bytes are a damaged frame, up to a boundary. Frames within it are records only
// if it lost bytes and they moved up; then they run exactly to that boundary, and this returns
// their start. Others, and any that begin with the payload, are the payload's own content.
uint64_t Salvager::RecordsWithin(uint64_t size) {
  for (uint64_t start = kHeaderSize; start < size;) {
    uint64_t end = start;
    while (size - end >= kFrameOverhead && HeaderIsIntact(At(end)) &&
           FrameLength(At(end)) <= size - end - kFrameOverhead) {
      end += FrameLength(At(end)) + kFrameOverhead;
    }
    if (end == size && start != kHeaderSize) return start;
    start = std::max(end, start + 1);
  }
  return size;
}

// Whether a header that a scan has found is one. A payload of 8 bytes and its checksum look the
// same, so it takes more: an intact payload, or a boundary where the frame ends and none where that
// one would.
bool Salvager::StartsFrame() {
  const uint64_t length = FrameLength(At(0));
  if (length > limit_) return length <= in_.Remaining().value_or(0) && !IsBoundary(kHeaderSize);
  return PayloadMatches(0, length) ||
         (IsBoundary(length + kFrameOverhead) && !IsBoundary(kHeaderSize));
}

void Salvager::ScanFrom(uint64_t offset) {
  in_.Consume(offset);
  while (Has(kHeaderSize) && !(HeaderIsIntact(At(0)) && StartsFrame())) in_.Consume(1);
}

inline bool Salvager::Has(uint64_t size) {
  if (in_.window().size() < size && !ended_) {
    if (size - in_.window().size() > kLookAhead && size > in_.Remaining().value_or(size))
      return false;
    const absl::StatusOr<bool> filled = in_.Fill(size);
    status_ = filled.status();
    ended_ = !filled.value_or(false);
  }
  return in_.window().size() >= size;
}

bool Salvager::HasHeader(uint64_t offset) {
  return Has(offset + kHeaderSize) && HeaderIsIntact(At(offset));
}

bool Salvager::IsBoundary(uint64_t offset) {
  return HasHeader(offset) || in_.window().size() == offset;
}

bool Salvager::PayloadMatches(uint64_t offset, uint64_t length) {
  if (!Has(offset + length + kFrameOverhead) || !CanAfford(length, kCheckBudget)) return false;
  if (PayloadIsIntact(At(offset + kHeaderSize), length)) return true;
  wasted_ += length;
  return false;
}

bool Salvager::HasFrame(uint64_t offset) {
  return HasHeader(offset) && FrameLength(At(offset)) <= limit_ &&
         PayloadMatches(offset, FrameLength(At(offset)));
}

bool Salvager::CanAfford(uint64_t cost, uint64_t factor) const {
  return wasted_ + cost <= factor * (in_.position() - start_ + in_.window().size());
}

}  // namespace tenwire::internal
