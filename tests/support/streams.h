// Sinks, sources and providers in memory.

#ifndef TENWIRE_TESTS_SUPPORT_STREAMS_H_
#define TENWIRE_TESTS_SUPPORT_STREAMS_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "support/status.h"
#include "tenwire/bytes.h"
#include "tenwire/encodable.h"
#include "tenwire/stream.h"

namespace tenwire::test {

struct StringSink final : Sink {
  absl::Status Write(std::string_view more) override {
    bytes.append(more);
    return absl::OkStatus();
  }

  std::string bytes;
};

// Like a pipe: gives at most `step` bytes at a time, and does not know its size.
class TrickleSource final : public Source {
 public:
  TrickleSource(std::string bytes, size_t step) : bytes_(std::move(bytes)), step_(step) {}

  absl::StatusOr<size_t> Read(absl::Span<char> out) override {
    EXPECT_FALSE(out.empty());
    const size_t count = bytes_.copy(out.data(), std::min(out.size(), step_), position_);
    position_ += count;
    return count;
  }

 private:
  std::string bytes_;
  size_t step_;
  size_t position_ = 0;
};

// Checks that it is asked for whole elements of `unit` bytes.
class StringProvider final : public ByteProvider {
 public:
  explicit StringProvider(std::string bytes, size_t unit = 1)
      : bytes_(std::move(bytes)), unit_(unit) {}

  Bytes bytes() const { return {*this, bytes_.size()}; }

  absl::Status Read(uint64_t offset, absl::Span<char> out) const override {
    EXPECT_EQ(offset % unit_ + out.size() % unit_, 0);
    EXPECT_EQ(bytes_.copy(out.data(), out.size(), offset), out.size());
    return absl::OkStatus();
  }

 private:
  std::string bytes_;
  size_t unit_;
};

class FailingProvider final : public ByteProvider {
  absl::Status Read(uint64_t /*offset*/, absl::Span<char> /*out*/) const override {
    return absl::UnavailableError("the provider failed");
  }
};

// Serializes in every way there is, checks that all agree, and returns the bytes.
inline std::string SerializeAllWays(const Encodable& message) {
  std::string bytes = Ok(SerializeToString(message));
  EXPECT_EQ(Ok(message.EncodedSize()), bytes.size());
  EXPECT_TRUE(Ok(Serialize(message)).view() == bytes);
  StringSink sink;
  Ok(SerializeTo(message, sink));
  EXPECT_TRUE(sink.bytes == bytes);
  std::string room(bytes.size() + 2, '#');
  EXPECT_EQ(Ok(SerializeTo(message, absl::MakeSpan(room).subspan(1))), bytes.size());
  EXPECT_TRUE(room == "#" + bytes + "#");
  return bytes;
}

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_SUPPORT_STREAMS_H_
