// Where bytes go to and come from. file.h has both for the operating system's files, and
// iostreams.h for the standard streams. Tenwire calls them only on the caller's thread, and lets
// their exceptions pass.

#ifndef TENWIRE_STREAM_H_
#define TENWIRE_STREAM_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace tenwire {

// Takes bytes in order. Tenwire gathers small pieces itself, so a sink needs no buffer.
class Sink {
 public:
  virtual ~Sink() = default;

  // Takes all of `bytes`, which are valid only during the call.
  virtual absl::Status Write(std::string_view bytes) = 0;

  // Passes on whatever the sink has buffered.
  virtual absl::Status Flush() { return absl::OkStatus(); }
};

// Gives bytes in order.
class Source {
 public:
  virtual ~Source() = default;

  // Fills the start of `out`, which is never empty, and returns the count; 0 means the end.
  virtual absl::StatusOr<size_t> Read(absl::Span<char> out) = 0;

  // The bytes left to read, if known. Lets a reader refuse a false length without reading on.
  virtual std::optional<uint64_t> Remaining() { return std::nullopt; }

  // Steps back over the last `size` bytes, or returns false if the source cannot.
  virtual bool Unread(uint64_t /*size*/) { return false; }

  // Whether bytes that were read have since been removed, so that following is in vain.
  virtual bool LostBytes() { return false; }

  // Reads until `out` is full or the source ends, and returns the count.
  absl::StatusOr<size_t> ReadFully(absl::Span<char> out);
};

}  // namespace tenwire

#endif  // TENWIRE_STREAM_H_
