#include "tenwire/encodable.h"

#include <string>
#include <vector>

#include "support/random.h"
#include "support/status.h"
#include "support/streams.h"
#include "tenwire/tensor.h"

namespace tenwire::test {
namespace {

TensorView ByteTensor(const Bytes& bytes) {
  return Ok(TensorView::OfBytes(DType::kUInt8, bytes, {static_cast<int64_t>(bytes.size())}));
}

TEST(SerializeTo, LeavesASmallBufferUntouched) {
  std::string room(12, '#');
  EXPECT_TRUE(Fails(SerializeTo(ByteTensor("abc"), absl::MakeSpan(room)), Code::kInvalidArgument,
                    "has 13 bytes, but the buffer has room for 12"));
  EXPECT_EQ(room, std::string(12, '#'));
}

TEST(SerializeTo, GivesASinkLongSpansWhereTheyLie) {
  struct : Sink {
    absl::Status Write(std::string_view bytes) override {
      pieces.push_back(bytes);
      return absl::OkStatus();
    }
    std::vector<std::string_view> pieces;
  } sink;
  const std::string memory(size_t{5} << 20, 'x');
  const size_t aligned = -reinterpret_cast<uintptr_t>(memory.data()) % 4096;
  const std::string_view payload = std::string_view(memory).substr(aligned + 64, size_t{4} << 20);
  Ok(SerializeTo(ByteTensor(payload), sink));
  size_t borrowed = 0;
  for (const std::string_view piece : sink.pieces) {
    if (piece.data() >= payload.data() && piece.data() < payload.data() + payload.size()) {
      borrowed += piece.size();
    }
  }
  EXPECT_GE(borrowed, payload.size() - (size_t{512} << 10));
}

TEST(SerializeTo, StreamsTheSameBytesFromEveryOffsetInAPage) {
  const std::string memory = Random(1).Bytes(size_t{1} << 20);
  for (size_t offset = 0; offset < 4096; offset += 23) {
    const std::string_view payload = std::string_view(memory).substr(offset, 800'000);
    StringSink sink;
    Ok(SerializeTo(ByteTensor(payload), sink));
    ASSERT_TRUE(sink.bytes.size() == payload.size() + 14 && sink.bytes.ends_with(payload))
        << offset;
  }
}

TEST(SerializeTo, StopsAtTheFirstErrorOfTheSink) {
  struct : Sink {
    absl::Status Write(std::string_view /*bytes*/) override {
      ++calls;
      return absl::UnavailableError("the sink failed");
    }
    int calls = 0;
  } sink;
  const std::string payload(size_t{2} << 20, 'x');
  EXPECT_TRUE(Fails(SerializeTo(ByteTensor(payload), sink), Code::kUnavailable, "the sink failed"));
  EXPECT_EQ(sink.calls, 1);
}

TEST(Serialize, ReturnsTheErrorOfAProvider) {
  const FailingProvider provider;
  const TensorView tensor = ByteTensor(Bytes(provider, 1'000'000));
  StringSink sink;
  EXPECT_TRUE(Fails(Serialize(tensor), Code::kUnavailable, "the provider failed"));
  EXPECT_TRUE(Fails(SerializeTo(tensor, sink), Code::kUnavailable, "the provider failed"));
  EXPECT_EQ(sink.bytes, "");
}

TEST(Serialize, TakesAtMostTwoGibibytesLessOneByte) {
  const FailingProvider unread;
  constexpr uint64_t kHeader = 18;
  EXPECT_EQ(Ok(ByteTensor(Bytes(unread, kMaxMessageBytes - kHeader)).EncodedSize()), 2147483647);
  const TensorView too_large = ByteTensor(Bytes(unread, kMaxMessageBytes - kHeader + 1));
  StringSink sink;
  EXPECT_TRUE(Fails(Serialize(too_large), Code::kOutOfRange, "split it along the first axis"));
  EXPECT_TRUE(Fails(SerializeTo(too_large, sink), Code::kOutOfRange, "uint8 [2147483630]"));
  EXPECT_EQ(sink.bytes, "");
}

TEST(StringList, RefusesOffsetsThatLeaveTheBodies) {
  for (const std::vector<int64_t>& offsets :
       std::vector<std::vector<int64_t>>{{}, {-1, 2}, {0, 2, 1}, {0, 4}}) {
    EXPECT_TRUE(Fails(StringList::Packed(offsets, "abc"), Code::kInvalidArgument, "offsets"));
  }
}

}  // namespace
}  // namespace tenwire::test
