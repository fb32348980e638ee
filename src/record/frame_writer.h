#ifndef TENWIRE_SRC_RECORD_FRAME_WRITER_H_
#define TENWIRE_SRC_RECORD_FRAME_WRITER_H_

#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "base/memory.h"
#include "base/output.h"
#include "record/crc32c.h"
#include "record/frame.h"
#include "tenwire/buffer.h"
#include "tenwire/stream.h"

namespace tenwire::internal {

// Frames payloads on their way to a sink. A payload is checksummed chunk by chunk as it leaves, so
// it is read from memory once and never gathered in one place.
class FrameWriter final : private Sink {
 public:
  // `buffer` holds a chunk plus Output::kSlack.
  FrameWriter(Buffer buffer, Sink& sink)
      : buffer_(std::move(buffer)), sink_(sink), out_(buffer_.span(), *this) {}

  // Writes the frame of a payload of `size` bytes, which `emit` appends to the Output it is given.
  template <typename Emit>
  [[gnu::always_inline]] void WriteFrame(uint64_t size, Emit emit) {
    out_.Advance(PutFrameHeader(out_.Reserve(), size));
    crc_ = Crc32c();
    unchecked_ = out_.position();
    emit(out_);
    Check(out_.buffered());
    unchecked_ = kNoPayload;
    char* footer = out_.Reserve();
    Store(footer, crc_.masked());
    out_.Advance(footer + kFooterSize);
  }

  Output& output() { return out_; }
  const Output& output() const { return out_; }

 private:
  static constexpr uint64_t kNoPayload = std::numeric_limits<uint64_t>::max();

  // Extends the checksum over the payload within `bytes`, the next ones for the sink.
  [[gnu::always_inline]] void Check(std::string_view bytes) {
    const uint64_t end = passed_ + bytes.size();
    if (unchecked_ >= end) return;
    crc_.Extend({bytes.data() + (unchecked_ - passed_), end - unchecked_});
    unchecked_ = end;
  }

  absl::Status Write(std::string_view bytes) override {
    Check(bytes);
    passed_ += bytes.size();
    return sink_.Write(bytes);
  }

  Buffer buffer_;
  Sink& sink_;
  Output out_;
  Crc32c crc_;
  uint64_t passed_ = 0;              // The bytes that the sink has been given.
  uint64_t unchecked_ = kNoPayload;  // The position of the first payload byte not in crc_.
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_FRAME_WRITER_H_
