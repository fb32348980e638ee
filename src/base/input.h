#ifndef TENWIRE_SRC_BASE_INPUT_H_
#define TENWIRE_SRC_BASE_INPUT_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "tenwire/buffer.h"
#include "tenwire/stream.h"

namespace tenwire::internal {

// A window that slides over a Source, and grows only as far as the bytes that are really there.
class Input {
 public:
  // Read at once: it fits the L2 cache, so the bytes are still there when they are checked.
  static constexpr size_t kChunk = size_t{256} << 10;

  explicit Input(std::unique_ptr<Source> source, uint64_t position = 0)
      : source_(std::move(source)), position_(position) {}

  // The bytes that are read and not consumed. Valid until the next ReadMore.
  std::string_view window() const { return {begin_, static_cast<size_t>(end_ - begin_)}; }

  void Consume(size_t size) {
    begin_ += size;
    position_ += size;
  }

  // Empties the window, so that its bytes are read afresh, if the source can step back.
  void Rewind() {
    if (begin_ != end_ && source_->Unread(window().size())) end_ = begin_;
  }

  bool LostBytes() const { return source_->LostBytes(); }

  // The offset of the window in the source.
  uint64_t position() const { return position_; }

  // The bytes from the window's start to the source's end, if the source knows.
  std::optional<uint64_t> Remaining() const;

  // Adds up to a chunk to the window, which is to reach `wanted` bytes and has fewer. Returns false
  // at the end of the source.
  absl::StatusOr<bool> ReadMore(uint64_t wanted);

  // Reads until the window has `wanted` bytes. Returns false if the source ends first.
  absl::StatusOr<bool> Fill(uint64_t wanted);

 private:
  absl::Status MakeRoom(uint64_t wanted);

  std::unique_ptr<Source> source_;
  Buffer buffer_;
  char* begin_ = nullptr;
  char* end_ = nullptr;
  uint64_t position_;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_BASE_INPUT_H_
