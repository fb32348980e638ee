#ifndef TENWIRE_SRC_RECORD_FRAME_READER_H_
#define TENWIRE_SRC_RECORD_FRAME_READER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/input.h"
#include "io/inflater.h"
#include "record/damage.h"
#include "record/frame.h"
#include "record/salvage.h"
#include "tenwire/record_reader.h"
#include "tenwire/stream.h"

namespace tenwire::internal {

// Reads the records of one source. Each method gives nullopt or false at its end, and none may be
// called after an error.
class FrameReader {
 public:
  // Borrows `options`, but for `follow`.
  FrameReader(std::unique_ptr<Source> source, std::string name, const ReadOptions& options,
              bool follow);
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;

  // Takes the next record if it is wholly in the window, has at most `most` bytes and is intact. In
  // every other case it changes nothing, and the general path decides.
  [[gnu::always_inline]] bool TakeBuffered(uint64_t most, std::string_view& record) {
    const std::string_view window = in_.window();
    if (window.size() < kFrameOverhead) return false;
    const uint64_t length = FrameLength(window.data());
    const char* payload = window.data() + kHeaderSize;
    if (length > window.size() - kFrameOverhead || length > most || length > longest_buffered_ ||
        !HeaderIsIntact(window.data()) || !PayloadIsIntact(payload, length)) {
      return false;
    }
    record = Take(length);
    return true;
  }

  // Leaves TakeBuffered nothing to take.
  void Stop() { in_.Consume(in_.window().size()); }

  absl::StatusOr<std::optional<std::string_view>> Next();
  absl::StatusOr<bool> Stream(Sink* sink);
  absl::StatusOr<std::optional<uint64_t>> PeekSize();

  // The length in the next header, which a compressed file may yet fail to live up to.
  absl::StatusOr<std::optional<uint64_t>> ClaimedSize() { return ReadHeader(limit_); }

  const std::string& name() const { return name_; }
  uint64_t records() const { return records_; }
  uint64_t offset() const { return offset_; }
  Compression compression() const { return compression_.value_or(Compression::kNone); }
  bool tensorflow_may_lose_records() const {
    return inflater_ != nullptr && inflater_->tensorflow_may_lose_data();
  }

 private:
  using Length = absl::StatusOr<std::optional<uint64_t>>;

  std::string_view Take(uint64_t length) {
    const std::string_view record(in_.window().data() + kHeaderSize, length);
    in_.Consume(length + kFrameOverhead);
    Count(length);
    return record;
  }

  void Count(uint64_t length) {
    ++records_;
    last_length_ = length;
    offset_ += length + kFrameOverhead;
  }

  // Salvaging and following may have to go back, so they cannot pass a record on in pieces.
  bool holds_records() const { return follow_ || options_.salvage != nullptr; }

  absl::Status Detect();
  Length ReadHeader(uint64_t limit);
  Length LoadFrame();
  Length LoadStrictly();
  Length Salvage();
  Length EndsInside(uint64_t length, uint64_t present);
  absl::Status Need(uint64_t size, uint64_t length);
  absl::Status Damaged(std::string_view cause) const;
  std::string_view StreamDamage() const;
  RecordPlace Place() const { return {name_, records_, offset_}; }

  Input in_;
  uint64_t records_;
  uint64_t offset_;  // Of the next record, or of the one being read.
  std::optional<uint64_t> last_length_;
  uint64_t longest_buffered_;

  std::string name_;
  const ReadOptions& options_;
  uint64_t limit_;
  bool follow_;
  std::optional<Compression> compression_;
  const Inflater* inflater_ = nullptr;  // The source of in_, if it is compressed.
  Salvager salvager_;
  std::optional<uint64_t> loaded_at_;  // The offset of a frame that is in the window and checked.
  bool salvaged_to_end_ = false;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_FRAME_READER_H_
