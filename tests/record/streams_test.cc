#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

#include "record/records.h"
#include "support/files.h"
#include "support/random.h"
#include "tenwire/iostreams.h"

namespace tenwire::test {
namespace {

struct Unplugged : std::runtime_error {
  Unplugged() : std::runtime_error("unplugged") {}
};

struct ThrowingBuffer : std::streambuf {
  int_type overflow(int_type /*letter*/) override { throw Unplugged(); }
  int_type underflow() override { throw Unplugged(); }
};

TEST(Streams, CarryRecordsThroughTheStandardOnes) {
  for (const Compression compression : {Compression::kNone, Compression::kZlib}) {
    std::stringstream stream;
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    OstreamSink sink(stream);
    Ok(WriteAll(RecordWriter::Create(sink, {.compression = compression}), Numbered(50'000)));
    IstreamSource source(stream);
    const Contents contents = ReadAll(Ok(RecordReader::Open(source, "stream")));
    EXPECT_EQ(contents.ending, absl::OkStatus());
    EXPECT_TRUE(contents.records == Numbered(50'000));
  }
}

TEST(Streams, GiveWhatHasArrivedWithoutWaitingForMore) {
  struct : ThrowingBuffer {
    void Offer(std::string& bytes) {
      setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
    }
  } buffer;
  std::string arrived = Frames({"first"});
  buffer.Offer(arrived);
  std::istream stream(&buffer);
  IstreamSource source(stream);
  RecordReader reader = Ok(RecordReader::Open(source, "in"));
  EXPECT_EQ(Ok(reader.Next()), "first");
}

TEST(Streams, ThatDidNotOpenAreNotTakenForEmpty) {
  const Scratch folder;
  std::ifstream in(folder / "absent");
  std::ofstream out(folder / "absent/out");
  IstreamSource source(in);
  OstreamSink sink(out);
  EXPECT_TRUE(
      Fails(Ok(RecordReader::Open(source, "in")).Next(), Code::kUnavailable, "stream failed"));
  EXPECT_TRUE(Fails(WriteAll(RecordWriter::Create(sink), {}), Code::kUnavailable, "stream failed"));
}

TEST(Streams, ThrowThroughAWriterWithItsThreadsAndEndIt) {
  ThrowingBuffer buffer;
  std::ostream stream(&buffer);
  stream.exceptions(std::ios::badbit);
  OstreamSink sink(stream);
  RecordWriter writer =
      Ok(RecordWriter::Create(sink, {.compression = Compression::kGzip, .threads = 3}));
  EXPECT_THROW(writer.Write(Random(1).Bytes(9'000'000)).IgnoreError(), Unplugged);
  EXPECT_TRUE(Fails(writer.Commit(), Code::kAborted, "exception"));
}

TEST(Streams, ThrowThroughAReaderOnlyIfSetTo) {
  ThrowingBuffer buffer;
  std::istream quiet(&buffer);
  std::istream loud(&buffer);
  loud.exceptions(std::ios::badbit);
  IstreamSource quiet_source(quiet);
  IstreamSource loud_source(loud);
  EXPECT_TRUE(
      Fails(Ok(RecordReader::Open(quiet_source, "in")).Next(), Code::kUnavailable, "failed"));
  RecordReader reader = Ok(RecordReader::Open(loud_source, "in"));
  EXPECT_THROW(reader.Next().IgnoreError(), Unplugged);
  EXPECT_TRUE(Fails(reader.Next(), Code::kAborted, "exception"));
}

TEST(Streams, ErrorsAreNotDamageToSalvage) {
  struct Failing : Source {
    absl::StatusOr<size_t> Read(absl::Span<char> out) override {
      if (start.empty()) return absl::DataLossError("the network failed");
      return std::exchange(start, "").copy(out.data(), out.size());
    }
    std::string start;
  } source;
  for (const Compression compression : {Compression::kNone, Compression::kGzip}) {
    source.start = Written(Numbered(9), {.compression = compression}).substr(0, 40);
    std::vector<SkippedRange> ranges;
    RecordReader reader = Ok(RecordReader::Open(source, "in", {.salvage = CollectInto(ranges)}));
    EXPECT_EQ(reader.SkipToEnd().status(), absl::DataLossError("the network failed"));
    EXPECT_TRUE(ranges.empty());
  }
}

TEST(Streams, CannotBeSharded) {
  StringSink sink;
  EXPECT_TRUE(
      Fails(RecordWriter::Create(sink, {.shards = 2}), Code::kInvalidArgument, "a stream cannot"));
}

}  // namespace
}  // namespace tenwire::test
