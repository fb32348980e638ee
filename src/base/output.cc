#include "base/output.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "tenwire/buffer.h"
#include "tenwire/status_macros.h"

namespace tenwire::internal {

absl::Span<char> Output::ReserveUpTo(uint64_t size, size_t unit) {
  char* start = Reserve();
  const auto room = static_cast<size_t>(limit_ - start);
  return {start, std::min(size, (room + unit - 1) / unit * unit)};
}

void Output::Flush() {
  if (streams() && cursor_ != begin_) Emit(buffered());
  cursor_ = begin_;
}

void Output::Drain() {
  if (!streams()) return;
  const auto chunk = static_cast<size_t>(limit_ - begin_);
  const auto excess = static_cast<size_t>(cursor_ - limit_);
  Emit({begin_, chunk});
  std::memmove(begin_, limit_, excess);
  cursor_ = begin_ + excess;
}

void Output::Emit(std::string_view bytes) {
  if (ok()) status_ = sink_->Write(bytes);
  emitted_ += bytes.size();
}

void Output::AppendAcrossChunks(std::string_view bytes) {
  if (!streams()) return Update(absl::InternalError("a message outgrew its measured size"));
  const auto chunk = static_cast<size_t>(limit_ - begin_);
  while (!bytes.empty() && ok()) {
    const std::string_view part = bytes.substr(0, static_cast<size_t>(limit_ - Reserve()));
    // A detour through the buffer costs far less than a crawling copy in the kernel.
    if (part.size() == chunk &&
        !StringCopyCrawls(emitted_, reinterpret_cast<uintptr_t>(part.data()))) {
      Emit(part);
    } else {
      Copy(cursor_, part.data(), part.size());
      cursor_ += part.size();
    }
    bytes.remove_prefix(part.size());
  }
}

void Output::AppendProvided(const Bytes& bytes, size_t unit) {
  for (uint64_t done = 0; done < bytes.size() && ok();) {
    const absl::Span<char> room = ReserveUpTo(bytes.size() - done, unit);
    Update(bytes.Slice(done, room.size()).CopyTo(room.data()));
    Advance(room.end());
    done += room.size();
  }
}

absl::Status StreamTo(Sink& sink, uint64_t size, absl::FunctionRef<void(Output&)> encode) {
  // One spare byte keeps a small message from filling its chunk, so it arrives in one piece.
  const uint64_t chunk = std::min<uint64_t>(size + 1, Output::kChunk);
  TENWIRE_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(chunk + Output::kSlack));
  Output out(buffer.span(), sink);
  encode(out);
  out.Flush();
  return out.status();
}

absl::Status TooLargeError(std::string_view what) {
  return absl::OutOfRangeError(Cat(what, " is too large: TensorFlow cannot read a message above ",
                                   kMaxMessageBytes, " bytes; split it along the first axis"));
}

}  // namespace tenwire::internal
