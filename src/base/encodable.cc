#include "tenwire/encodable.h"

#include <new>

#include "base/output.h"
#include "base/text.h"
#include "tenwire/status_macros.h"

namespace tenwire {
namespace {

using internal::Cat;
using internal::Output;

inline absl::Status Fill(const Encodable& message, absl::Span<char> memory) {
  Output out(memory);
  out.Append(message);
  return out.status();
}

}  // namespace

absl::StatusOr<Buffer> Serialize(const Encodable& message) {
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t size, message.EncodedSize());
  TENWIRE_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(size));
  TENWIRE_RETURN_IF_ERROR(Fill(message, buffer.span()));
  return buffer;
}

absl::StatusOr<std::string> SerializeToString(const Encodable& message) {
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t size, message.EncodedSize());
  std::string bytes;
  try {
    bytes.reserve(size);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(Cat("out of memory for ", size, " bytes"));
  }
  PreferHugePages({bytes.data(), size});
  absl::Status status;
  bytes.resize_and_overwrite(size, [&](char* data, size_t /*capacity*/) {
    status = Fill(message, {data, size});
    return status.ok() ? size : 0;
  });
  TENWIRE_RETURN_IF_ERROR(status);
  return bytes;
}

absl::StatusOr<size_t> SerializeTo(const Encodable& message, absl::Span<char> out) {
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t size, message.EncodedSize());
  if (size > out.size()) [[unlikely]] {
    return absl::InvalidArgumentError(
        Cat("the message has ", size, " bytes, but the buffer has room for ", out.size()));
  }
  TENWIRE_RETURN_IF_ERROR(Fill(message, {out.data(), size}));
  return size;
}

absl::Status SerializeTo(const Encodable& message, Sink& sink) {
  TENWIRE_ASSIGN_OR_RETURN(const uint64_t size, message.EncodedSize());
  return internal::StreamTo(sink, size, [&](Output& out) { out.Append(message); });
}

}  // namespace tenwire
