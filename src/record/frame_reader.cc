#include "record/frame_reader.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {
namespace {

// While salvaging, longer records are left to the Salvager, which limits the work that is wasted on
// damaged ones.
constexpr uint64_t kShortRecord = 1024;

}  // namespace

FrameReader::FrameReader(std::unique_ptr<Source> source, std::string name,
                         const ReadOptions& options, bool follow)
    : in_(std::move(source), options.start.offset),
      records_(options.start.record),
      offset_(options.start.offset),
      longest_buffered_(
          std::min(options.max_record_bytes, options.salvage ? kShortRecord : kLongestRecord)),
      name_(std::move(name)),
      options_(options),
      limit_(std::min(options.max_record_bytes, kLongestRecord)),
      follow_(follow),
      salvager_(in_, limit_) {
  if (offset_ != 0) compression_ = Compression::kNone;
}

absl::StatusOr<std::optional<std::string_view>> FrameReader::Next() {
  TENWIRE_ASSIGN_OR_RETURN(const std::optional<uint64_t> length, LoadFrame());
  if (!length) return std::nullopt;
  return Take(*length);
}

absl::StatusOr<bool> FrameReader::Stream(Sink* sink) {
  if (holds_records()) {
    TENWIRE_ASSIGN_OR_RETURN(const std::optional<std::string_view> record, Next());
    if (record && sink != nullptr) TENWIRE_RETURN_IF_ERROR(sink->Write(*record));
    return record.has_value();
  }
  TENWIRE_ASSIGN_OR_RETURN(const std::optional<uint64_t> length, ReadHeader(kLongestRecord));
  if (!length) return false;
  in_.Consume(kHeaderSize);
  Crc32c crc;
  for (uint64_t left = *length; left > 0;) {
    TENWIRE_RETURN_IF_ERROR(Need(1, *length));
    const std::string_view piece = in_.window().substr(0, left);
    crc.Extend(piece);
    if (sink != nullptr) TENWIRE_RETURN_IF_ERROR(sink->Write(piece));
    in_.Consume(piece.size());
    left -= piece.size();
  }
  TENWIRE_RETURN_IF_ERROR(Need(kFooterSize, *length));
  if (Load<uint32_t>(in_.window().data()) != crc.masked()) return Damaged(kBadPayload);
  in_.Consume(kFooterSize);
  Count(*length);
  return true;
}

FrameReader::Length FrameReader::PeekSize() {
  if (holds_records()) return LoadFrame();
  TENWIRE_ASSIGN_OR_RETURN(const std::optional<uint64_t> length, ReadHeader(limit_));
  if (length && in_.window().size() < *length && !in_.Remaining()) {
    TENWIRE_RETURN_IF_ERROR(Need(kHeaderSize + *length, *length));
  }
  return length;
}

absl::Status FrameReader::Detect() {
  if (compression_) return absl::OkStatus();
  TENWIRE_ASSIGN_OR_RETURN(const bool enough, in_.Fill(kHeaderSize));
  if (!enough && follow_) return absl::OkStatus();
  compression_ = DetectCompression(in_.window());
  if (compression_ == Compression::kZlib && options_.salvage) {
    // This magic number is so weak that common lengths have it, and their checksum may be damaged.
    TENWIRE_ASSIGN_OR_RETURN(const bool plain, Salvager(in_, limit_).StartsWithHeadlessFrame());
    if (plain) compression_ = Compression::kNone;
  }
  if (compression_ == Compression::kNone) return absl::OkStatus();
  if (follow_) return CompressedError(name_, "followed");
  auto inflater = std::make_unique<Inflater>(std::move(in_), *compression_);
  inflater_ = inflater.get();
  in_ = Input(std::move(inflater));
  return absl::OkStatus();
}

// Checks the header at the start of the window, and returns its length.
FrameReader::Length FrameReader::ReadHeader(uint64_t limit) {
  TENWIRE_RETURN_IF_ERROR(Detect());
  if (compression_) TENWIRE_RETURN_IF_ERROR(in_.Fill(kHeaderSize).status());
  const std::string_view window = in_.window();
  if (window.empty() && StreamDamage().empty() && !follow_) return std::nullopt;
  if (window.size() < kHeaderSize) return EndsInside(0, window.size());
  if (!HeaderIsIntact(window.data())) return Damaged(BadHeader(offset_));
  const uint64_t length = FrameLength(window.data());
  if (length > Input::kChunk && (!follow_ || length <= limit)) {
    const std::optional<uint64_t> left = in_.Remaining();
    if (left && length > *left - std::min(*left, kFrameOverhead)) return EndsInside(length, *left);
  }
  if (length > limit) return Place().TooLong(length, limit);
  return length;
}

// Gets the next intact frame wholly into the window, and returns its length.
FrameReader::Length FrameReader::LoadFrame() {
  if (loaded_at_ == offset_) return FrameLength(in_.window().data());
  Length length = options_.salvage ? Salvage() : LoadStrictly();
  if (length.value_or(std::nullopt)) loaded_at_ = offset_;
  return length;
}

FrameReader::Length FrameReader::LoadStrictly() {
  // An appender may have cut off a partial tail since it was read, and written another.
  if (const std::string_view window = in_.window();
      follow_ && (window.size() < kFrameOverhead ||
                  FrameLength(window.data()) > window.size() - kFrameOverhead)) {
    in_.Rewind();
  }
  TENWIRE_ASSIGN_OR_RETURN(const std::optional<uint64_t> length, ReadHeader(limit_));
  if (!length) return length;
  const uint64_t end = kHeaderSize + *length;
  Crc32c crc;
  // Each chunk is checksummed as it arrives, while it is in the cache.
  for (uint64_t checked = kHeaderSize;;) {
    const std::string_view fresh = in_.window().substr(checked, end - checked);
    crc.Extend(fresh);
    checked += fresh.size();
    if (in_.window().size() >= end + kFooterSize) break;
    TENWIRE_ASSIGN_OR_RETURN(const bool more, in_.ReadMore(end + kFooterSize));
    if (!more) return EndsInside(*length, in_.window().size());
  }
  if (Load<uint32_t>(in_.window().data() + end) != crc.masked()) return Damaged(kBadPayload);
  return length;
}

FrameReader::Length FrameReader::Salvage() {
  if (salvaged_to_end_) return std::nullopt;
  TENWIRE_RETURN_IF_ERROR(Detect());
  std::string cause;
  TENWIRE_RETURN_IF_ERROR(salvager_.SkipDamage(last_length_, cause));
  salvaged_to_end_ = in_.window().empty();
  if (salvaged_to_end_ && !StreamDamage().empty()) {
    cause = Cat(StreamDamage(), "; nothing after that can be read");
  }
  if (!cause.empty()) {
    const uint64_t start = std::exchange(offset_, in_.position());
    TENWIRE_RETURN_IF_ERROR(options_.salvage({name_, start, offset_ - start, std::move(cause)}));
  }
  if (salvaged_to_end_) return std::nullopt;
  const uint64_t length = FrameLength(in_.window().data());
  if (length > limit_) return Place().TooLong(length, limit_);
  return length;
}

// The input ends after `present` bytes of a frame.
FrameReader::Length FrameReader::EndsInside(uint64_t length, uint64_t present) {
  if (!follow_) return Damaged(CutShort(length, present));
  in_.Rewind();
  if (in_.LostBytes()) {
    return absl::DataLossError(
        Cat(Place().Describe(), ": the log was cut back or removed while it was being followed"));
  }
  return std::nullopt;
}

// Fills the window to `size` bytes, inside a record of `length`.
absl::Status FrameReader::Need(uint64_t size, uint64_t length) {
  TENWIRE_ASSIGN_OR_RETURN(const bool filled, in_.Fill(size));
  if (filled) return absl::OkStatus();
  return Damaged(CutShort(length, in_.position() + in_.window().size() - offset_));
}

// Damage to the compressed stream is the cause of whatever it leads to.
absl::Status FrameReader::Damaged(std::string_view cause) const {
  return Place().Damaged(StreamDamage().empty() ? cause : StreamDamage());
}

std::string_view FrameReader::StreamDamage() const {
  return inflater_ == nullptr ? std::string_view() : inflater_->damage();
}

}  // namespace tenwire::internal
