#ifndef TENWIRE_SRC_RECORD_HEADER_WINDOW_H_
#define TENWIRE_SRC_RECORD_HEADER_WINDOW_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/memory.h"
#include "record/frame.h"
#include "tenwire/buffer.h"
#include "tenwire/record_run.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {

inline constexpr size_t kBlock = size_t{64} << 10;

// Reads the headers of a file, and jumps over payloads.
class HeaderWindow {
 public:
  // After a record this long, a system call for the next header alone costs less than copying its
  // neighbours would. Otherwise a block is read.
  static constexpr uint64_t kLongRecord = 4096;

  // Borrows what `read` refers to.
  explicit HeaderWindow(ReadAt read) : read_(read) {}

  // Some bytes from `offset` on, which are less than a header only at the end of the file. `gap` is
  // about how far apart the headers are.
  absl::StatusOr<std::string_view> At(uint64_t offset, uint64_t gap) {
    if (offset < offset_ || offset - offset_ + kHeaderSize > bytes_.size()) {
      if (buffer_.size() == 0) {
        TENWIRE_ASSIGN_OR_RETURN(buffer_, Buffer::Allocate(kBlock + kFileAlignment));
      }
      char* room = AlignWithFile(buffer_.data(), offset);
      TENWIRE_ASSIGN_OR_RETURN(const size_t count,
                               read_(offset, {room, gap < kLongRecord ? kBlock : kHeaderSize}));
      bytes_ = {room, count};
      offset_ = offset;
    }
    return bytes_.substr(offset - offset_);
  }

 private:
  ReadAt read_;
  Buffer buffer_;
  std::string_view bytes_;
  uint64_t offset_ = 0;
};

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_RECORD_HEADER_WINDOW_H_
