#include <filesystem>
#include <numeric>
#include <string>
#include <vector>

#include "record/records.h"
#include "support/corpus.h"
#include "support/files.h"
#include "support/random.h"
#include "tenwire/example_builder.h"
#include "tenwire/example_view.h"
#include "tenwire/record_writer.h"

namespace tenwire::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(RecordWriter, FramesAsTensorFlowDoes) {
  const Scratch folder;
  RecordWriter writer = Ok(RecordWriter::Create(folder / "out"));
  Ok(writer.Write(""));
  Ok(writer.Write("123456789"));
  Ok(writer.Commit());
  const std::string expected = Unhex(
      "0000000000000000 29039807 d8ea82a2 0900000000000000 37f97139 313233343536373839 e5b08ac7");
  EXPECT_EQ(ReadFile(folder / "out"), expected);
  EXPECT_EQ(Frames({"", "123456789"}), expected);  // So the other tests may rely on Frames.
  EXPECT_EQ(writer.records(), 2);
  EXPECT_EQ(writer.bytes(), expected.size());
}

TEST(RecordWriter, ChecksumsFramesThatEndAnywhereNearAChunkBoundary) {
  Random random(1);
  const std::string payload = random.Bytes(size_t{256} << 10);
  const Scratch folder;
  for (size_t gap = 0; gap < 48; ++gap) {
    const std::vector<std::string> records = {payload.substr(gap), "short", payload.substr(0, 200)};
    RecordWriter writer =
        Ok(RecordWriter::Create(folder / "out", {.overwrite = true, .sync = false}));
    for (const std::string& record : records) Ok(writer.Write(record));
    Ok(writer.Commit());
    ASSERT_TRUE(ReadFile(folder / "out") == Frames(records)) << gap;
  }
}

TEST(RecordWriter, FramesMessagesOfMixedSizesAndSources) {
  Random random(2);
  const Scratch folder;
  RecordWriter writer = Ok(RecordWriter::Create(folder / "out"));
  std::vector<std::string> records;
  for (int i = 0; i < 400; ++i) {
    const size_t count = random.Below(size_t{1} << random.Below(18));
    const std::string bytes = random.Bytes(count * 8);
    const StringProvider provider(bytes, 8);
    const TensorView tensor = Ok(TensorView::OfBytes(
        DType::kInt64, random.OneIn(2) ? provider.bytes() : bytes, {static_cast<int64_t>(count)}));
    ExampleBuilder example;
    example.AddTensor("t", tensor).AddRawInt64s("i", bytes);
    const Encodable& message = random.OneIn(4) ? static_cast<const Encodable&>(example) : tensor;
    Ok(writer.Write(message));
    records.push_back(Ok(SerializeToString(message)));
  }
  Ok(writer.Commit());
  EXPECT_TRUE(ReadFile(folder / "out") == Frames(records));
}

TEST(RecordWriter, WritesAVolumeInAnExampleWithUnderEightMebibytes) {
  std::vector<uint32_t> values(size_t{512} * 512 * 512);
  std::iota(values.begin(), values.end(), 0);
  const TensorView volume = Ok(TensorView::Of(absl::MakeConstSpan(values), {512, 512, 512}));
  const Scratch folder;
  const PeakMemory memory;
  RecordWriter writer = Ok(RecordWriter::Create(folder / "out", {.sync = false}));
  Ok(writer.Write(ExampleBuilder().AddTensor("volume", volume).AddInt64("label", 3)));
  Ok(writer.Commit());
  EXPECT_TRUE(Ok(Ok(RecordReader::Open(folder / "out")).Skip()));
  EXPECT_LT(memory.GrowthInBytes(), 8 << 20);

  RecordReader reader = Ok(RecordReader::Open(folder / "out"));
  const ExampleView example = Ok(ExampleView::Parse(Ok(reader.Next()).value_or("")));
  EXPECT_TRUE(Ok(example.ViewTensor("volume")).bytes() == volume.bytes());
  EXPECT_GT(memory.GrowthInBytes(), 500 << 20);  // The measurement does see a copy.
}

TEST(RecordWriter, GoesOnAfterRefusingAMessage) {
  const Scratch folder;
  const FailingProvider unread;
  constexpr int64_t kSize = int64_t{1} << 31;
  RecordWriter writer = Ok(RecordWriter::Create(folder / "out"));
  Ok(writer.Write("before"));
  EXPECT_TRUE(
      Fails(writer.Write(Ok(TensorView::OfBytes(DType::kUInt8, Bytes(unread, kSize), {kSize}))),
            Code::kOutOfRange, "/out: record 1: the tensor uint8 [2147483648] is too large"));
  Ok(writer.Write("after"));
  Ok(writer.Commit());
  EXPECT_EQ(ReadFile(folder / "out"), Frames({"before", "after"}));
}

TEST(RecordWriter, NeverCommitsARecordThatFailedHalfway) {
  const Scratch folder;
  const FailingProvider provider;
  RecordWriter writer = Ok(RecordWriter::Create(folder / "out"));
  EXPECT_TRUE(Fails(writer.Write(Bytes(provider, 10)), Code::kUnavailable, "the provider failed"));
  EXPECT_TRUE(Fails(writer.Write("next"), Code::kUnavailable, "the provider failed"));
  EXPECT_TRUE(Fails(writer.Commit(), Code::kUnavailable, "the provider failed"));
  EXPECT_THAT(folder.Names(), IsEmpty());
}

TEST(RecordWriter, LeavesTheOldFileWhenTheDiskFills) {
  const std::string record(100'000, 'x');
  for (const uint64_t room : {uint64_t{0}, uint64_t{300'000}, uint64_t{3'000'470}}) {
    const Scratch folder;
    WriteFile(folder / "out", "old");
    RecordWriter writer = Ok(RecordWriter::Create(folder / "out", {.overwrite = true}));
    absl::Status status;
    {
      const FileSizeLimit full(room);
      for (int i = 0; i < 30; ++i) status.Update(writer.Write(record));
      status.Update(writer.Commit());
    }
    EXPECT_TRUE(Fails(status, Code::kOutOfRange, "/out: cannot write: File too large"));
    EXPECT_EQ(writer.Commit(), status);
    EXPECT_THAT(folder.Names(), ElementsAre("out"));
    EXPECT_EQ(ReadFile(folder / "out"), "old");
  }
}

TEST(RecordWriter, ReportsADeviceThatIsFull) {
  RecordWriter writer = Ok(RecordWriter::Create("/dev/full"));
  Ok(writer.Write("buffered"));
  EXPECT_TRUE(
      Fails(writer.Commit(), Code::kResourceExhausted, "/dev/full: cannot write: No space"));
}

TEST(RecordWriter, TakesNoCallsOnceFinished) {
  const Scratch folder;
  RecordWriter committed = Ok(RecordWriter::Create(folder / "committed"));
  RecordWriter aborted = Ok(RecordWriter::Create(folder / "aborted"));
  Ok(committed.Commit());
  committed.Abort();
  aborted.Abort();
  EXPECT_TRUE(Fails(committed.Write("x"), Code::kFailedPrecondition, "the writer was committed"));
  EXPECT_TRUE(Fails(aborted.Write("x"), Code::kFailedPrecondition, "the writer was aborted"));
  EXPECT_TRUE(Fails(aborted.Commit(), Code::kFailedPrecondition, "the writer was aborted"));
  EXPECT_THAT(folder.Names(), ElementsAre("committed"));
}

TEST(RecordWriter, PublishesNothingWhenDestroyed) {
  const Scratch folder;
  Ok(Ok(RecordWriter::Create(folder / "out")).Write("x"));
  EXPECT_THAT(folder.Names(), IsEmpty());
}

TEST(RecordWriter, KeepsAFinishedFileWithoutPublishingIt) {
  const Scratch folder;
  RecordWriter writer = Ok(RecordWriter::Create(folder / "out"));
  Ok(writer.Write("x"));
  EXPECT_EQ(ReadFile(Ok(writer.Keep())), Frames({"x"}));
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));
}

}  // namespace
}  // namespace tenwire::test
