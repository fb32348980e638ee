// Serializing a message: a TensorView or an ExampleBuilder.

#ifndef TENWIRE_ENCODABLE_H_
#define TENWIRE_ENCODABLE_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/buffer.h"
#include "tenwire/stream.h"

namespace tenwire {

namespace internal {
class Output;
}  // namespace internal

// The largest message that Protocol Buffers, and so TensorFlow, can read.
inline constexpr uint64_t kMaxMessageBytes = (uint64_t{1} << 31) - 1;

// A message that knows its exact size and then streams its bytes, so that one can sit inside
// another, or inside a record, with no buffer between them.
class Encodable {
 public:
  virtual ~Encodable() = default;

  // The exact size, or why the message cannot be written; kOutOfRange above kMaxMessageBytes.
  virtual absl::StatusOr<uint64_t> EncodedSize() const = 0;

 private:
  friend class internal::Output;

  // Emits the bytes that the last EncodedSize() measured.
  virtual void EncodeTo(internal::Output& out) const = 0;
};

// Returns the message in a new buffer.
absl::StatusOr<Buffer> Serialize(const Encodable& message);

// Returns the message in a new string. Slower than Serialize for large messages, because a string
// must be filled with zeros first.
absl::StatusOr<std::string> SerializeToString(const Encodable& message);

// Writes the message to the start of `out` and returns its size. Writes nothing if `out` is too
// small.
absl::StatusOr<size_t> SerializeTo(const Encodable& message, absl::Span<char> out);

// Streams the message to `sink`, with a fixed amount of memory.
absl::Status SerializeTo(const Encodable& message, Sink& sink);

}  // namespace tenwire

#endif  // TENWIRE_ENCODABLE_H_
