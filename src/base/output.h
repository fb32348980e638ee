#ifndef TENWIRE_SRC_BASE_OUTPUT_H_
#define TENWIRE_SRC_BASE_OUTPUT_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "base/memory.h"
#include "tenwire/bytes.h"
#include "tenwire/encodable.h"
#include "tenwire/stream.h"

namespace tenwire::internal {

// What encoders write to: memory of exactly the measured size, or a buffer in front of a sink.
//
// The sink gets whole chunks, so that file writes are large and aligned, and long spans go to it
// from where they are. The first error sticks and later bytes are dropped, so an encoder needs no
// checks; it only stops long loops when ok() turns false.
class Output {
 public:
  // Fits the L2 cache, and is large enough for a system call not to matter.
  static constexpr size_t kChunk = size_t{256} << 10;

  // The most bytes that may be written after one Reserve. The longest tensor header has 3,059.
  static constexpr size_t kSlack = 4096;

  explicit Output(absl::Span<char> memory)
      : begin_(memory.data()), cursor_(begin_), limit_(begin_ + memory.size()) {}

  // `buffer` holds one chunk, normally kChunk bytes, plus kSlack.
  Output(absl::Span<char> buffer, Sink& sink) : Output(buffer.first(buffer.size() - kSlack)) {
    sink_ = &sink;
  }

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  // Returns where to write up to kSlack bytes that were measured before. Pass their end to Advance.
  char* Reserve() {
    if (cursor_ >= limit_) [[unlikely]]
      Drain();
    return cursor_;
  }
  void Advance(char* end) { cursor_ = end; }

  // Whether `size` bytes from Reserve() may be written even though not all of them were measured.
  bool HasRoom(size_t size) const { return limit_ - cursor_ >= static_cast<ptrdiff_t>(size); }

  // Like Reserve, for as many of the next `size` bytes as fit, in multiples of `unit`.
  absl::Span<char> ReserveUpTo(uint64_t size, size_t unit);

  void Append(std::string_view bytes) {
    if (static_cast<ptrdiff_t>(bytes.size()) > limit_ - cursor_) [[unlikely]] {
      return AppendAcrossChunks(bytes);
    }
    Copy(cursor_, bytes.data(), bytes.size());
    cursor_ += bytes.size();
  }

  // A provider is asked for multiples of `unit`.
  void Append(const Bytes& bytes, size_t unit) {
    if (!bytes.in_memory()) [[unlikely]]
      return AppendProvided(bytes, unit);
    Append(bytes.view());
  }

  // Requires a successful message.EncodedSize().
  void Append(const Encodable& message) { message.EncodeTo(*this); }

  // Passes all buffered bytes to the sink.
  void Flush();

  // Records an error, unless `status` is OK or there is one already.
  void Update(const absl::Status& status) { status_.Update(status); }
  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }

  bool streams() const { return sink_ != nullptr; }

  // The bytes that the sink has not seen yet.
  std::string_view buffered() const { return {begin_, static_cast<size_t>(cursor_ - begin_)}; }

  // The count of all bytes so far.
  uint64_t position() const { return emitted_ + buffered().size(); }

 private:
  void Drain();
  void Emit(std::string_view bytes);
  void AppendAcrossChunks(std::string_view bytes);
  void AppendProvided(const Bytes& bytes, size_t unit);

  char* begin_;
  char* cursor_;  // May pass limit_ by up to kSlack if there is a sink.
  char* limit_;
  Sink* sink_ = nullptr;
  uint64_t emitted_ = 0;
  absl::Status status_;
};

// Runs `encode`, which writes `size` bytes, on an Output in front of `sink`.
absl::Status StreamTo(Sink& sink, uint64_t size, absl::FunctionRef<void(Output&)> encode);

// The error for a message above kMaxMessageBytes. `what` describes the message.
absl::Status TooLargeError(std::string_view what);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_BASE_OUTPUT_H_
