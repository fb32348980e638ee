#include "tenwire/record_run.h"

#include <algorithm>
#include <string_view>

#include "record/frame.h"
#include "record/header_window.h"
#include "tenwire/status_macros.h"

namespace tenwire {
namespace {

using internal::HeaderWindow;
using internal::kFrameOverhead;
using internal::kHeaderSize;

// Whether `bytes` start with the header of a frame that has room in the `left` bytes of the file.
bool StartsWholeFrame(std::string_view bytes, uint64_t left) {
  return bytes.size() >= kHeaderSize && left >= kFrameOverhead &&
         internal::FrameLength(bytes.data()) <= left - kFrameOverhead &&
         internal::HeaderIsIntact(bytes.data());
}

absl::StatusOr<RecordRun> FollowChain(HeaderWindow& window, uint64_t size, uint64_t begin,
                                      uint64_t to) {
  RecordRun run = {begin, begin, 0};
  for (uint64_t at = begin, records = 0, length = 0; at <= size; ++records) {
    if (at == size) return RecordRun{begin, at, records};
    TENWIRE_ASSIGN_OR_RETURN(const std::string_view header, window.At(at, length));
    if (!StartsWholeFrame(header, size - at)) break;
    run = {begin, at, records};
    if (at >= to) break;
    length = internal::FrameLength(header.data());
    at += length + kFrameOverhead;
  }
  return run;
}

}  // namespace

absl::StatusOr<RecordRun> FollowRecords(ReadAt read, uint64_t size, uint64_t begin, uint64_t to) {
  HeaderWindow window(read);
  return FollowChain(window, size, begin, to);
}

absl::StatusOr<RecordRun> GuessRecords(ReadAt read, uint64_t size, uint64_t from, uint64_t to) {
  // A payload that is full of headers could cost a block's read for each.
  constexpr int kMostBrokenChains = 1024;
  to = std::min(to, size);
  HeaderWindow window(read);
  TENWIRE_ASSIGN_OR_RETURN(const std::string_view start, window.At(0, HeaderWindow::kLongRecord));
  int chains = StartsWholeFrame(start, size) ? kMostBrokenChains : 0;
  for (uint64_t at = from; at < to && chains > 0;) {
    TENWIRE_ASSIGN_OR_RETURN(std::string_view bytes, window.At(at, 0));
    if (bytes.size() < kHeaderSize) break;
    for (; bytes.size() >= kHeaderSize && at < to && !StartsWholeFrame(bytes, size - at); ++at) {
      bytes.remove_prefix(1);
    }
    if (bytes.size() < kHeaderSize || at == to) continue;
    TENWIRE_ASSIGN_OR_RETURN(const RecordRun run, FollowChain(window, size, at, to));
    if (run.end >= to) return run;
    at = run.end + 1;
    --chains;
  }
  return RecordRun{to, to, 0};
}

}  // namespace tenwire
